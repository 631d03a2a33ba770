"""What a genome can declare about its genes, so that components can rely on it.

A genome lists its `traits` from the general to the specific. Each trait has a protocol with the
members that it promises, registered in the entry-point group `panmix.traits`. A component asks for
one with `needs`, and reaches its members through `Context[THE PROTOCOL]`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from panmix._genome import Genome
from panmix.arrays import Genes, Indices


class HasTraits(Protocol):
    """A genome that says what kind of genes it has."""

    @property
    def traits(self) -> Sequence[str]:
        """Names such as "string" or "reals", from the general to the specific."""


class Confining(Protocol):
    """A genome that can repair genes made by a user's function."""

    def confine(self, genes: Genes, /) -> Genes:
        """Give the nearest genes of the space, or raise ValueError.

        Args:
            genes: One individual along axis 0.
        """


class Canonical(Protocol):
    """A genome in which different genes can code the same individual."""

    def canonical(self, genes: Genes, /) -> Genes:
        """Give rows of numbers that are equal exactly where the individuals are.

        Args:
            genes: One individual along axis 0. It must not be edited.
        """


class HasNames(Protocol):
    """A genome whose individuals are dicts, not all with the same keys."""

    @property
    def names(self) -> Sequence[str]:
        """Every key that an individual can have."""


class Padded(Protocol):
    """A genome of varying length. Its genes are (n, slots, ...), and all such genomes pad alike.

    The slots in use come first, and each of the others holds exactly `padding`.
    """

    @property
    def padding(self) -> Genes:
        """The genes of an unused slot."""

    def lengths(self, genes: Genes, /) -> Indices:
        """How many slots each individual uses.

        Args:
            genes: One individual along axis 0.
        """


class HasWidths(Protocol):
    """A string that is divided into fields, one for each parameter."""

    @property
    def widths(self) -> NDArray[Any]:
        """The number of genes in each field."""


class String(Genome[Any], Protocol):
    """The trait "string": any place of one individual can be exchanged with that of another."""


class BitString(Genome[Any], Protocol):
    """The trait "bits": the genes are a row of bool."""


class LetterString(Genome[Any], Protocol):
    """The trait "letters": the genes are a row of integers from 0 to `letters` - 1."""

    @property
    def letters(self) -> int:
        """The size of the alphabet."""


class Ordering(Genome[Any], Protocol):
    """The trait "ordering": the genes are a permutation of 0 to `length` - 1."""

    @property
    def length(self) -> int:
        """The number of items."""


class Bounded(Genome[Any], Protocol):
    """The trait "reals": the genes are a row of floats, each within its bounds."""

    @property
    def bounds(self) -> Sequence[tuple[float, float]]:
        """A (low, high) pair for each variable."""


class Mixed(Bounded, Protocol):
    """The trait "mixed": like "reals", but some of the floats hold whole numbers."""

    @property
    def integers(self) -> Sequence[int]:
        """The positions of the whole numbers that have an order."""

    @property
    def categories(self) -> Sequence[int]:
        """The positions of the whole numbers, from 0, that only label an option."""


class CodedReals(Bounded, HasWidths, Protocol):
    """The trait "fixed-point": bits that decode to a row of floats, each on an even grid."""


STANDARD: dict[str, type] = {
    "string": String,
    "bits": BitString,
    "letters": LetterString,
    "ordering": Ordering,
    "reals": Bounded,
    "mixed": Mixed,
    "fixed-point": CodedReals,
}
"""The traits that the core declares, each with its protocol."""


def traits_of(genome: object) -> tuple[str, ...]:
    """The traits that a genome declares, if any.

    Args:
        genome: Any genome.

    >>> from panmix_binary import Bits
    >>> traits_of(Bits(8))
    ('string', 'bits')
    """
    return tuple(getattr(genome, "traits", ()))


__all__ = [
    "STANDARD", "BitString", "Bounded", "Canonical", "CodedReals", "Confining", "HasNames",
    "HasTraits", "HasWidths", "LetterString", "Mixed", "Ordering", "Padded", "String", "traits_of",
]  # fmt: skip
