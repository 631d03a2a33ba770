"""An operator turns parents into children."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats
from panmix.fields import probability


@frozen
class Pour:
    """Pours some of one part of a mixture into another, mostly a little.

    `rate` is for each individual.

    >>> Pour().vary(np.array([[[0.5, 0.5]]]), Context(None, seed=1)).sum().round(9).item()
    1.0
    """

    arity = 1  # A mutation has 1 parent to a family, a crossover 2.
    needs: ClassVar = "mixture"  # A run on any other genome is refused before it starts.
    rate: float = field(default=1.0, validator=probability)

    def vary(self, families: Floats, ctx: Context) -> Floats:
        """Edit `families` (matings, arity, parts), which is a copy, and return it."""
        rng, parts = ctx.rng, families.shape[2]  # Draw from ctx.rng alone, so that seeds repeat.
        rows = np.flatnonzero(rng.random(len(families)) < self.rate)
        source = rng.integers(parts, size=len(rows))
        target = (source + rng.integers(1, parts, len(rows))) % parts
        amount = families[rows, 0, source] * rng.random(len(rows)) ** 3
        families[rows, 0, source] -= amount
        families[rows, 0, target] += amount
        return families
