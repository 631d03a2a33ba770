"""Global search along each axis, for objectives that are sums over their variables."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Asking, Context, Population
from panmix.arrays import Floats
from panmix.cube import NUMBERS, UnitCube
from panmix.draws import blocks
from panmix.fields import whole
from panmix_hybrid._climber import Climber, Memory

_FIRST_POINTS = 8


@frozen
class AxisScan(Climber):
    """Brent-STEP: a global line search along each axis (Baudiš and Pošík, 2015).

    Choose it for a separable objective: a sum of one term for each variable. Nine trials tell
    whether it is one. If not, or if it has constraints, the climb ends there. Else each axis is
    tried in turn at the foot of the most promising parabola, and in the gap that most easily hides
    a better value. It stops short of full precision, so follow it with `QuasiNewton`. A move has a
    trial for each variable, so its time is quadratic in them.

    Args:
        evaluations: The most for one climb, or None to go on to a local optimum.
        points: The most trials along each axis.

    >>> from panmix import minimize
    >>> from panmix_hybrid import Polish, Sample
    >>> from panmix_real import Real
    >>> def rastrigin(x):
    ...     return (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum()
    >>> climb = Polish(Sample(1), AxisScan())
    >>> minimize(rastrigin, Real([(-4, 5)] * 5), climb, evaluations=500, seed=1).value < 0.01
    True
    """

    needs: ClassVar = NUMBERS
    points: int = field(default=200, validator=whole(_FIRST_POINTS + 1, 10_000))

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        cube = UnitCube.of(ctx)
        if "base" not in memory:
            base = memory["base"] = memory["best"]
            if base.constraints is not None or not cube.size:
                return False
            strata = np.arange(_FIRST_POINTS)[:, None] + ctx.rng.random((_FIRST_POINTS, cube.size))
            strata[0], strata[-1] = 0, _FIRST_POINTS
            memory["wanted"], memory["points"] = strata / _FIRST_POINTS, cube.points(base.genes)
            memory["rises"], memory["fruitful"] = np.zeros((1, cube.size)), 0
            return cube.size == 1 or (yield from _is_separable(base, cube, ctx.rng))

        base, axes, wanted = memory["base"], np.arange(cube.size), memory["wanted"]
        rises = yield from _along_axes(base, wanted[0], cube)
        gain = memory["rises"].min(axis=0) - rises
        points, rises = (
            np.vstack([memory["points"], wanted[0]]),
            np.vstack([memory["rises"], rises]),
        )
        order = points.argsort(axis=0, kind="stable")
        points, rises = memory["points"], memory["rises"] = points[order, axes], rises[order, axes]
        if gain.max() > 0:
            yield cube.genes(points[rises.argmin(axis=0), axes][None], base.genes)
        if (gain > 1e-3 * (rises[len(rises) // 2] - rises.min(axis=0))).any():
            memory["fruitful"] = len(points)
        settled = len(points) > min(memory["fruitful"] + 4, 6 * _FIRST_POINTS)
        memory["wanted"] = (
            wanted[1:] if len(wanted) > 1 else _next_points(points, rises, cube, settled)
        )
        falls = np.diff(rises, axis=0)
        hills = (np.maximum.accumulate(falls > 0, axis=0) & (falls < 0)).any()
        useful = 2 * memory["fruitful"] + 40 if hills else 2 * _FIRST_POINTS
        return bool(len(points) < min(self.points, useful, 2 / cube.steps.min() + _FIRST_POINTS))


def _is_separable(base: Population, cube: UnitCube, rng: np.random.Generator) -> Asking[bool]:
    """Whether changes to two sets of variables add up, in three tries."""
    changes = rng.random((3, cube.size)) - (point := cube.points(base.genes))
    half = rng.permuted(np.tile(np.arange(cube.size) % 2, (3, 1)), axis=1)
    moves = np.vstack([changes * half, changes * (1 - half), changes])
    tried = yield cube.genes(point + moves, base.genes)
    one, other, both = (tried.scores - base.scores).reshape(3, 3)
    return bool(np.abs(both - one - other).sum() < 1e-3 * np.minimum(abs(one), abs(other)).sum())


def _along_axes(base: Population, points: Floats, cube: UnitCube) -> Asking[Floats]:
    """How much the cost rises when each coordinate alone goes to its point."""
    rises, axes, start = np.empty(cube.size), np.arange(cube.size), cube.points(base.genes)
    for rows in blocks(cube.size, 8 * cube.size, 1 << 23):
        trials = start.repeat(len(axes[rows]), 0)
        trials[np.arange(len(trials)), axes[rows]] = points[rows]
        rises[rows] = base.scores[0, 0] - (yield cube.genes(trials, base.genes)).scores[:, 0]
    return rises


def _next_points(points: Floats, rises: Floats, cube: UnitCube, settled: bool) -> Floats:
    """For each axis, from its sorted points and their costs, where to look next."""
    axes, gaps, heights = np.arange(cube.size), np.diff(points, axis=0), rises - rises.min(axis=0)
    worthwhile = 1e-5 * np.where(heights < np.inf, heights, 0).mean(axis=0) + 1e-300
    # STEP: a parabola through both ends of a gap that dips below the best needs this curvature.
    roots = np.sqrt(np.minimum(heights, 1e300) + 10 * worthwhile)
    easiest = np.where(gaps > cube.steps, (roots[1:] + roots[:-1]) / gaps, np.inf).argmin(axis=0)
    middles = points[easiest, axes] + gaps[easiest, axes] / 2

    slopes = np.diff(heights, axis=0) / gaps
    bends = np.diff(slopes, axis=0) / (gaps[1:] + gaps[:-1])
    shifts = -(slopes[:-1] / bends + gaps[:-1]) / 2
    feet = heights[1:-1] - bends * shifts**2
    dips = (
        (slopes[:-1] < 0) & (slopes[1:] > 0) & (feet < -worthwhile) & (abs(shifts) > cube.steps / 2)
    )
    lowest = np.where(dips, feet, np.inf).argmin(axis=0)
    vertices = points[lowest + 1, axes] + shifts[lowest, axes]
    turn = len(points) % 4
    chosen: Floats = np.where(dips[lowest, axes] & (turn > 0), vertices, middles)
    if turn % 2 or not settled:
        return chosen[None]
    # Once the axes are explored, every other move refines the best point: in turn by its
    # parabola, and by a step into its wider gap.
    best = rises.argmin(axis=0).clip(1, len(points) - 2)
    left, right = gaps[best - 1, axes], gaps[best, axes]
    shift = np.where(right > left, 1, -1) * np.minimum(np.sqrt(left * right), (left + right) / 4)
    shift = shift if turn else np.fmin(np.fmax(shifts[best - 1, axes], -left / 2), right / 2)
    coarse = np.maximum(heights[best - 1, axes], heights[best + 1, axes]) > 1e-8 * worthwhile
    refines = coarse & (abs(shift) > cube.steps / 2 + cube.resolution) & (heights[best, axes] == 0)
    refined: Floats = np.where(refines, points[best, axes] + shift, middles)[None]
    return refined
