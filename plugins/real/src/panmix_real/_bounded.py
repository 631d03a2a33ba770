"""What the genomes share whose genes are floats within bounds."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from panmix.arrays import Floats
from panmix.cube import Box
from panmix.fields import Bounds, rule

LARGEST = 1e150
"""The limit on a bound, which keeps every operator's arithmetic finite."""

LARGEST_WHOLE = 2**52
"""The limit on an integer, which a float holds exactly."""

moderate = rule(lambda bounds: np.abs(bounds).max() <= LARGEST, f"within ±{LARGEST:g}")


class Boxed:
    """A genome whose genes are floats within `bounds`."""

    bounds: Bounds

    @cached_property
    def _box(self) -> Box:
        return Box(self)  # type: ignore[arg-type]  # Subclasses complete the genome.

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        box = self._box
        genes = rng.random((n, len(box.low)))
        genes *= box.width + box.whole
        genes += box.low - box.whole / 2
        return box.fit(genes)

    def confine(self, genes: Floats) -> Floats:
        if np.isnan(genes).any():
            raise ValueError(f"the genes of {type(self).__name__} must be numbers, got NaN")
        return self._box.fit(np.array(genes, float))

    def _rows(self, x: Any) -> Floats:
        """Individuals as rows of numbers, if they have the right length."""
        rows, length = np.array(x, float), len(self.bounds)
        if rows.ndim != 2 or rows.shape[1] != length:
            shape = rows.shape[1:]
            raise ValueError(f"each individual needs {length} values, got the shape {shape}")
        return rows

    def _within(self, x: Any) -> Floats:
        """Rows of numbers as genes, if they lie in the box."""
        box, genes = self._box, self._rows(x)
        if len(outside := np.argwhere(~((genes >= box.low) & (genes <= box.high)))):
            row, column = outside[0]
            raise ValueError(f"{genes[row, column]} is outside the bounds {self.bounds[column]}")
        return genes
