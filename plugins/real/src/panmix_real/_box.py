"""The box that genes lie in, as arrays."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from panmix import Context
from panmix.arrays import Floats
from panmix.fields import Bounds

LARGEST = 1e150
"""The limit on a bound, which keeps every operator's arithmetic finite."""


class Box:
    """A genome's `bounds`, and its `integers` and `categories` (gene positions) if it has any."""

    def __init__(self, genome: Any) -> None:
        self.low, self.high = np.array(genome.bounds, float).T.copy()
        self.width = self.high - self.low
        positions = np.arange(len(self.low))
        self.unordered = np.isin(positions, getattr(genome, "categories", ()))
        self.whole = np.isin(positions, getattr(genome, "integers", ())) | self.unordered
        self.discrete = bool(self.whole.any())
        # A cube is clipped against two numbers, several times faster than against two rows.
        self.cube = not (np.ptp(self.low) or np.ptp(self.high))
        self._limits = (self.low[0], self.high[0]) if self.cube else (self.low, self.high)

    @staticmethod
    def of(ctx: Context) -> Box:
        """The box of the genome that this slot sees."""
        box: Box | None = ctx.scratch.get("box")
        if box is None:
            box = ctx.scratch["box"] = Box(ctx.genome)
        return box

    def fit(self, genes: Floats) -> Floats:
        """Move genes, in place, to the nearest point of the space."""
        if self.discrete:
            # Adding zero turns -0.0 into 0.0, so that equal individuals have equal bytes.
            genes[..., self.whole] = np.rint(genes[..., self.whole]) + 0.0
        return genes.clip(*self._limits, out=genes)


class Boxed:
    """A genome whose genes are floats within `bounds`."""

    bounds: Bounds

    @cached_property
    def _box(self) -> Box:
        return Box(self)

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        box = self._box
        genes = rng.random((n, len(box.low)))
        genes *= box.width + box.whole
        genes += box.low - box.whole / 2
        return box.fit(genes)

    def confine(self, genes: Floats) -> Floats:
        """The nearest genes of the space."""
        if np.isnan(genes).any():
            raise ValueError(f"the genes of {type(self).__name__} must be numbers, got NaN")
        return self._box.fit(np.array(genes, float))

    def _within(self, x: Any) -> Floats:
        """Rows of numbers as genes, if they lie in the box."""
        box, genes = self._box, np.array(x, float)
        if genes.ndim != 2 or genes.shape[1] != len(box.low):
            shape = genes.shape[1:]
            raise ValueError(f"each individual needs {len(box.low)} values, got the shape {shape}")
        if len(outside := np.argwhere(~((genes >= box.low) & (genes <= box.high)))):
            row, column = outside[0]
            raise ValueError(f"{genes[row, column]} is outside the bounds {self.bounds[column]}")
        return genes
