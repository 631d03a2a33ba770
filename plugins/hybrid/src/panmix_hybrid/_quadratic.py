"""The quadratic model behind a quasi-Newton step, in the unit cube."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats


def bfgs(inverse: Floats, step: Floats, change: Floats) -> Floats:
    """Update an inverse Hessian so that it maps the gradient's `change` to the `step`.

    >>> bfgs(np.eye(2), np.array([1.0, 0.0]), np.array([4.0, 0.0])).diagonal().tolist()
    [0.25, 1.0]
    """
    curvature, mapped = step @ change, inverse @ change
    if not curvature > 1e-12 * (bend := change @ mapped):
        return inverse
    half = step[:, None] * (((1 + bend / curvature) / 2 * step - mapped) / curvature)
    updated: Floats = inverse + half + half.T
    return updated


def boxed_step(inverse: Floats, gradient: Floats, place: Floats) -> Floats:
    """The step to the model's least, holding the coordinates that would leave by their bound.

    >>> boxed_step(np.eye(2), np.array([1.0, 0.25]), np.array([0.0, 0.5])).tolist()
    [0.0, -0.25]
    """
    step = free = -(inverse @ gradient)
    outwards = (place >= 1).astype(float) - (place <= 0)
    held, leaving = outwards * gradient < 0, outwards != 0
    while leaving.any():
        if held.any():
            step = free - inverse[:, held] @ np.linalg.solve(inverse[held][:, held], free[held])
            step[held] = 0
        leaving = outwards * step > 0
        held |= leaving
    return step


def constrained_step(
    inverse: Floats, gradient: Floats, normals: Floats, room: Floats
) -> tuple[Floats, Floats] | None:
    """The model's least where `normals @ step <= room`, with multipliers; None if there is none.

    Whitened, this is a least-distance problem, which is a non-negative least squares (Lawson and
    Hanson, 1974).

    >>> step, multipliers = constrained_step(np.eye(1), -np.ones(1), np.eye(1), np.array([0.25]))
    >>> step.round(9).tolist(), multipliers.round(9).tolist()
    ([0.25], [0.75])
    """
    from scipy.optimize import nnls

    root, free = np.linalg.cholesky(inverse), -(inverse @ gradient)
    rows, excess = normals @ root, normals @ free - room
    lengths = np.linalg.norm(rows, axis=1) + 1e-300
    distances = (excess / lengths).clip(-1e100, 1e100)
    if (scale := distances.max()) <= 0:
        return free, np.zeros(len(room))
    system = np.vstack([-rows.T / lengths, np.maximum(distances / scale, -1e6)])
    try:
        weights, residual = nnls(system, np.eye(len(system))[-1], maxiter=30 * len(room))
    except (RuntimeError, ValueError):  # It did not converge, or the model has overflowed.
        return None
    if residual < 1e-7:
        return None
    multipliers = weights * scale / residual**2 / lengths
    return free - inverse @ (multipliers @ normals), multipliers
