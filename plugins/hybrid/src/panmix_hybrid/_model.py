"""A local quadratic model of the cost and the constraints, by weighted ridge regression."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from panmix.arrays import Floats, Indices

_INTERCEPT = 10.0  # So large a constant feature that the ridge hardly shrinks its coefficient.


class Quadratic(NamedTuple):
    """For each of some values, constant + slope @ z + z @ curvature @ z, along axis 0."""

    constant: Floats
    slope: Floats
    curvature: Floats

    def at(self, z: Floats) -> Floats:
        """The values (values, points) at a row of points."""
        terms = (z @ self.curvature + self.slope[:, None]) * z
        values: Floats = np.add.reduce(terms, 2) + self.constant[:, None]
        return values

    def moved(self, origin: Floats, basis: Floats) -> Quadratic:
        """The same model of u, where z = origin + basis @ u."""
        bent = self.curvature @ origin
        constant = self.constant + (self.slope + bent) @ origin
        return Quadratic(
            constant, (self.slope + 2 * bent) @ basis, basis.T @ self.curvature @ basis
        )


def terms(n: int) -> int:
    """The number of coefficients of a quadratic in n variables."""
    return (n + 1) * (n + 2) // 2


@lru_cache(maxsize=8)
def _pairs(n: int) -> tuple[Indices, Indices, Floats]:
    first, second = np.triu_indices(n)
    return first, second, np.where(first == second, 1, math.sqrt(2))[:, None]


def fit(z: Floats, y: Floats, weights: Floats, ridge: float) -> tuple[Quadratic, Floats]:
    """Fit values (points, values) at points z, and give also the weighted residuals.

    The features are 1, z, |z|² and all products. With |z|² among them, the ridge draws a model
    that has too few points towards a round bowl, and not towards a plane.

    >>> z = np.random.default_rng(1).normal(size=(20, 2))
    >>> model, _ = fit(z, (z[:, 0] * z[:, 1] + 3)[:, None], np.ones(20), 1e-9)
    >>> model.at(np.array([[2.0, 4.0]])).round(4)
    array([[11.]])
    """
    (count, n), squares, y = z.shape, np.einsum("ij,ij->i", z, z), y * weights[:, None]
    plain = np.vstack([np.full(count, _INTERCEPT), squares, z.T]) * weights
    if count <= terms(n):  # The dual form has the smaller system.
        halves = z * np.sqrt(weights)[:, None]
        gram = halves @ halves.T
        gram *= gram  # The products of two points' products add up to the square of their dot.
        gram += plain.T @ plain
        gram.flat[:: count + 1] += ridge
        dual = np.linalg.solve(gram, y)
        pull = (dual * weights[:, None]).T
        curvature = (z.T * pull[:, None]) @ z + (pull @ squares)[:, None, None] * np.eye(n)
        return Quadratic(_INTERCEPT**2 * pull.sum(axis=1), pull @ z, curvature), ridge * dual
    first, second, scales = _pairs(n)
    features = plain[np.concatenate([np.arange(n + 2), first + 2])]
    features[n + 2 :] *= z.T.copy()[second]
    features[n + 2 :] *= scales
    gram = features @ features.T
    gram.flat[:: len(gram) + 1] += ridge
    fitted = np.asarray(np.linalg.solve(gram, features @ y), np.float64)
    curvature = np.empty((y.shape[1], n, n))
    curvature[:, first, second] = curvature[:, second, first] = (fitted[n + 2 :] / scales).T
    curvature += fitted[1][:, None, None] * np.eye(n)
    model = Quadratic(_INTERCEPT * fitted[0], fitted[2 : n + 2].T, curvature)
    return model, y - features.T @ fitted
