"""Individuals as rows of numbers, for distances and regressions."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Context
from panmix.arrays import Floats, Genes
from panmix.cube import NUMBERS, UnitCube
from panmix.traits import traits_of


def features(genes: Genes, ctx: Context[Any]) -> Floats:
    """Rows of numbers that are near where the individuals are alike.

    They are the unit cube's coordinates and a column for each option of each category, or else
    the genes themselves.
    """
    if not set(NUMBERS) & set(traits_of(ctx.genome)):
        return genes.reshape(len(genes), -1).astype(float)
    cube = UnitCube.of(ctx)
    categories = np.flatnonzero(cube.box.unordered)
    options = (genes[:, [i]] == np.arange(cube.box.high[i] + 1) for i in categories)
    # The column of zeros keeps a space of constants from having no columns.
    return np.hstack([cube.points(genes), *options, np.zeros((len(genes), 1))])
