"""Diploid genomes over any bit string: dominance, meiosis and sexes."""

from panmix_diploid._genomes import EvolvingDominance, FixedDominance, Triallelic, TwoLocus
from panmix_diploid._meiosis import Meiosis, fertilise, segregate
from panmix_diploid._mutations import AlleleMutation, DominanceShift
from panmix_diploid._sexes import AcrossSexes
from panmix_diploid._traits import Diploid, ThreeAlleles

__all__ = [
    "AcrossSexes", "AlleleMutation", "Diploid", "DominanceShift", "EvolvingDominance",
    "FixedDominance", "Meiosis", "ThreeAlleles", "Triallelic", "TwoLocus", "fertilise", "segregate",
]  # fmt: skip
