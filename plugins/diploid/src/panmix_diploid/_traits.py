"""What the traits of diploid genomes promise."""

from __future__ import annotations

from typing import Any, Protocol

from panmix import Genome
from panmix.arrays import Genes, Mask


class Diploid(Genome[Any], Protocol):
    """The trait "diploid": the genes are (n, rows, loci), and the first two rows are homologues."""

    @property
    def genome(self) -> Genome[Any]:
        """The string that shows."""

    @property
    def length(self) -> int:
        """The number of bits or letters that show."""

    @property
    def span(self) -> int:
        """The number of loci for each bit that shows."""

    @property
    def rows(self) -> int:
        """2, or 3 if a haploid dominance map follows the homologues."""

    @property
    def alleles(self) -> range:
        """The values that a locus can have."""

    @property
    def sexes(self) -> bool:
        """Whether one more locus ends each row, with a 1 for a Y chromosome."""

    def autosomes(self, genes: Genes, /) -> Genes:
        """Give a view of the genes without the sex locus.

        Args:
            genes: With the loci along the last axis.
        """

    def males(self, genes: Genes, /) -> Mask:
        """Tell who carries a Y.

        Args:
            genes: One individual along axis 0.
        """

    def confine(self, genes: Genes, /) -> Genes:
        """Give the genes back, or raise ValueError if one is no allele.

        Args:
            genes: Of any shape.
        """


class ThreeAlleles(Diploid, Protocol):
    """The trait "triallelic": 1 is a dominant one, 0 a zero, and -1 a recessive one."""


class HasDominanceValues(Diploid, Protocol):
    """The trait "dominance-values": an allele is `dominance * letters + letter`."""

    @property
    def letters(self) -> int:
        """The size of the alphabet."""
