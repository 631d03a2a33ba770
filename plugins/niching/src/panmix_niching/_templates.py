"""Mating templates and tags: preferences that are inherited, and so evolve."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Genome, Population
from panmix.arrays import Floats, Indices, Mask
from panmix.draws import coins
from panmix.fields import one_of, rule, whole
from panmix.traits import traits_of
from panmix_niching._mating import MatingCost, PairwiseExchange

X = TypeVar("X")


class HasTemplates(Protocol):
    """The trait "templated": the genes say which mates an individual accepts."""

    def mismatches(self, choosers: Mask, chosen: Mask, /) -> Indices:
        """At how many places the templates of some individuals reject others.

        Args:
            choosers: The genes of those whose templates are read, along the last axis.
            chosen: The genes of the others. The two broadcast.
        """


def _is_bit_string(genome: object) -> bool:
    return {"string", "bits"} <= set(traits_of(genome))


@frozen
class Templated(Generic[X]):
    """Mating templates: bits that say which mates are accepted (Booker, 1982; Holland, 1985).

    Use it with `TemplateMating`, to let mating restrictions evolve. The genes are the template, the
    tag, and those of the inner genome, which alone are decoded. Each letter of the template is two
    bits: whether it cares, and for what. 0 is 10, 1 is 11, and # is 00 or 01. `encode` gives a
    template that accepts anyone.

    Args:
        genome: A string of bits, such as `Bits` or `Gray`.
        tag: The length of a tag against which templates are matched. With None, they are as long
            as the inner genome's string, and are matched against that.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.maximize(sum, Templated(Bits(3), tag=2), evaluations=200, seed=1)
    >>> result.x.tolist(), result.population.genes.shape[1]
    ([True, True, True], 9)
    """

    traits: ClassVar = ("string", "bits", "templated")
    letters: ClassVar = 2
    genome: Genome[X] = field(
        validator=rule(_is_bit_string, "a string of bits, such as Bits or Gray")
    )
    tag: int | None = field(default=None, validator=optional(whole(1, 10_000)))

    @cached_property
    def _inner_length(self) -> int:
        return int(self.genome.sample(1, np.random.default_rng(0)).shape[1])

    @property
    def length(self) -> int:
        """The bits of the whole string."""
        return int(self._inner_length + (3 * self.tag if self.tag else 2 * self._inner_length))

    def sample(self, n: int, rng: np.random.Generator) -> Mask:
        added = coins(rng, n, self.length - self._inner_length)
        return np.hstack([added, self.genome.sample(n, rng)])

    def decode(self, genes: Mask) -> Sequence[X] | X:
        return self.genome.decode(np.ascontiguousarray(genes[:, -self._inner_length :]))

    def encode(self, x: Any) -> Mask:
        return np.pad(self.genome.encode(x), [(0, 0), (self.length - self._inner_length, 0)])

    def mismatches(self, choosers: Mask, chosen: Mask) -> Indices:
        """At how many places the templates of some individuals reject others.

        Args:
            choosers: The genes of those whose templates are read, along the last axis.
            chosen: The genes of the others. The two broadcast.
        """
        size = self.tag or self._inner_length
        cares, wanted = choosers[..., 0 : 2 * size : 2], choosers[..., 1 : 2 * size : 2]
        misses: Indices = (cares & (wanted != chosen[..., 2 * size : 3 * size])).sum(axis=-1)
        return misses


@frozen
class TemplateMating(PairwiseExchange):
    """Template mating: mates those whose inherited templates accept each other (Booker, 1982).

    Choose it, with the genome `Templated`, to let species form with no distance or radius. An
    individual that finds no match takes another mate. Whole-string templates rarely match: give
    long strings a tag.

    Args:
        match: "two-way" if each template must accept the other individual, "one-way" if either is
            enough, or "partial" for the fewest mismatches.
        rounds: How many times each family meets another to exchange a member.

    >>> from panmix_binary import Bits
    >>> genome = Templated(Bits(1))
    >>> genes = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 0, 1]], bool)  # 1:0 1:0 0:1 0:1
    >>> four = Population(genes, np.zeros((4, 1)), np.zeros(4))
    >>> families = TemplateMating().pair(np.arange(4), four, 2, Context(genome, seed=1))
    >>> genome.decode(genes[families.ravel()]).reshape(2, 2).sum(axis=1)  # Each 0 has found a 1.
    array([1, 1])
    """

    needs: ClassVar = "templated"
    match: str = field(default="two-way", validator=one_of("two-way", "one-way", "partial"))

    def _cost(self, population: Population, ctx: Context[HasTemplates]) -> MatingCost:
        genome = ctx.genome

        def cost(firsts: Indices, mates: Indices) -> Floats:
            first, others = population.genes[firsts, None], population.genes[mates]
            there, back = genome.mismatches(first, others), genome.mismatches(others, first)
            misses: Floats = 1.0 * (
                np.minimum(there, back) if self.match == "one-way" else there + back
            )
            return misses if self.match == "partial" else np.minimum(misses, 1)

        return cost
