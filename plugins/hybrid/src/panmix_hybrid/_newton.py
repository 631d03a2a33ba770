"""Quasi-Newton climbing on finite differences."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats
from panmix.fields import number
from panmix_hybrid._chart import NUMBERS, Chart
from panmix_hybrid._climber import Asking, Climber, Memory
from panmix_hybrid._quadratic import bfgs, boxed_step, constrained_step

_MOST_VARIABLES = 2000
_MOST_TRIES = 12
_SPACING = 5e-10


def _values(population: Population) -> Floats:
    """For each individual, its cost and then its constraints."""
    if population.constraints is None:
        return -population.scores
    return np.hstack([-population.scores, population.constraints])


@frozen
class QuasiNewton(Climber):
    """Climbs by BFGS on finite differences, and by SQP under constraints (Han, 1976; Powell, 1978).

    On a smooth hill nothing is faster. A gradient is one batch. Three trials first tell a noisy or
    flat objective, which is then left alone. Integers and categories stay as they are.
    `reach` is the first model's step, as a share of the bounds' width. A small one keeps to the
    nearest hill. A large one suits narrow valleys: BFGS shrinks a model faster than it widens one.
    Time and memory for a move are quadratic in the variables, of which there may be 2,000.

    >>> from panmix import minimize
    >>> from panmix_hybrid import Polish, Sample
    >>> from panmix_real import Real
    >>> climb = Polish(Sample(5), QuasiNewton())
    >>> minimize(lambda x: (x - 1) @ (x - 1), Real([(0, 3)] * 2), climb, evaluations=30).x.round(4)
    array([1., 1.])
    """

    needs: ClassVar = NUMBERS
    reach: float = field(default=1.0, validator=number(1e-12, 1e6))

    def check(self, ctx: Context) -> None:
        if (size := Chart(ctx.genome, integers=False).size) > _MOST_VARIABLES:
            raise ValueError(
                f"QuasiNewton takes up to {_MOST_VARIABLES:,} variables, got {size:,}: "
                "use PatternSearch"
            )

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        chart = Chart.of(ctx, integers=False)
        if "here" not in memory:
            memory |= {"here": memory["best"], "setbacks": int(chart.grain.any())}
            if not chart.size or not (yield from _is_smooth(memory["here"], chart, ctx.rng)):
                return False
        here = memory["here"]
        place = chart.places(here.genes)[0]
        slopes = yield from _slopes(memory, place, chart)
        if "inverse" not in memory:
            # Under constraints, a step that ran into every bound would be dear to plan.
            reach = self.reach if here.constraints is None else min(self.reach, 1)
            memory["inverse"] = np.eye(chart.size) * (reach / (math.hypot(*slopes[:, 0]) or 1))
        try:
            step = _plan(memory, place, slopes, chart)
        except np.linalg.LinAlgError:
            step = np.zeros(chart.size)
        there = yield from _line_search(memory, place, step, slopes, chart)
        if there is None:
            # Central differences follow the first setback, and a fresh model the second.
            memory["setbacks"] += 1
            memory.pop("last", None)
            if memory["setbacks"] > 1 and memory.pop("inverse", None) is None:
                return False
            return bool(memory["setbacks"] < 3)
        memory |= {"here": there, "last": (place, slopes)}
        return True


def _spacing(chart: Chart, factor: Floats | float) -> Floats:
    least = np.maximum(factor * _SPACING, np.minimum(1000 * chart.blur, 0.1))
    return np.where(chart.grain > 0, np.ceil(least / chart.grain) * chart.grain, least)


def _is_smooth(here: Population, chart: Chart, rng: np.random.Generator) -> Asking[bool]:
    """Whether four close points on a line differ, and lie on a parabola as noise would not."""
    place = chart.places(here.genes)[0]
    stride = _spacing(chart, 100) * rng.integers(1, 3, chart.size) * np.where(place < 0.5, 1, -1)
    line = yield chart.genes(place + np.arange(1, 4)[:, None] * stride, here.genes)
    values = _values(here + line)
    spread, roughness = np.ptp(values, axis=0), np.abs(np.diff(values, 3, axis=0)[0])
    return bool(spread.any() and (roughness <= 0.05 * spread + 1e-14 * np.abs(values[0])).all())


def _slopes(memory: Memory, place: Floats, chart: Chart) -> Asking[Floats]:
    """The derivatives (coordinates, values). One that a failure hides counts as 0."""
    here, factors = memory["here"], memory.get("factors", 1.0)
    spacing = _spacing(chart, factors)
    ahead = np.where(place + spacing <= 1, spacing, -spacing)
    if memory["setbacks"]:
        behind = (place - ahead).clip(0, 1) - place
        probes = place + np.vstack([np.diag(ahead), np.diag(behind)])
        front, back = np.split(_values((yield chart.genes(probes, here.genes))), 2)
        slopes = (front - back) / (ahead - behind)[:, None]
        # The next spacing is that at which the curvature just stands out from the rounding.
        cost = -here.scores.item()
        ratios = np.sqrt(3e-15 * abs(cost) / np.abs(front[:, 0] + back[:, 0] - 2 * cost))
        memory["factors"] = (factors * np.fmax(np.fmin(ratios, 10), 0.1)).clip(0.02, 2000)
    else:
        front = _values((yield chart.genes(place + np.diag(ahead), here.genes)))
        slopes = (front - _values(here)) / ahead[:, None]
    return np.where(np.isfinite(slopes), slopes, 0.0)


def _plan(memory: Memory, place: Floats, slopes: Floats, chart: Chart) -> Floats:
    """Bring the model up to date, and give the step to its least."""
    gradient, normals = slopes[:, 0], slopes[:, 1:].T
    if "last" in memory:
        before, change = memory["last"][0], slopes - memory["last"][1]
        change = change[:, 0] + change[:, 1:] @ memory.get("multipliers", np.zeros(len(normals)))
        memory["inverse"] = bfgs(memory["inverse"], place - before, change)
    if not len(normals):
        return boxed_step(memory["inverse"], gradient, place)

    # Aim a little inside the boundary, so that rounding leaves the point feasible.
    values = memory["here"].constraints[0]
    margin = memory["margin"] = np.abs(normals) @ np.maximum(chart.grain / 2, 1e-11)
    walls = np.vstack([normals, np.eye(chart.size), -np.eye(chart.size)])
    # If the linearised constraints cannot all hold, ask for less of a cure.
    for room in (-values - margin, *(-np.minimum(values, k * values) for k in (1, 0.3, 0.03))):
        rooms = np.concatenate([room, 1 - place, place])
        if found := constrained_step(memory["inverse"], gradient, walls, rooms):
            multipliers = memory["multipliers"] = found[1][: len(normals)]
            memory["prices"] = np.maximum(
                2 * multipliers, multipliers + memory.get("prices", 0) / 2
            )
            return found[0]
    return np.zeros(chart.size)


def _line_search(
    memory: Memory, place: Floats, step: Floats, slopes: Floats, chart: Chart
) -> Asking[Population | None]:
    """The best point found along the step, if it gains more than rounding could."""
    here, prices = memory["here"], memory.get("prices")

    def merit(values: Floats) -> float:
        if prices is None or len(values) == 1:
            return values.item(0)
        return float(values[0] + prices @ np.maximum(values[1:] + memory["margin"], 0))

    values, reach = _values(here)[0], float(np.abs(step).max())
    lowest = start = merit(values)
    slope = float(step @ slopes[:, 0]) if prices is None else merit(values + step @ slopes) - start
    if not (-math.inf < slope < 0 < reach < math.inf):
        return None
    length, found = min(1, 0.5 / reach), None
    for _ in range(_MOST_TRIES):
        if length * reach < 1e-16:
            break
        trial = yield chart.genes((place + length * step)[None], here.genes)
        value = merit(_values(trial)[0])
        if value < lowest:
            lowest, found = value, trial
        elif found is not None:
            break
        # The least of the parabola through the start, its slope and this trial.
        bend = value - start - slope * length
        factor = 4.0 if bend <= 0 else -slope * length / bend / 2 if bend < math.inf else 0.0
        if found is None:
            length *= min(max(factor, 0.05), 0.5)
        elif 0.75 < factor < 1.4 or prices is not None or length * reach > 1:
            break
        else:
            length *= min(factor, 4)
    return found if start - lowest > 1e-15 * abs(start) else None
