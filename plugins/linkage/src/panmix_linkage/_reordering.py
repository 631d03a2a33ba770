"""Operators that move genes and change no allele."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.draws import below, sites
from panmix.fields import flag, probability
from panmix_linkage._tagged import rearranged
from panmix_linkage._traits import Reorderable


def invert(genes: Genes, sections: ArrayLike) -> Genes:
    """Inversion at given places: gives tagged individuals, each with a section in reverse order.

    Args:
        genes: Those of a `Tagged` genome.
        sections: For each individual, the (start, stop) of its section.

    >>> invert(np.array([[(0, 1, 0), (1, 1, 0), (2, 0, 0)]]), [(1, 3)])[0, :, :2].tolist()
    [[0, 1], [2, 0], [1, 1]]
    """
    places, (start, stop) = np.arange(genes.shape[1]), np.asarray(sections).T[..., None]
    inside = (start <= places) & (places < stop)
    return rearranged(genes, np.where(inside, start + stop - 1 - places, places))


def draw_sections(rng: np.random.Generator, sizes: Indices) -> Indices:
    """A (start, stop) within each size, from two different cuts."""
    first = below(rng, sizes + 1, len(sizes))
    second = (first + 1 + below(rng, sizes, len(sizes))) % (sizes + 1)
    return np.sort(np.column_stack([first, second]))


@frozen
class Inversion:
    """Inversion: reverses a section of a chromosome, which changes only linkage (Holland, 1975).

    Args:
        rate: The probability that an individual is changed, or with `mass` that a generation is.
        ends: The fraction of the sections that run from an end to at most the middle. 0.25 gives
            the "linear + end" inversion of Frantz (1972).
        mass: His mass inversion: half a generation is inverted alike, so that those can still mate.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=1, operators=Inversion(rate=1))
    >>> genome = Tagged(Bits(8))
    >>> result = panmix.maximize(sum, genome, ga, start="11110000", generations=20, seed=1)
    >>> result.population.genes[0, :, 0].tolist() == list(range(8)), result.x.astype(int)
    (False, array([1, 1, 1, 1, 0, 0, 0, 0]))
    """

    arity = 1
    needs: ClassVar = "reorderable"
    rate: float = field(default=0.1, validator=probability)
    ends: float = field(default=0.0, validator=probability, kw_only=True)
    mass: bool = field(default=False, validator=flag, kw_only=True)

    def vary(self, families: Genes, ctx: Context[Reorderable]) -> Genes:
        rng, count = ctx.rng, len(families)
        rows = sites(rng, 1 if self.mass else count, self.rate)
        if len(rows):
            sections = self._draw(rng, len(rows), ctx.genome.edges)
            if self.mass:
                rows = rng.permutation(count)[: (count + 1) // 2]
            families[rows, 0] = invert(families[rows, 0], sections)
        return families

    def _draw(self, rng: np.random.Generator, count: int, edges: Indices) -> Indices:
        chromosome = below(rng, len(edges) - 1, count)
        sizes = np.diff(edges)[chromosome]
        sections = draw_sections(rng, sizes)
        if self.ends:
            kind, span = rng.random((count, 1)), 1 + below(rng, sizes // 2, count)
            left, right = (
                np.column_stack([0 * sizes, span]),
                np.column_stack([sizes - span, sizes]),
            )
            sections = np.select([kind < self.ends / 2, kind < self.ends], [left, right], sections)
        shifted: Indices = sections + edges[chromosome, None]
        return shifted


@frozen
class Translocation:
    """Translocation: exchanges equally long sections between two chromosomes (Holland, 1975).

    Genes that work together can so come to share a chromosome.

    Args:
        rate: The probability that an individual is changed.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=1, operators=Translocation(rate=1))
    >>> genome = Tagged(Bits(2), chromosomes=2)
    >>> result = panmix.maximize(sum, genome, ga, start="01", generations=1, seed=1)
    >>> result.population.genes[0, :, 0].tolist()  # The loci, in their order.
    [1, 0]
    """

    arity = 1
    needs: ClassVar = "reorderable"
    rate: float = field(default=0.1, validator=probability)

    def check(self, ctx: Context[Reorderable]) -> None:
        if len(ctx.genome.edges) < 3:
            raise ValueError("Translocation needs several chromosomes: Tagged(..., chromosomes=2)")

    def vary(self, families: Genes, ctx: Context[Reorderable]) -> Genes:
        rng, edges = ctx.rng, ctx.genome.edges
        rows, sizes = sites(rng, len(families), self.rate), np.diff(edges)
        one = below(rng, len(sizes), (len(rows), 1))
        other = (one + 1 + below(rng, len(sizes) - 1, one.shape)) % len(sizes)
        span = 1 + below(rng, np.minimum(sizes[one], sizes[other]), one.shape)
        a, b = (edges[c] + below(rng, sizes[c] - span + 1, one.shape) for c in (one, other))
        places = np.arange(edges[-1])
        in_a, in_b = ((start <= places) & (places < start + span) for start in (a, b))
        families[rows, 0] = rearranged(families[rows, 0], places + (b - a) * in_a + (a - b) * in_b)
        return families
