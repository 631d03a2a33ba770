"""Global search along each axis, for objectives that are sums over their variables."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats
from panmix.draws import blocks
from panmix.fields import whole
from panmix_hybrid._chart import NUMBERS, Chart
from panmix_hybrid._climber import Asking, Climber, Memory

_FIRST_POINTS = 8


@frozen
class AxisScan(Climber):
    """Searches the whole length of each axis, if the variables act apart (Baudiš and Pošík, 2015).

    Nine trials tell whether the objective is a sum of one term for each variable. If it is not,
    or has constraints, the climb ends there. Else each axis gets up to `points` trials, in turn at
    the foot of the most promising parabola and in the gap that most easily hides a better value.
    It stops short of full precision, so follow it with `QuasiNewton`. A move has a trial for each
    variable, so its time is quadratic in them.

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
        chart = Chart.of(ctx)
        if "base" not in memory:
            base = memory["base"] = memory["best"]
            if base.constraints is not None or not chart.size:
                return False
            strata = np.arange(_FIRST_POINTS)[:, None] + ctx.rng.random((_FIRST_POINTS, chart.size))
            strata[0], strata[-1] = 0, _FIRST_POINTS
            memory["wanted"], memory["places"] = strata / _FIRST_POINTS, chart.places(base.genes)
            memory["rises"], memory["fruitful"] = np.zeros((1, chart.size)), 0
            return chart.size == 1 or (yield from _is_separable(base, chart, ctx.rng))

        base, axes, wanted = memory["base"], np.arange(chart.size), memory["wanted"]
        rises = yield from _along_axes(base, wanted[0], chart)
        gain = memory["rises"].min(axis=0) - rises
        places, rises = (
            np.vstack([memory["places"], wanted[0]]),
            np.vstack([memory["rises"], rises]),
        )
        order = places.argsort(axis=0, kind="stable")
        places, rises = memory["places"], memory["rises"] = places[order, axes], rises[order, axes]
        if gain.max() > 0:
            yield chart.genes(places[rises.argmin(axis=0), axes][None], base.genes)
        if (gain > 1e-3 * (rises[len(rises) // 2] - rises.min(axis=0))).any():
            memory["fruitful"] = len(places)
        memory["wanted"] = wanted[1:] if len(wanted) > 1 else _next_places(places, rises, chart)
        falls = np.diff(rises, axis=0)
        hills = (np.maximum.accumulate(falls > 0, axis=0) & (falls < 0)).any()
        useful = 2 * memory["fruitful"] + 40 if hills else 2 * _FIRST_POINTS
        return bool(len(places) < min(self.points, useful, 2 / chart.grain.min() + _FIRST_POINTS))


def _is_separable(base: Population, chart: Chart, rng: np.random.Generator) -> Asking[bool]:
    """Whether changes to two sets of variables add up, in three tries."""
    changes = rng.random((3, chart.size)) - (place := chart.places(base.genes))
    half = rng.permuted(np.tile(np.arange(chart.size) % 2, (3, 1)), axis=1)
    moves = np.vstack([changes * half, changes * (1 - half), changes])
    tried = yield chart.genes(place + moves, base.genes)
    one, other, both = (tried.scores - base.scores).reshape(3, 3)
    return bool(np.abs(both - one - other).sum() < 1e-3 * np.minimum(abs(one), abs(other)).sum())


def _along_axes(base: Population, places: Floats, chart: Chart) -> Asking[Floats]:
    """How much the cost rises when each coordinate alone goes to its place."""
    rises, axes, start = np.empty(chart.size), np.arange(chart.size), chart.places(base.genes)
    for rows in blocks(chart.size, 8 * chart.size, 1 << 23):
        trials = start.repeat(len(axes[rows]), 0)
        trials[np.arange(len(trials)), axes[rows]] = places[rows]
        rises[rows] = base.scores[0, 0] - (yield chart.genes(trials, base.genes)).scores[:, 0]
    return rises


def _next_places(places: Floats, rises: Floats, chart: Chart) -> Floats:
    """For each axis, from its sorted places and their costs, where to look next."""
    axes, gaps, heights = np.arange(chart.size), np.diff(places, axis=0), rises - rises.min(axis=0)
    worthwhile = 1e-5 * np.where(heights < np.inf, heights, 0).mean(axis=0) + 1e-300
    # STEP: a parabola through both ends of a gap that dips below the best needs this curvature.
    roots = np.sqrt(np.minimum(heights, 1e300) + 10 * worthwhile)
    easiest = np.where(gaps > chart.grain, (roots[1:] + roots[:-1]) / gaps, np.inf).argmin(axis=0)
    middles = places[easiest, axes] + gaps[easiest, axes] / 2

    slopes = np.diff(heights, axis=0) / gaps
    bends = np.diff(slopes, axis=0) / (gaps[1:] + gaps[:-1])
    shifts = -(slopes[:-1] / bends + gaps[:-1]) / 2
    feet = heights[1:-1] - bends * shifts**2
    dips = (
        (slopes[:-1] < 0)
        & (slopes[1:] > 0)
        & (feet < -worthwhile)
        & (abs(shifts) > chart.grain / 2)
    )
    lowest = np.where(dips, feet, np.inf).argmin(axis=0)
    vertices = places[lowest + 1, axes] + shifts[lowest, axes]
    chosen: Floats = np.where(dips[lowest, axes] & (len(places) % 4 > 0), vertices, middles)
    return chosen[None]
