"""What the traits of this package's genomes promise."""

from __future__ import annotations

from typing import Any, Protocol

from panmix import Genome
from panmix.arrays import Genes, Indices, Rows
from panmix.traits import Padded


class TaggedString(Genome[Any], Protocol):
    """The trait "tagged": each gene is a locus of another genome, its allele and a mark."""

    @property
    def genome(self) -> Genome:
        """The wrapped genome."""

    @property
    def length(self) -> int:
        """The number of loci."""

    def express(self, genes: Genes, /) -> Genes:
        """The genes of the wrapped genome that these spell.

        Args:
            genes: Tagged individuals.
        """

    def layers(self, genes: Genes, /) -> list[tuple[Genes, Rows]]:
        """The strings that the first copies spell, the second and so on, and where those lie.

        Args:
            genes: Tagged individuals.
        """

    def inscribe(self, genes: Genes, plain: Genes, here: Rows, /) -> None:
        """Write one of the `layers` back, in place.

        Args:
            genes: Tagged individuals.
            plain: For each, a string of the wrapped genome.
            here: Which of all their genes take an allele from it, as `layers` gave them.
        """


class Reorderable(TaggedString, Protocol):
    """The trait "reorderable": each locus has one gene, in any place of any chromosome."""

    @property
    def edges(self) -> Indices:
        """The position at which each chromosome starts, and then the length."""


class RedundantString(TaggedString, Padded, Protocol):
    """The trait "redundant": a locus may have several genes, of which one is expressed."""

    @property
    def shows(self) -> str:
        """Which one: the "first", the "last" or the "dominant"."""
