"""Diploidy over any alphabet, where each gene carries its own dominance."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Genome
from panmix.arrays import Genes
from panmix.fields import component, rule, whole
from panmix.protocols import provides
from panmix.traits import LetterString, traits_of
from panmix_diploid._genomes import X, _Homologues


def _has_alphabet(genome: object) -> bool:
    return bool({"bits", "letters"} & set(traits_of(genome)))


@frozen(slots=False)
class DominanceValues(_Homologues[X]):
    """Diploidy over any alphabet, with a dominance value in each gene (Bagley, 1967).

    The higher value shows. A tie goes to the homologue that prevailed at the locus before, and at
    the first locus to the first. Choose it when the genes are not bits. An allele is coded as
    `dominance * letters + letter`.

    Args:
        genome: A string of letters or of bits, which decodes those that show.
        levels: The number of dominance values.
        sexes: Whether a further locus makes each individual male or female; see `AcrossSexes`.

    >>> import panmix
    >>> from panmix_binary import Letters
    >>> dna = DominanceValues(Letters(3, "ACGT"))
    >>> "".join(dna.decode(np.array([[[0, 0, 0], [1, 4 + 2, 3]]]))[0])  # Only the G is dominant.
    'AGT'
    >>> "".join(panmix.maximize(lambda x: sum(x == list("CAT")), dna, target=3, seed=1).x)
    'CAT'
    """

    traits: ClassVar = ("diploid", "dominance-values")
    genome: Genome[X] = field(
        validator=[
            component("sample", "decode"),
            rule(_has_alphabet, "a string of letters or bits, such as Letters(20, 'ACGT')"),
        ]
    )
    levels: int = field(default=4, validator=whole(2, 1_000))

    @property
    def letters(self) -> int:
        """The size of the alphabet."""
        return self.genome.letters if provides(self.genome, LetterString) else 2

    @property
    def alleles(self) -> range:  # type: ignore[override]
        """The values that a locus can have."""
        return range(self.levels * self.letters)

    def express(self, genes: Genes) -> Genes:
        """The letters that show, as genes of the wrapped genome.

        Args:
            genes: One individual along axis 0.
        """
        dominance, letters = np.divmod(self.autosomes(genes), self.letters)
        lead = dominance[:, 1] - dominance[:, 0]
        last_decided = np.maximum.accumulate((lead != 0) * np.arange(self.length), axis=1)
        second = np.take_along_axis(lead, last_decided, 1) > 0
        return np.where(second, letters[:, 1], letters[:, 0]).astype(self._example.dtype)

    def _carriers(self, bits: Genes, rng: np.random.Generator) -> Genes:
        genes: Genes = bits + self.letters * rng.integers(self.levels, size=bits.shape)
        return genes.astype(np.int32)

    def _homozygotes(self, bits: Genes) -> Genes:
        return bits.astype(np.int32)
