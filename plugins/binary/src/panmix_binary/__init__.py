"""Strings of bits and letters, subsets, numbers coded in bits, and their operators."""

from panmix_binary._grids import LetterGrid
from panmix_binary._items import as_hashable, as_items, item_array
from panmix_binary._mutations import BalancedFlip, BitFlip, LetterMutation, PartialComplement
from panmix_binary._numbers import FixedPoint, Gray, Unsigned
from panmix_binary._strings import Bits, Letters
from panmix_binary._subset_operators import SubsetCrossover, SubsetMutation
from panmix_binary._subsets import Subset, SubsetGenes

__all__ = [
    "BalancedFlip", "BitFlip", "Bits", "FixedPoint", "Gray", "LetterGrid", "LetterMutation",
    "Letters", "PartialComplement", "Subset", "SubsetCrossover", "SubsetGenes", "SubsetMutation",
    "Unsigned", "as_hashable", "as_items", "item_array",
]  # fmt: skip
