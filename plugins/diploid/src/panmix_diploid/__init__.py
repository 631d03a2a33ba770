"""Diploid genomes over strings of bits or letters: dominance, meiosis and sexes."""

from panmix_diploid._dominance_values import DominanceValues
from panmix_diploid._genomes import EvolvingDominance, FixedDominance, Triallelic, TwoLocus
from panmix_diploid._meiosis import Meiosis, fertilise, segregate
from panmix_diploid._mutations import AlleleMutation, DominanceShift
from panmix_diploid._sexes import AcrossSexes
from panmix_diploid._traits import Diploid, HasDominanceValues, ThreeAlleles

__all__ = [
    "AcrossSexes", "AlleleMutation", "Diploid", "DominanceShift", "DominanceValues",
    "EvolvingDominance", "FixedDominance", "HasDominanceValues", "Meiosis", "ThreeAlleles",
    "Triallelic", "TwoLocus", "fertilise", "segregate",
]  # fmt: skip
