"""The data of a symbolic regression, in the form that the search needs."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from panmix.arrays import Floats
from panmix_programs import Regression, Tree


class Data:
    """Distinct rows in a random order, and columns scaled by powers of ten to lie near 1.

    Equal rows are merged and their weights added. So neither the order of the rows matters, nor
    whether a row is repeated or weighted.

    Attributes:
        rows: Indices into `x`.
        count: How many independent observations there are.
        columns: For each column that varies, its name in formulas and its index.
        scales: For each of those names, the factor by which the search sees it.
        y_scale: The same for the target.
    """

    def __init__(self, x: Floats, y: Floats, weights: Floats, rng: np.random.Generator) -> None:
        self.x, self.y = x, y
        given, inputs = np.flatnonzero(weights), np.zeros(len(y), np.uint64)
        for start in range(0, len(y), 8192):  # Blocks stay in the cache.
            for column in x[start : start + 8192].T:
                inputs[start : start + 8192] = _mix(inputs[start : start + 8192], column)
        keys = _mix(inputs, y)[given]
        order = keys.argsort()
        firsts = np.flatnonzero(np.diff(keys[order], prepend=~keys[order[:1]]))
        totals = np.add.reduceat(weights[given[order]], firsts)
        shuffled = rng.permutation(len(firsts))
        self.rows, self.weights = given[order[firsts]][shuffled], totals[shuffled] / totals.max()
        # Where the same inputs have several targets, equal rows are observations and not copies.
        replicated = not np.diff(np.sort(inputs[self.rows])).all()
        self.count = len(given if replicated else self.rows)

        used = x if len(given) == len(x) else x[given]
        varying = np.flatnonzero((used != used[0]).any(axis=0)).tolist()
        self.columns = {f"x{index}": index for index in varying}
        sample = x[self.rows[:1000]]
        self.scales = {name: _scale(sample[:, index]) for name, index in self.columns.items()}
        self.y_scale = _scale(y[self.rows[:1000]])

    def inputs(self, rows: slice | NDArray[np.intp], scaled: bool) -> Floats:
        x: Floats = self.x[self.rows[rows]][:, list(self.columns.values())]
        return x * list(self.scales.values()) if scaled else x

    def regression(
        self, tree: Tree, rows: slice | NDArray[np.intp], scaled: bool = True
    ) -> Regression:
        """The scaled problem for the search, or the plain one for a finished formula."""
        x, y = self.inputs(rows, scaled), self.y[self.rows[rows]] * self.y_scale
        return Regression(tree, x, y, self.weights[rows], terms=9 if scaled else 0)


def _mix(keys: NDArray[np.uint64], column: Floats) -> NDArray[np.uint64]:
    """Add a column to each row's hash."""
    for value in (column + 0.0).view(np.uint64), np.uint64(1):
        keys = (keys ^ value ^ (keys >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return keys


def _scale(values: Floats) -> float:
    """The power of ten that brings the values near 1, or 1 if they are near enough."""
    typical = float(np.quantile(np.abs(values), 0.9)) or float(np.abs(values).max())
    if not typical or 0.2 <= typical <= 30:
        return 1.0
    return 10.0 ** min(max(-round(math.log10(typical)), -300), 300)
