"""A genome of numbers, seen as the unit cube."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix.arrays import Floats, Genes


class Cube:
    """Maps genes to points and back. Constants have no axis, unless there is nothing else.

    Attributes:
        axes: How many there are.
        steps: Along each axis, the distance between two values, or 0 for a real variable.
        unordered: Which axes are categories.
    """

    def __init__(self, genome: Any) -> None:
        self._genome, self._coded = genome, "fixed-point" in getattr(genome, "traits", ())
        self._low, self._high = np.array(genome.bounds, float).T
        width, variables = self._high - self._low, np.arange(len(self._low))
        unordered = np.isin(variables, getattr(genome, "categories", ()))
        step = 1.0 * (unordered | np.isin(variables, getattr(genome, "integers", ())))
        if self._coded:
            step = width / (2.0**genome.widths - 1)
        self._free = np.flatnonzero(width) if width.any() else variables[:1]
        self._origin = (self._low - step / 2)[self._free]
        self._side = np.where(width, width + step, 1)[self._free]
        self.unordered = unordered[self._free]
        self.axes, self.steps = len(self._free), step[self._free] / self._side

    def points(self, genes: Genes) -> Floats:
        x = self._genome.decode(genes) if self._coded else genes
        points: Floats = (x[:, self._free] - self._origin) / self._side
        return points

    def genes(self, points: Floats) -> Genes:
        """The nearest individuals."""
        x = np.tile(self._low, (len(points), 1))
        x[:, self._free] = self._origin + points * self._side
        x = x.clip(self._low, self._high)
        genes: Genes = self._genome.encode(x) if self._coded else self._genome.confine(x)
        return genes

    def moves(self) -> Floats:
        """What to add to a point to reach the next value of each variable that has steps.

        Every option of a category is next to every other.
        """
        moves = [np.empty((0, self.axes))]
        for axis in np.flatnonzero(self.steps):
            reach = round(1 / self.steps[axis]) - 1 if self.unordered[axis] else 1
            lengths = np.r_[-reach:0, 1 : reach + 1] * self.steps[axis]
            moves.append(np.outer(lengths, np.arange(self.axes) == axis))
        return np.concatenate(moves)
