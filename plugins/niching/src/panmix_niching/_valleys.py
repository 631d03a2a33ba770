"""Telling peaks apart: two points are on one hill if no valley lies between (Ursem, 1999)."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from panmix import Population
from panmix.arrays import Floats, Indices, Mask
from panmix_niching._climbers import Asking, clears
from panmix_niching._cube import Cube
from panmix_niching._noise import DEEP, repeated

PROBES = (0.47, 0.13, 0.71, 0.02, 0.29, 0.89)
"""Shares of the way from the worse point to the better, uneven so as not to match a ripple."""

_SCAN = 32  # How many neighbours are searched for better ones.
_SAME = 1e-6  # Points this close in the cube are one.
ROUNDING = 1e-11  # A dip of this share of the values is no valley.
_FINE_GRID = 2e-3  # A variable with steps below this stands for a real one.


def nearest(points: Floats, count: int) -> tuple[Floats, Indices]:
    """The distances and rows of each point's `count` nearest, itself among them."""
    from scipy.spatial import KDTree

    distances, rows = KDTree(points).query(points, range(1, min(count, len(points)) + 1))
    return np.asarray(distances), np.asarray(rows)


@frozen
class Terrain:
    """A space, with the objective's usual size and noise, which tell valleys from chance dips."""

    cube: Cube
    scale: float
    noise: float

    def summits(self, pool: Population, known: int, partners: int, probes: int) -> Asking[Mask]:
        """Which individuals a valley parts from each of their nearest better `partners`.

        The first `known` are already apart from one another. Each way gets up to `probes` probes.
        """
        points, own = self.cube.points(pool.genes), np.arange(len(pool))
        places = np.argsort(pool.order())
        _, others = nearest(points, _SCAN)
        better = places[others] < places[:, None]
        turns = better.cumsum(axis=1) * (better & (np.maximum(others, own[:, None]) >= known))
        margins = ROUNDING * np.maximum(np.abs(np.nan_to_num(pool.scores[:, 0])), self.scale)
        if probes < len(PROBES):
            margins += 2 * self.noise
        elif len(rows := np.flatnonzero(turns.any(axis=1))):
            margins[rows] += yield from self._grain(pool.take(rows))
            if self.noise:  # It may differ from hill to hill.
                margins[rows] += DEEP * (yield from repeated(pool.take(rows)))[1]
        apart = np.ones(len(pool), bool)
        for turn in range(1, partners + 1):
            rows, columns = np.nonzero((turns == turn) & apart[:, None])
            ways = points[others[rows, columns]] - points[rows]
            same = np.abs(ways).max(axis=1) <= _SAME
            apart[rows[same]] = False
            rows, ways = rows[~same], ways[~same]
            for probe in range(probes):
                if len(rows):
                    between = yield self.cube.genes(points[rows] + self._shares(ways, probe) * ways)
                    level = ~clears(pool.take(rows), between, margins[rows])
                    rows, ways = rows[level], ways[level]
            apart[rows] = False
        return apart

    def _shares(self, ways: Floats, probe: int) -> Floats:
        """Categories go out of step, or all would switch at once and leap the valley."""
        differing = self.cube.unordered & (ways != 0)
        turns = probe + differing * (differing.cumsum(axis=1) - 1)
        shares: Floats = np.take(PROBES, turns, mode="wrap")
        return shares

    def _grain(self, summits: Population) -> Asking[Floats]:
        """What one step of a fine grid can cost. Such steps make a slanting ridge bumpy."""
        steps = self.cube.steps
        moves = np.diag(steps)[(steps > 0) & (steps < _FINE_GRID)]
        if not len(moves):
            return np.zeros(len(summits))
        points = self.cube.points(summits.genes)[:, None] + np.concatenate([moves, -moves])
        beside = yield self.cube.genes(points.reshape(-1, len(steps)))
        with np.errstate(invalid="ignore", over="ignore"):
            drops = summits.scores - beside.scores.reshape(len(summits), -1)
        grain: Floats = np.where(np.isfinite(drops), drops, 0).max(axis=1, initial=0)
        return grain
