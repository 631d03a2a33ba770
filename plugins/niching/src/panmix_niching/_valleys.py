"""Telling peaks apart: two points are on one hill if no valley lies between (Ursem, 1999)."""

from __future__ import annotations

import numpy as np

from panmix import Population
from panmix.arrays import Floats, Indices, Mask
from panmix_niching._climbers import Asking, beats
from panmix_niching._cube import Cube

_SCAN = 32  # How many neighbours are searched for better ones.
_SAME = 1e-6  # Points this close in the cube are one.
_ROUNDING = 1e-11  # A dip of this share of the values is no valley.


def nearest(points: Floats, count: int) -> tuple[Floats, Indices]:
    """The distances and rows of each point's `count` nearest, itself among them."""
    from scipy.spatial import KDTree

    distances, rows = KDTree(points).query(points, range(1, min(count, len(points)) + 1))
    return np.asarray(distances), np.asarray(rows)


def summits(
    pool: Population, known: int, cube: Cube, partners: int, probes: tuple[float, ...], scale: float
) -> Asking[Mask]:
    """Which individuals a valley parts from each of their nearest better `partners`.

    Args:
        pool: The individuals.
        known: The first so many are already known to be apart from one another.
        cube: Their space.
        partners: With how many each is compared.
        probes: Where to look, as shares of the way from the worse to the better.
        scale: The usual size of the objective, for telling valleys from rounding.
    """
    points, own = cube.points(pool.genes), np.arange(len(pool))
    places = np.argsort(pool.order())
    _, others = nearest(points, _SCAN)
    better = places[others] < places[:, None]
    turns = better.cumsum(axis=1) * (better & (np.maximum(others, own[:, None]) >= known))
    apart = np.ones(len(pool), bool)
    for turn in range(1, partners + 1):
        rows, columns = np.nonzero((turns == turn) & apart[:, None])
        ways = points[others[rows, columns]] - points[rows]
        same = np.abs(ways).max(axis=1) <= _SAME
        apart[rows[same]] = False
        rows, ways = rows[~same], ways[~same]
        for share in probes:
            if len(rows):
                between = yield cube.genes(points[rows] + share * ways)
                ends = pool.take(rows)
                margin = _ROUNDING * np.maximum(np.abs(np.nan_to_num(ends.scores[:, 0])), scale)
                level = ~beats(ends, between, margin)
                rows, ways = rows[level], ways[level]
        apart[rows] = False
    return apart
