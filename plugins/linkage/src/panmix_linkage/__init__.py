"""Linkage: learning which genes belong together, and strings whose order evolves."""

from panmix_linkage._alleles import MarkMutation, OnAlleles
from panmix_linkage._copies import Deletion, Duplication
from panmix_linkage._crossovers import AdaptiveCut, TaggedCrossover, TaggedPMX
from panmix_linkage._groups import Linkage, linked_groups
from panmix_linkage._pyramid import Pyramid
from panmix_linkage._reordering import Inversion, Translocation, invert
from panmix_linkage._tagged import Redundant, Tagged
from panmix_linkage._traits import RedundantString, Reorderable, TaggedString

__all__ = [
    "AdaptiveCut", "Deletion", "Duplication", "Inversion", "Linkage", "MarkMutation", "OnAlleles",
    "Pyramid", "Redundant", "RedundantString", "Reorderable", "Tagged", "TaggedCrossover",
    "TaggedPMX", "TaggedString", "Translocation", "invert", "linked_groups",
]  # fmt: skip
