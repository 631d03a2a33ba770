"""The quadratic programme behind a quasi-Newton step, in the unit cube."""

from __future__ import annotations

import time

import numpy as np

from panmix.arrays import Floats

_MOST_FOR_NNLS = 150  # Variables. It frees one bound at a time, and cannot be interrupted.
_MOST_PIVOTS = 30


def bfgs(inverse: Floats, step: Floats, change: Floats, damped: bool = False) -> Floats:
    """Update an inverse Hessian so that it maps the gradient's `change` to the `step`.

    Where the curvature is not positive it stays, unless it is `damped` as by Powell (1978).

    >>> bfgs(np.eye(2), np.array([1.0, 0.0]), np.array([4.0, 0.0])).diagonal().tolist()
    [0.25, 1.0]
    """
    if damped:
        expected = np.linalg.solve(inverse, step)
        if (found := step @ change) < 0.2 * (modelled := step @ expected):
            change = expected + (change - expected) * 0.8 * modelled / (modelled - found)
    curvature, mapped = step @ change, inverse @ change
    if not curvature > 1e-12 * (bend := change @ mapped):
        return inverse
    half = step[:, None] * (((1 + bend / curvature) / 2 * step - mapped) / curvature)
    updated: Floats = inverse + half + half.T
    return updated


def boxed_step(inverse: Floats, gradient: Floats, point: Floats) -> Floats:
    """The step to the model's least, holding the coordinates that would leave by their bound.

    >>> boxed_step(np.eye(2), np.array([1.0, 0.25]), np.array([0.0, 0.5])).tolist()
    [0.0, -0.25]
    """
    step = free = -(inverse @ gradient)
    outwards = (point >= 1).astype(float) - (point <= 0)
    held, leaving = outwards * gradient < 0, outwards != 0
    while leaving.any():
        if held.any():
            step = free - inverse[:, held] @ np.linalg.solve(inverse[held][:, held], free[held])
            step[held] = 0
        leaving = outwards * step > 0
        held |= leaving
    return step


def constrained_step(
    inverse: Floats, gradient: Floats, normals: Floats, room: Floats, point: Floats, deadline: float
) -> tuple[Floats, Floats] | None:
    """The model's least in the cube where `normals @ step <= room`, and the multipliers of these.

    It is None if there is no such step, or none was found before the deadline.

    >>> one = np.ones(1)
    >>> step, multipliers = constrained_step(np.eye(1), -one, np.eye(1), one / 4, 0 * one, np.inf)
    >>> step.round(9).tolist(), multipliers.round(9).tolist()
    ([0.25], [0.75])
    """
    root, free = np.linalg.cholesky(inverse), -(inverse @ gradient)
    rows = np.vstack([normals @ root, root, -root])
    excess = np.concatenate([normals @ free - room, point + free - 1, -point - free])
    lengths = np.linalg.norm(rows, axis=1) + 1e-300
    distances = (excess / lengths).clip(-1e100, 1e100)
    if (scale := distances.max()) <= 0:
        return free, np.zeros(len(room))
    # Whitened, this asks for the shortest vector that is at least some distance along each row.
    rows, distances = rows / lengths[:, None], np.maximum(distances / scale, -1e6)
    small = len(point) <= _MOST_FOR_NNLS
    weights = _by_nnls(rows, distances) if small else _by_pivoting(rows, distances, deadline)
    if weights is None:
        return None
    return free - root @ (scale * weights @ rows), (scale * weights / lengths)[: len(room)]


def _by_nnls(rows: Floats, distances: Floats) -> Floats | None:
    """Each row's weight in that vector, by non-negative least squares (Lawson and Hanson, 1974)."""
    from scipy.optimize import nnls

    system = np.vstack([-rows.T, distances])
    try:
        weights, residual = nnls(system, np.eye(len(system))[-1], maxiter=30 * len(rows))
    except (RuntimeError, ValueError):  # It did not converge, or the model has overflowed.
        return None
    return weights / residual**2 if residual > 1e-7 else None


def _by_pivoting(rows: Floats, distances: Floats, deadline: float) -> Floats | None:
    """The same by a primal-dual active set, which changes many rows at once. It may cycle."""
    active = distances > 0
    for _ in range(_MOST_PIVOTS):
        if time.perf_counter() > deadline:
            break
        held, weights = rows[active], np.zeros(len(rows))
        gram = held @ held.T + 1e-13 * np.eye(len(held))
        weights[active] = np.linalg.solve(gram, distances[active])
        wanted = np.where(active, weights > 0, rows @ (weights @ rows) < distances - 1e-11)
        if (wanted == active).all():
            return weights if weights.max() < 1e9 else None
        active = wanted
    return None
