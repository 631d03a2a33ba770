"""Between bit strings and the unsigned integers that they spell, first bit highest."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from panmix.arrays import Genes, Indices, Mask
from panmix.draws import blocks

Words = NDArray[np.int64]
Narrow = NDArray[np.signedinteger]

MOST_BITS = 53
"""For one parameter: as many as a float can tell apart."""

_BLOCK_FIELDS = 1 << 15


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
        self._widths, self._length = widths.astype(np.int64).tobytes(), int(widths.sum())
        self._fields = len(widths)
        self._word = np.dtype(np.int32 if widest <= 25 else np.int64)
        self._big_endian = self._word.newbyteorder(">")
        self._masks = collapsed(((1 << widths) - 1).astype(self._word))
        self._folds = [
            np.array(1 << k, self._word) for k in range((widest - 1).bit_length()) if gray
        ]

    def read(self, genes: Mask) -> Narrow:
        """One row for each string, in the narrowest type that serves."""
        if genes.shape[1:] != (self._length,):
            raise ValueError(f"genes must be rows of {self._length} bits, got {genes.shape}")
        if len(parts := blocks(n := len(genes), self._fields, _BLOCK_FIELDS)) > 1:
            return np.concatenate([self.read(genes[rows]) for rows in parts])
        shape, places, shifts = _layout(self._widths, self._word, 1 << (n - 1).bit_length())
        packed, copies = np.packbits(genes), np.empty(shape, np.uint8)
        copies[:, : len(packed)] = packed
        # No place is out of range, and wrapping is the mode that checks them fastest.
        found = copies.ravel().view(self._big_endian).take(places[:n], mode="wrap")
        words: Narrow = found.astype(self._word)
        words >>= shifts[:n]
        words &= self._masks
        for shift in self._folds:  # Gray to plain is a running XOR, done by doubling shifts.
            words ^= words >> shift
        return words


@lru_cache(maxsize=32)
def _layout(
    widths: bytes, word: np.dtype[np.signedinteger], rows: int
) -> tuple[tuple[int, int], Indices, Narrow]:
    """A shape for copies of the packed strings, each field's word in those, and its shift.

    A field lies within the big-endian word that starts at its first byte. Each copy is one byte
    longer than a whole number of words, so in one of them that word is aligned.
    """
    size, lengths = word.itemsize, np.frombuffer(widths, np.int64)
    ends = np.tile(lengths, rows).cumsum().reshape(rows, -1)
    first = (ends - lengths) // 8
    stride = (ends.item(-1) // (8 * size) + 2) * size + 1
    places = (first + -first % size * stride) // size
    return (size, stride), places, (8 * (first + size) - ends).astype(word)


def write(words: Words, widths: Words) -> Mask:
    """The bits of integers in consecutive fields of these widths."""
    shifts = widths.cumsum().repeat(widths) - np.arange(1, widths.sum() + 1)
    bits: Mask = (words.repeat(widths, axis=1) >> shifts & 1).astype(bool)
    return bits


def to_gray(words: Words) -> Words:
    """The reflected code, in which neighbouring integers differ by one bit."""
    return words ^ words >> 1
