"""A genome of numbers, seen as the unit cube."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Context
from panmix.arrays import Floats, Genes

NUMBERS = ("reals", "mixed", "fixed-point")
"""The traits of the genomes that have a chart."""


class Chart:
    """Coordinates from 0 to 1 for the variables that can move along a line.

    Constants and categories have none, and integers only if they are asked for.

    Attributes:
        size: The number of coordinates.
        grain: For each, the step to the next value of a grid, or 0.
        blur: For each, the step that is lost in the rounding of a float.
    """

    def __init__(self, genome: Any, integers: bool = True) -> None:
        self._genome, self._coded = genome, "fixed-point" in getattr(genome, "traits", ())
        low, high = np.array(genome.bounds, float).T
        self._whole = np.isin(np.arange(len(low)), getattr(genome, "integers", ()))
        free = (high > low) & (integers | ~self._whole)
        free[list(getattr(genome, "categories", ()))] = False
        self._free, self._whole = np.flatnonzero(free), self._whole[free]
        self._low, self._high, self._width = low[free], high[free], (high - low)[free]
        self._all, self._rounds = bool(free.all()), bool(self._whole.any())
        self.size = len(self._free)
        self.blur: Floats = np.spacing(np.maximum(-self._low, self._high)) / self._width
        self.grain: Floats = self._whole / np.maximum(self._width, 1)
        if self._coded:
            self.grain = 1 / (2.0 ** genome.widths[free] - 1)

    @staticmethod
    def of(ctx: Context, integers: bool = True) -> Chart:
        """The chart of the genome that this slot sees."""
        chart: Chart | None = ctx.scratch.get("chart")
        if chart is None:
            chart = ctx.scratch["chart"] = Chart(ctx.genome, integers)
        return chart

    def places(self, genes: Genes) -> Floats:
        """A row of coordinates for each individual."""
        x = self._genome.decode(genes) if self._coded else genes
        places: Floats = ((x if self._all else x[:, self._free]) - self._low) / self._width
        return places

    def genes(self, places: Floats, base: Genes) -> Genes:
        """The nearest individuals. What has no coordinate is as in the first row of `base`."""
        x = places * self._width
        x += self._low
        np.fmin(np.fmax(x, self._low, out=x), self._high, out=x)  # These also keep NaN out.
        if self._rounds:
            x[:, self._whole] = np.rint(x[:, self._whole]) + 0.0
        if not self._all:
            whole = (self._genome.decode(base[:1]) if self._coded else base[:1]).repeat(len(x), 0)
            whole[:, self._free], x = x, whole
        genes: Genes = self._genome.encode(x) if self._coded else x
        return genes


def features(genes: Genes, genome: Any) -> Floats:
    """Rows of numbers from 0 to 1 that are near where the individuals are alike.

    They are the chart's coordinates and a column for each category that the genome has, or else
    the genes themselves.
    """
    if not set(NUMBERS) & set(getattr(genome, "traits", ())):
        return genes.reshape(len(genes), -1).astype(float)
    categories = getattr(genome, "categories", ())
    options = (genes[:, [i]] == np.arange(genome.bounds[i][1] + 1) for i in categories)
    # The column of zeros keeps a space of constants from having no columns.
    return np.hstack([Chart(genome).places(genes), *options, np.zeros((len(genes), 1))])
