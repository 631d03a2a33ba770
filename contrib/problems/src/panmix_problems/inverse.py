"""Inverting a matrix by search (Epstein's course): a test of a GA, and no way to invert one."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from panmix import Batch
from panmix.arrays import Floats
from panmix_problems import Problem
from panmix_real import Real

MATRIX = ((4, 1, 2), (1, -3, 1), (2, 1, 5))
MOST_ROWS = 30


def matrix_inversion(matrix: ArrayLike = MATRIX, reach: float = 10.0) -> Problem:
    """The inverse of a matrix A, as the B whose AB is nearest to the identity.

    The value is the Frobenius norm r of AB - I. Below 1 it proves that the inverse exists,
    with no entry further than ‖B‖ r / (1 - r) from B's.

    Args:
        matrix: A, square and of up to 30 rows.
        reach: The bound on the entries of B, which lie within ±`reach`.
    """
    try:
        a = np.array(matrix, float)
    except (TypeError, ValueError):
        a = np.empty(0)
    if a.ndim != 2 or not 1 <= len(a) == a.shape[1] <= MOST_ROWS or not np.isfinite(a).all():
        raise ValueError(
            f"matrix must be a square table of up to {MOST_ROWS} rows of finite numbers, "
            f"got {matrix!r:.200}"
        )
    if not isinstance(reach, int | float) or not 0 < reach < np.inf:
        raise ValueError(f"reach must be a finite number above 0, got {reach!r}")

    def residual(x: Floats) -> Floats:
        norms: Floats = np.linalg.norm(a @ x.reshape(-1, *a.shape) - np.eye(len(a)), axis=(1, 2))
        return norms

    def details(x: Floats) -> dict[str, Any]:
        if (r := residual(x).item()) > 0.9:  # Rounding takes a singular one just below 1.
            return {"inverse": "not found: the matrix is singular, or needs more reach or budget"}
        return {"inverse": x.reshape(a.shape), "error_at_most": np.linalg.norm(x) * r / (1 - r)}

    genome = Real([(-reach, reach)] * a.size)
    return Problem(objective=Batch(residual), genome=genome, details=details)
