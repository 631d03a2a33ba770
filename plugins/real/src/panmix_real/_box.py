"""The box that genes lie in, as arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Context
from panmix.arrays import Floats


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
