"""Strings of bits and letters, numbers coded in bits, and their mutations."""

from panmix_binary._mutations import BalancedFlip, BitFlip, LetterMutation, PartialComplement
from panmix_binary._numbers import FixedPoint, Gray, Unsigned
from panmix_binary._strings import Bits, Letters

__all__ = [
    "BalancedFlip", "BitFlip", "Bits", "FixedPoint", "Gray", "LetterMutation", "Letters",
    "PartialComplement", "Unsigned",
]  # fmt: skip
