"""Between bit strings and the unsigned integers that they spell, first bit highest."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from panmix.arrays import Genes, Mask

Words = NDArray[np.int64]

MOST_BITS = 53
"""For one parameter: as many as a float can tell apart."""


def collapsed(values: Genes) -> Genes:
    """Equal values as a single one, which numpy applies several times faster."""
    return values.ravel()[:1].reshape(()) if (values == values.flat[0]).all() else values


class Reader:
    """Reads the integers in consecutive fields of these widths, in plain binary or in Gray code.

    >>> Reader(np.array([3, 2]), gray=False).read(np.array([[1, 0, 1, 1, 0]], bool)).tolist()
    [[5, 2]]
    """

    def __init__(self, widths: Words, gray: bool) -> None:
        widest = int(widths.max())
        self._word = np.dtype(np.int32 if widest <= 25 else np.int64)
        # A field is read from the word at its first byte, or else from the string's last word.
        ends, last = widths.cumsum(), max(-(-int(widths.sum()) // 8) - self._word.itemsize, 0)
        self._bytes = np.minimum((ends - widths) // 8, last)
        self._shifts = (8 * (self._bytes + self._word.itemsize) - ends).astype(self._word)[:, None]
        self._masks = collapsed(((1 << widths) - 1).astype(self._word)[:, None])
        self._folds = [
            np.array(1 << k, self._word) for k in range((widest - 1).bit_length()) if gray
        ]

    def read(self, genes: Mask) -> NDArray[np.signedinteger]:
        """One row for each string, as a transposed array of the narrowest type that serves."""
        # Once the bits are packed, one big-endian word holds all of a field.
        n, size, word = len(genes), -(-genes.shape[1] // 8), self._word.itemsize
        packed = np.packbits(genes, axis=1 if genes.shape[1] % 8 else None).ravel()
        if size < word:
            padded = np.zeros((n, word), np.uint8)
            padded[:, :size] = packed.reshape(n, size)
            packed, size = padded.ravel(), word
        big_endian = self._word.newbyteorder(">")
        windows = np.ndarray((size - word + 1, n), big_endian, packed, strides=(1, size))
        words: NDArray[np.signedinteger] = windows[self._bytes].astype(self._word, order="C")
        words >>= self._shifts
        words &= self._masks
        shifted = None
        for shift in self._folds:  # Gray to plain is a running XOR, done by doubling shifts.
            words ^= (shifted := np.right_shift(words, shift, shifted))
        return words.T


def write(words: Words, widths: Words) -> Mask:
    """The bits of integers in consecutive fields of these widths."""
    shifts = widths.cumsum().repeat(widths) - np.arange(1, widths.sum() + 1)
    bits: Mask = (words.repeat(widths, axis=1) >> shifts & 1).astype(bool)
    return bits


def to_gray(words: Words) -> Words:
    """The reflected code, in which neighbouring integers differ by one bit."""
    return words ^ words >> 1
