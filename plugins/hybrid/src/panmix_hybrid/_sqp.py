"""One step of sequential quadratic programming, in the unit cube."""

from __future__ import annotations

import math

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Floats
from panmix.cube import UnitCube
from panmix_hybrid._climber import Memory
from panmix_hybrid._differences import values_of
from panmix_hybrid._jumps import locate_jump
from panmix_hybrid._quadratic import bfgs, constrained_step

_MOST_TRIES = 10
_CURES = (1, 0.3, 0.03)  # Shares of the violation to cure, if a step cannot cure it all.
_SUDDEN = 0.01  # A rise is a jump if a shorter move shows less than this share of its curvature.


def constrained_move(
    memory: Memory, point: Floats, slopes: Floats, cube: UnitCube, deadline: float
) -> Asking[Population | None]:
    """The next point, which is lower in cost plus penalties by more than rounding, or None."""
    here, normals = memory["here"], slopes[:, 1:].T
    values = values_of(here)[0]
    _update(memory, point, slopes)
    margin = _margin(slopes, cube)
    if (planned := _plan(memory, point, slopes, values[1:], margin, deadline)) is None:
        return None
    step, memory["multipliers"] = planned
    least = np.abs(memory["multipliers"])
    penalties = memory["penalties"] = np.maximum(2 * least, least + memory.get("penalties", 0) / 2)

    def merit(values: Floats) -> float:
        if len(values) == 1:  # The evaluation failed.
            return math.inf
        return float(values[0] + penalties @ np.maximum(values[1:] + margin, 0))

    start, reach = merit(values), float(np.abs(step).max())
    slope = merit(values + step @ slopes) - start
    if not (-math.inf < slope < 0 < reach < math.inf):
        return None
    length, curve = min(1, 0.5 / reach), np.zeros(len(step))
    refused, rise = step, 0.0  # The last move that failed, and the cost's unforeseen rise there.
    for tries in range(_MOST_TRIES):
        move = length * step + length**2 * curve
        trial = yield cube.genes((point + move)[None], here.genes)
        found = values_of(trial)[0]
        unforeseen = found[0] - values[0] - move @ slopes[:, 0]
        if (gain := start - merit(found)) > -1e-4 * length * slope:
            # Curvature would have shown in the shorter move too. A jump bounds the later steps.
            sudden = abs(unforeseen) * (refused @ refused) < _SUDDEN * rise * (move @ move)
            if sudden and rise > gain:
                wall = yield from locate_jump(trial, refused - move, rise, cube)
                memory["walls"] = np.vstack([memory["walls"], wall])
            return trial if gain > 1e-15 * abs(start) else None
        refused, rise = move, unforeseen
        if not tries and math.isfinite(gain):
            # A second-order correction bends the step along the constraints, as they turned out.
            linear = values[1:] + normals @ move
            surprise = found[1:] - linear
            mirrored = (linear < 0) & (found[1:] > 0) & (abs(surprise + 2 * linear) < -0.2 * linear)
            memory["absolute"] |= mirrored
            bent = _plan(memory, point, slopes, values[1:] + surprise / length**2, margin, deadline)
            if bent is not None and 1e-3 * reach < np.abs(bent[0] - step).max() < reach:
                curve = bent[0] - step
                continue
        bend = -gain - slope * length
        length *= min(max(-slope * length / bend / 2 if bend < math.inf else 0.0, 0.1), 0.5)
        if length * reach < 1e-16:
            break
    return None


def restored(memory: Memory, slopes: Floats, cube: UnitCube, deadline: float) -> Asking[Population]:
    """A point near the current one that violates less, found without regard to the cost."""
    here, level = memory["here"], slopes * (np.arange(slopes.shape[1]) > 0)
    plain = memory | {"inverse": np.eye(cube.size)}
    for _ in range(_MOST_TRIES):
        if not here.violation.item():
            break
        point = cube.points(here.genes)[0]
        planned = _plan(
            plain, point, level, here.constraints[0], 2 * _margin(slopes, cube), deadline
        )
        if planned is None:
            break
        trial = yield cube.genes((point + planned[0])[None], here.genes)
        if not trial.violation.item() < here.violation.item() / 2:
            break
        here = trial
    restored: Population = here
    return restored


def _margin(slopes: Floats, cube: UnitCube) -> Floats:
    """How far inside each constraint to aim, so that rounding leaves a point feasible."""
    margin: Floats = np.maximum(cube.steps / 2, 1e-11) @ np.abs(slopes[:, 1:])
    return margin


def _update(memory: Memory, point: Floats, slopes: Floats) -> None:
    """Learn the curvature of the Lagrangian, and which constraints are of the form |h| <= t.

    The normal of such a one flips as the climb crosses h = 0.
    """
    values = memory["here"].constraints[0]
    memory["lowest"] = np.minimum(memory.get("lowest", 0.0), values)
    absolute = memory.setdefault("absolute", np.zeros(len(values), bool))
    if "last" not in memory:
        return
    before, old = memory["last"]
    overlap = (old * slopes).sum(axis=0) / np.sqrt((old**2).sum(axis=0) * (slopes**2).sum(axis=0))
    absolute |= overlap[1:] < -0.9
    flipped = np.r_[False, absolute & (overlap[1:] < 0)]
    change = np.where(flipped, -slopes, slopes) - old
    change = change[:, 0] + change[:, 1:] @ memory["multipliers"]
    memory["inverse"] = bfgs(memory["inverse"], point - before, change, damped=True)


def _plan(
    memory: Memory, point: Floats, slopes: Floats, values: Floats, margin: Floats, deadline: float
) -> tuple[Floats, Floats] | None:
    """The step to the model's least within the linearised constraints, and their multipliers."""
    absolute, normals = memory["absolute"], slopes[:, 1:].T
    # |h| - t is never below -t, so it gets a floor near the lowest that it has been.
    floors = (2 * memory["lowest"] - 3 * margin - values)[absolute]
    walls = memory.setdefault("walls", np.zeros((0, len(point) + 1)))
    rows = np.vstack([normals, walls[:, :-1], -normals[absolute]])
    for room in (-values - margin, *(-np.minimum(values, cure * values) for cure in _CURES)):
        limits = np.concatenate([room, walls[:, -1] - walls[:, :-1] @ point, -floors])
        if found := constrained_step(
            memory["inverse"], slopes[:, 0], rows, limits, point, deadline
        ):
            multipliers = found[1][: len(values)].copy()
            multipliers[absolute] -= found[1][len(values) + len(walls) :]
            return found[0], multipliers
    return None
