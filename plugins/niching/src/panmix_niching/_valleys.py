"""The hill-valley test: two points are on one hill if no valley lies between (Ursem, 1999)."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Asking, Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.cube import UnitCube
from panmix.protocols import provides
from panmix.traits import traits_of
from panmix_niching._resampling import clearly_beats
from panmix_real import Conditional

PROBES = (0.47, 0.13, 0.71, 0.02, 0.29, 0.89)
"""Shares of the way from the worse point to the better, uneven so as not to match a ripple."""

SAME = 1e-6  # Points this close in the unit cube are one.
_NEIGHBOURS = 32  # How many are searched for better ones.


def active_axes(genes: Genes, ctx: Context[Any]) -> Mask:
    """For each individual, which coordinates of the unit cube reach the objective."""
    axes = UnitCube.of(ctx, categories=True).axes
    if "conditional" in traits_of(ctx.genome) and provides(ctx.genome, Conditional):
        return ctx.genome.active(genes)[:, axes]
    return np.ones((len(genes), len(axes)), bool)


def places(genes: Genes, ctx: Context[Any]) -> Floats:
    """Points of the unit cube. Inactive variables are in the middle, so that codings coincide."""
    return np.where(active_axes(genes, ctx), UnitCube.of(ctx, categories=True).points(genes), 0.5)


def yardsticks(points: Floats, cube: UnitCube) -> Floats:
    """The lengths that tolerances refer to: the cube's side, unless the bounds are far wider.

    Within very wide bounds it is ten times a variable's own size, or 10 near zero.
    """
    low, width = cube.box.low[cube.axes], cube.box.width[cube.axes]
    lengths: Floats = np.minimum(np.maximum(np.abs(low + points * width), 1), width / 10)
    return 10 * (lengths / width)


def nearest(points: Floats, count: int) -> tuple[Floats, Indices]:
    """The distances and rows of each point's `count` nearest, itself among them."""
    from scipy.spatial import KDTree

    distances, rows = KDTree(points).query(points, range(1, min(count, len(points)) + 1))
    return np.asarray(distances), np.asarray(rows)


def on_own_hills(
    pool: Population, known: int, margins: Floats, ctx: Context[Any], partners: int, probes: int
) -> Asking[Mask]:
    """Which individuals a valley parts from each of their nearest better `partners`.

    The first `known` are already apart from one another. The others have `margins`, by which a
    valley must be deeper than the worse of two points. Each pair gets up to `probes` probes.
    """
    cube = UnitCube.of(ctx, categories=True)
    points, own = places(pool.genes, ctx), np.arange(len(pool))
    ranks = np.argsort(pool.order())
    _, others = nearest(points, _NEIGHBOURS)
    better = ranks[others] < ranks[:, None]
    turns = better.cumsum(axis=1) * (better & (np.maximum(others, own[:, None]) >= known))
    margins = np.concatenate([np.zeros(known), margins])
    apart = np.ones(len(pool), bool)
    for turn in range(1, partners + 1):
        rows, columns = np.nonzero((turns == turn) & apart[:, None])
        ways = points[goals := others[rows, columns]] - points[rows]
        depths = np.maximum(margins[rows], margins[goals])
        joined = np.ones(len(rows), bool)
        distinct = (np.abs(ways) > SAME * yardsticks(points[rows], cube)).any(axis=1)
        for probe in range(probes):
            if len(open_ := np.flatnonzero(joined & distinct)):
                moves = _shares(ways[open_], probe, cube) * ways[open_]
                between = yield cube.genes(points[rows[open_]] + moves)
                joined[open_] = ~clearly_beats(pool.take(rows[open_]), between, depths[open_])
        apart[rows[joined]] = False
    return apart


def _shares(ways: Floats, probe: int, cube: UnitCube) -> Floats:
    """Categories go out of step, or all would switch at once and leap the valley."""
    differing = cube.box.unordered[cube.axes] & (ways != 0)
    turns = probe + differing * (differing.cumsum(axis=1) - 1)
    shares: Floats = np.take(PROBES, turns, mode="wrap")
    return shares
