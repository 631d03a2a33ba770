"""Strings whose genes carry their own names, so that they mean the same in any position."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Genome
from panmix.arrays import Genes, Indices, Rows
from panmix.fields import component, flag, one_of, rule, whole
from panmix.protocols import provides
from panmix.traits import Canonical, Confining, HasTraits

X = TypeVar("X")

LOCUS, ALLELE, MARK = range(3)
MARKS = 8


def _is_string(genome: Genome) -> bool:
    suits = "string" in genome.traits if provides(genome, HasTraits) else True
    return suits and _example(genome).ndim == 2


def _example(genome: Genome) -> Genes:
    return genome.sample(1, np.random.default_rng(0))


def loci(genes: Genes) -> Indices:
    return genes[..., LOCUS].astype(np.intp)


def rearranged(genes: Genes, places: Indices) -> Genes:
    """For each individual, its genes at these places."""
    starts = np.arange(len(genes))[:, None] * genes.shape[1]
    moved: Genes = genes.reshape(-1, 3).take(places + starts, 0)
    return moved


@frozen(slots=False)
class Labelled(Generic[X]):
    """Genes of the shape (n, positions, 3): a locus, its allele, and a mark from 0 to 7."""

    genome: Genome[X] = field(
        validator=[component("sample", "decode"), rule(_is_string, "a string, such as Bits(20)")]
    )

    @cached_property
    def _plain(self) -> Genes:
        return _example(self.genome)

    @property
    def length(self) -> int:
        """The number of loci."""
        return int(self._plain.shape[1])

    def express(self, genes: Genes) -> Genes:
        """The genes of the wrapped genome that these spell.

        Args:
            genes: Tagged individuals.
        """
        plain = np.empty((len(genes), self.length), self._plain.dtype)
        plain.reshape(-1)[self._homes(genes)] = genes[..., ALLELE].astype(plain.dtype).ravel()
        return plain

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        return self._label(self.genome.sample(n, rng), rng.integers(MARKS, size=(n, self.length)))

    def decode(self, genes: Genes) -> Sequence[X] | X:
        return self.genome.decode(self.express(genes))

    def encode(self, x: Any) -> Genes:
        return self._label(self.genome.encode(x), MARKS // 2)

    def canonical(self, genes: Genes) -> Genes:
        plain = self.express(genes)
        return self.genome.canonical(plain) if provides(self.genome, Canonical) else plain

    def confine(self, genes: Genes) -> Genes:
        genes = np.ascontiguousarray(genes)
        if not self._complete(genes):
            raise ValueError(f"each individual needs a gene for each locus below {self.length}")
        if not np.isin(genes[..., MARK], range(MARKS)).all():
            raise ValueError(f"a gene's mark is a whole number below {MARKS}")
        alleles, dtype = genes[..., ALLELE], self._plain.dtype
        if dtype.kind != "f" and (alleles.astype(dtype) != alleles).any():
            raise ValueError(f"an allele of {type(self.genome).__name__} must fit the type {dtype}")
        for plain, here in self.layers(genes):
            if provides(self.genome, Confining):
                plain = self.genome.confine(plain)
            self.inscribe(genes, plain, here)
        return genes

    def layers(self, genes: Genes) -> list[tuple[Genes, Rows]]:
        """The strings that the first copies spell, the second and so on, and where those lie.

        Args:
            genes: Tagged individuals.
        """
        return [(self.express(genes), slice(None))]

    def inscribe(self, genes: Genes, plain: Genes, here: Rows) -> None:
        """Write one of the `layers` back, in place.

        Args:
            genes: Tagged individuals.
            plain: For each, a string of the wrapped genome.
            here: Which of all their genes take an allele from it, as `layers` gave them.
        """
        genes.reshape(-1, 3)[here, ALLELE] = plain.take(self._homes(genes)[here])

    def _homes(self, genes: Genes) -> Indices:
        """For each gene, its place among the flattened strings of the wrapped genome."""
        homes: Indices = loci(genes) + self.length * np.arange(len(genes))[:, None]
        return homes.ravel()

    def _label(self, plain: Genes, marks: Any) -> Genes:
        genes = np.empty((*plain.shape, 3), np.result_type(plain, np.int32))
        genes[..., LOCUS], genes[..., ALLELE], genes[..., MARK] = range(self.length), plain, marks
        return genes

    def _complete(self, genes: Genes) -> bool:
        return bool((np.sort(genes[..., LOCUS]) == np.arange(self.length)).all())


@frozen(slots=False)
class Tagged(Labelled[X]):
    """Position-independent coding: genes name their loci, so their order can evolve (Bagley, 1967).

    The objective sees what the wrapped genome gives. Sorting the genes into place costs several
    times what a plain string's decoding does.

    Args:
        genome: Any string genome.
        chromosomes: Into how many the string is evenly divided.
        shuffled: Whether each individual starts in an order of its own, not in the coded one.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> f = lambda x: x @ [3, -1, 2]
    >>> panmix.maximize(f, Tagged(Bits(3), shuffled=True), evaluations=100, seed=1).x
    array([ True, False,  True])
    """

    traits: ClassVar = ("tagged", "reorderable")
    chromosomes: int = field(default=1, validator=whole())
    shuffled: bool = field(default=False, validator=flag, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.chromosomes > self.length:
            raise ValueError(
                f"Tagged's chromosomes must be at most its {self.length} genes, "
                f"got {self.chromosomes}"
            )

    @cached_property
    def edges(self) -> Indices:
        """The position at which each chromosome starts, and then the length."""
        return np.arange(self.chromosomes + 1) * self.length // self.chromosomes

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        genes = super().sample(n, rng)
        return rearranged(genes, rng.permuted(loci(genes), axis=1)) if self.shuffled else genes


@frozen(slots=False)
class Redundant(Labelled[X]):
    """Redundant coding: a string of varying length, with copies of genes (Holland, 1975).

    Each gene is three numbers, and decoding must choose among the copies, so it costs many times
    what a plain string does.

    Args:
        genome: Any string genome.
        spare: For how many copies there is room. None is as many as there are loci.
        shows: Which of a locus's copies is expressed: the "first", the "last", or the "dominant",
            which is the first with the highest mark.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> genome = Redundant(Bits(10), spare=5)
    >>> result = panmix.maximize(sum, genome, generations=20, seed=1)
    >>> result.value, bool(genome.lengths(result.population.genes).max() > 10)
    (10.0, True)
    """

    traits: ClassVar = ("tagged", "redundant")
    spare: int | None = field(default=None, validator=optional(whole()))
    shows: str = field(default="first", validator=one_of("first", "last", "dominant"))

    @property
    def padding(self) -> Genes:
        """The gene of an empty place, which has `length` as its locus."""
        return np.array([self.length, 0, 0], np.result_type(self._plain, np.int32))

    def confine(self, genes: Genes) -> Genes:
        genes = super().confine(genes)
        genes[genes[..., LOCUS] == self.length] = self.padding
        return genes

    def lengths(self, genes: Genes) -> Indices:
        lengths: Indices = (genes[..., LOCUS] < self.length).sum(axis=1)
        return lengths

    def express(self, genes: Genes) -> Genes:
        return self._spelt(genes, self.copies(genes))

    def layers(self, genes: Genes) -> list[tuple[Genes, Rows]]:
        """As for `Tagged`. A locus with too few copies for a layer has the allele that shows.

        Args:
            genes: Individuals of this genome.
        """
        copies, homes, alleles = self.copies(genes), self._homes(genes), genes[..., ALLELE].ravel()
        shown = self._spelt(genes, copies)
        layers: list[tuple[Genes, Rows]] = []
        for copy in range(copies.max(initial=0) + 1):
            plain, here = shown.copy(), np.flatnonzero(copies == copy)
            plain.reshape(-1)[homes[here]] = alleles[here]
            layers.append((plain, here))
        return layers

    def _spelt(self, genes: Genes, copies: Indices) -> Genes:
        shown = genes.reshape(-1, 3).compress(copies.ravel() == 0, axis=0)
        return super().express(shown.reshape(len(genes), self.length, 3))

    def copies(self, genes: Genes) -> Indices:
        """Each gene's rank among the copies of its locus: 0 if it shows, -1 for an empty place.

        Args:
            genes: Individuals of this genome.
        """
        names, places = loci(genes), np.arange(genes.shape[1])
        if self.shows == "dominant":
            order = np.argsort(names * MARKS - genes[..., MARK], kind="stable")
        else:
            order = np.argsort(names * len(places) + (places if self.shows == "first" else -places))
        first = np.diff(np.take_along_axis(names, order, 1), prepend=-1) > 0
        copies = np.empty_like(names)
        np.put_along_axis(copies, order, places - np.maximum.accumulate(first * places, axis=1), 1)
        return np.where(names < self.length, copies, -1)

    def _label(self, plain: Genes, marks: Any) -> Genes:
        room = (0, 0), (0, self.spare or self.length), (0, 0)
        genes = np.pad(super()._label(plain, marks), room)
        genes[:, self.length :] = self.padding
        return genes

    def _complete(self, genes: Genes) -> bool:
        used = np.arange(genes.shape[1]) < self.lengths(genes)[:, None]
        if not np.isin(genes[..., LOCUS], range(self.length + 1)).all():
            return False
        shown = (self.copies(genes) == 0).sum(axis=1)
        return bool((shown == self.length).all() and (genes[used, LOCUS] < self.length).all())
