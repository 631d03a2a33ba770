"""Moving points of the unit cube onto linear equalities."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats
from panmix.cube import UnitCube

_MOST_BOUND_ROUNDS = 20
_MOST_UNIT_STEPS = 100


def project(
    points: Floats, excess: Floats, slopes: Floats, cube: UnitCube, rng: np.random.Generator
) -> Floats:
    """Nearby points at which some linear functions are lower by `excess`, as far as can be.

    The `slopes` are (points, functions, coordinates). Integers stay whole, and categories as
    they are.
    """
    lengths = np.linalg.norm(slopes, axis=2)
    lengths[lengths == 0] = 1
    slopes, excess = slopes / lengths[..., None], excess / lengths
    ordered, steps = ~cube.box.unordered[cube.axes], cube.steps

    def left(moved: Floats) -> Floats:
        rest: Floats = excess + change(slopes, moved - points)
        return rest

    # A variable near its bound moves little, so that one which has reached it can stay there.
    mobility = (np.minimum(points, 1 - points).clip(1e-6, 0.1) + steps.clip(0, 0.1)) * ordered
    moved = _least_move(points, excess, slopes, mobility)
    if (whole := (steps > 0) & ordered).any():
        counts = (moved - points)[:, whole] / steps[whole]
        moved[:, whole] = (
            points[:, whole] + np.floor(counts + rng.random(counts.shape)) * steps[whole]
        )
        moved = _least_move(moved, left(moved), slopes, mobility * ~whole)
        moved = _unit_steps(moved, left(moved), slopes, steps * whole, rng)
        moved = _least_move(moved, left(moved), slopes, mobility * ~whole)
    return moved


def change(slopes: Floats, moves: Floats) -> Floats:
    """How much each point's move changes its linear functions."""
    changes: Floats = np.einsum("pfc,pc->pf", slopes, moves)
    return changes


def _least_move(points: Floats, excess: Floats, slopes: Floats, mobility: Floats) -> Floats:
    """The least weighted move. A variable that meets its bound is held, and the others go on."""
    ridge = 1e-14 * np.eye(excess.shape[1])
    for _ in range(_MOST_BOUND_ROUNDS):
        weighted = slopes * mobility[:, None]
        multipliers = np.linalg.solve(weighted @ slopes.swapaxes(1, 2) + ridge, excess[..., None])
        wanted = points - (multipliers * weighted).sum(axis=1)
        moved: Floats = wanted.clip(0, 1)
        if (free := moved == wanted).all():
            break
        points, excess, mobility = moved, excess + change(slopes, moved - points), mobility * free
    return moved


def _unit_steps(
    points: Floats, excess: Floats, slopes: Floats, steps: Floats, rng: np.random.Generator
) -> Floats:
    """Step one integer at a time, while that lowers the squared excess. Chance settles ties."""
    points, rows = points.copy(), np.arange(len(points))
    costs = np.square(slopes * steps).sum(axis=1)
    for _ in range(_MOST_UNIT_STEPS):
        pulls = np.einsum("pf,pfc->pc", excess, slopes)
        moves = -np.sign(pulls) * steps
        gains = 2 * np.abs(pulls) * steps - costs * (1 + 1e-3 * rng.random(points.shape))
        gains[np.abs(points + moves - 0.5) > 0.5 + steps / 2] = 0
        best = gains.argmax(axis=1)
        if not (taken := moves[rows, best] * (gains[rows, best] > 0)).any():
            break
        points[rows, best] += taken
        excess = excess + slopes[rows, :, best] * taken[:, None]
    return points
