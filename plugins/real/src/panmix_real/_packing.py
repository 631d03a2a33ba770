"""Keeping the genes of any genome in a row of floats, without loss."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from attrs import frozen

from panmix import Genome
from panmix.arrays import Floats, Genes
from panmix.protocols import provides
from panmix.traits import Canonical


@frozen
class Packing:
    """The shape and dtype of one individual's genes.

    A number that a float64 may not hold, such as an int64, is kept as words of 32 bits.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @staticmethod
    def of(genome: Genome) -> Packing:
        genes = genome.sample(1, np.random.default_rng(0))
        if not isinstance(genes, np.ndarray) or genes.dtype.kind not in "biufc":
            raise ValueError(
                f"the genes of {type(genome).__name__} are not an array of numbers. Let `sample` "
                "and `encode` give one, and build any objects in `decode`"
            )
        return Packing(genes.shape[1:], genes.dtype)

    @property
    def width(self) -> int:
        """How many floats an individual takes."""
        return math.prod(self.shape) * (1 if self._fits else self.dtype.itemsize // 4)

    @property
    def _fits(self) -> bool:
        return self.dtype.kind != "c" and self.dtype.itemsize <= (
            8 if self.dtype.kind == "f" else 4
        )

    def pack(self, genes: Genes) -> Floats:
        """A row of floats for each individual. It may share memory with the genes."""
        rows = np.asarray(genes, self.dtype).reshape(len(genes), math.prod(self.shape))
        if not self._fits:
            rows = np.ascontiguousarray(rows, self.dtype.newbyteorder("<")).view("<u4")
        return rows.astype(float, copy=False)

    def unpack(self, rows: Floats) -> Genes:
        """The genes that these rows hold, as a new, contiguous array."""
        if not self._fits:
            rows = rows.astype("<u4", order="C").view(self.dtype.newbyteorder("<"))
        return rows.astype(self.dtype, order="C").reshape(len(rows), *self.shape)


def canonical_rows(genome: Genome, genes: Genes) -> Floats:
    """Rows of floats that are equal exactly where the individuals are."""
    rows = genome.canonical(genes) if provides(genome, Canonical) else genes
    return Packing(rows.shape[1:], rows.dtype).pack(rows)
