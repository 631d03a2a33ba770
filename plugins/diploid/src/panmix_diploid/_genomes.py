"""Genomes that carry two copies of a bit string, and the rules for which bits show."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, Generic

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable
from typing_extensions import TypeVar

from panmix import Genome
from panmix.arrays import Genes, Mask
from panmix.draws import coins
from panmix.fields import as_ints, component, flag, one_of, rule
from panmix.protocols import provides
from panmix.traits import Canonical, traits_of

X = TypeVar("X", default=Any)


def _is_bits(genome: object) -> bool:
    return "bits" in traits_of(genome)


@frozen(slots=False)
class _Homologues(Generic[X]):
    """Genes of the shape (n, 2, alleles). With `sexes`, one more locus ends each chromosome."""

    traits: ClassVar[tuple[str, ...]] = ("diploid",)
    alleles: ClassVar = range(2)
    span: ClassVar = 1  # Alleles on a chromosome for each bit that shows.
    rows: ClassVar = 2
    genome: Genome[X] = field(
        validator=[
            component("sample", "decode"),
            rule(_is_bits, "a string of bits, such as Bits(20) or Gray(bounds)"),
        ]
    )
    sexes: bool = field(default=False, validator=flag, kw_only=True)

    @cached_property
    def _example(self) -> Genes:
        return self.genome.sample(1, np.random.default_rng(0))

    @cached_property
    def length(self) -> int:
        """The number of bits that show."""
        return int(self._example.shape[1])

    def autosomes(self, genes: Genes) -> Genes:
        """A view of the genes without the sex locus.

        Args:
            genes: With the loci along the last axis.
        """
        return genes[..., : self.length * self.span]

    def express(self, genes: Genes) -> Mask:
        """The bits that show.

        Args:
            genes: One individual along axis 0.
        """
        raise NotImplementedError

    def males(self, genes: Genes) -> Mask:
        """Who carries a Y, which is a 1 at the sex locus.

        Args:
            genes: One individual along axis 0.
        """
        if not self.sexes:
            raise ValueError(f"there are no sexes: give {type(self).__name__} sexes=True")
        males: Mask = (genes[..., 0, -1] | genes[..., 1, -1]) != 0
        return males

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        bits = self.genome.sample(n * self.rows, rng).reshape(n, self.rows, -1)
        return self._with_sexes(self._carriers(bits, rng))

    def decode(self, genes: Genes) -> Any:
        return self.genome.decode(self.express(genes))

    def encode(self, x: Any) -> Genes:
        bits = self.genome.encode(x)[:, None].repeat(self.rows, axis=1)
        return self._with_sexes(self._homozygotes(bits))

    def canonical(self, genes: Genes) -> Genes:
        bits = self.express(genes)
        return self.genome.canonical(bits) if provides(self.genome, Canonical) else bits

    def confine(self, genes: Genes) -> Genes:
        if not self.alleles[0] <= genes.min(initial=0) <= genes.max(initial=0) <= self.alleles[-1]:
            raise ValueError(
                f"the alleles of {type(self).__name__} are {list(self.alleles)!r:.200}"
            )
        return genes

    def _carriers(self, bits: Mask, rng: np.random.Generator) -> Genes:
        """Chromosomes that carry these bits, with any dominance."""
        return bits

    def _homozygotes(self, bits: Mask) -> Genes:
        return bits

    def _with_sexes(self, genes: Genes) -> Genes:
        if self.sexes:
            genes = np.pad(genes, ((0, 0), (0, 0), (0, 1)))
            genes[1::2, 1, -1] = 1
        return genes


@frozen(slots=False)
class Triallelic(_Homologues[X]):
    """Triallelic diploidy: two copies of a bit string, with evolving dominance (Hollstien, 1971).

    A dominant one (1) hides a zero (0), which hides a recessive one (-1). Hidden alleles remember
    what once was good, so choose it when the objective keeps returning to earlier states.

    Args:
        genome: Any string of bits, which decodes those that show.
        sexes: Whether a further locus makes each individual male or female; see `AcrossSexes`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> Triallelic(Bits(3)).decode(np.array([[[1, 0, -1], [0, -1, -1]]])).astype(int)
    array([[1, 0, 1]])
    >>> panmix.maximize(sum, Triallelic(Bits(16)), target=16, seed=1).value
    16.0
    """

    traits: ClassVar = ("diploid", "triallelic")
    alleles: ClassVar = range(-1, 2)

    def express(self, genes: Genes) -> Mask:
        pairs = self.autosomes(genes)
        return np.maximum(pairs[:, 0], pairs[:, 1]).astype(bool)

    def _carriers(self, bits: Mask, rng: np.random.Generator) -> Genes:
        dominant = coins(rng, 1, bits.size).reshape(bits.shape)
        genes: Genes = bits * (2 * dominant.view(np.int8) - 1)
        return genes

    def _homozygotes(self, bits: Mask) -> Genes:
        return bits.astype(np.int8)


@frozen(slots=False)
class FixedDominance(_Homologues[X]):
    """Diploidy with a fixed dominance map (Goldberg and Smith, 1987).

    Choose it as a baseline for `Triallelic`: it can hide only the recessive bit.

    Args:
        genome: Any string of bits, which decodes those that show.
        dominant: The bit that shows where the copies differ, or one for each locus.
        sexes: Whether a further locus makes each individual male or female; see `AcrossSexes`.

    >>> from panmix_binary import Bits
    >>> FixedDominance(Bits(2), [1, 0]).decode(np.array([[[0, 0], [1, 1]]], bool)).astype(int)
    array([[1, 0]])
    """

    dominant: tuple[int, ...] = field(
        default=(1,), converter=as_ints, validator=deep_iterable(one_of(0, 1))
    )

    def __attrs_post_init__(self) -> None:
        if len(self.dominant) not in (1, self.length):
            raise ValueError(
                f"FixedDominance needs one dominant bit, or one for each of its {self.length} "
                f"loci, got {len(self.dominant)}"
            )

    @cached_property
    def _map(self) -> Mask:
        return np.array(self.dominant, bool)

    def express(self, genes: Genes) -> Mask:
        return _resolve(self.autosomes(genes), self._map)


@frozen(slots=False)
class TwoLocus(_Homologues[X]):
    """Two-locus diploidy: a dominance modifier gene follows each bit (Hollstien, 1971).

    The zero dominates where either modifier is set, and elsewhere the one. Choose it to repeat
    Hollstien's study: `Triallelic` does the same work with half the genes.

    Args:
        genome: Any string of bits, which decodes those that show.
        sexes: Whether a further locus makes each individual male or female; see `AcrossSexes`.

    >>> from panmix_binary import Bits
    >>> TwoLocus(Bits(2)).decode(np.array([[[0, 0, 0, 0], [1, 0, 1, 1]]], bool)).astype(int)
    array([[1, 0]])
    """

    span: ClassVar = 2

    def express(self, genes: Genes) -> Mask:
        pairs = self.autosomes(genes)
        return _resolve(pairs[..., ::2], ~(pairs[:, 0, 1::2] | pairs[:, 1, 1::2]))

    def _carriers(self, bits: Mask, rng: np.random.Generator) -> Genes:
        genes = self._homozygotes(bits)
        genes[..., 1::2] = coins(rng, 1, bits.size).reshape(bits.shape)
        return genes

    def _homozygotes(self, bits: Mask) -> Genes:
        return np.stack([bits, np.zeros_like(bits)], axis=3).reshape(len(bits), 2, -1)


@frozen(slots=False)
class EvolvingDominance(_Homologues[X]):
    """Diploidy with an evolving dominance map, as a third chromosome (Brindle, 1981).

    The map is haploid, and `Meiosis` crosses it with the mate's. Choose it to let dominance be
    inherited apart from the alleles.

    Args:
        genome: Any string of bits, which decodes those that show.
        sexes: Whether a further locus makes each individual male or female; see `AcrossSexes`.

    >>> from panmix_binary import Bits
    >>> EvolvingDominance(Bits(2)).decode(np.array([[[0, 0], [1, 1], [1, 0]]], bool)).astype(int)
    array([[1, 0]])
    """

    rows: ClassVar = 3

    def express(self, genes: Genes) -> Mask:
        strands = self.autosomes(genes)
        return _resolve(strands, strands[:, 2])


def _resolve(pairs: Mask, dominant: Mask) -> Mask:
    """The dominant bit where the two differ: the majority of the three."""
    a, b = pairs[:, 0], pairs[:, 1]
    shown: Mask = a & b | (a | b) & dominant
    return shown
