"""Gaussian-process regression on numbers and labels."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats, Mask

_LENGTH, _LABEL_LENGTH, _NOISE = 0.35, 1.5, 0.01  # The medians of their log-normal priors.
_LENGTH_SPREAD, _NOISE_SPREAD = 1.0, 2.0
_ITERATIONS = 15


class GaussianProcess:
    """Kriging with a Matérn 3/2 kernel, which all outputs share.

    Args:
        points: (n, d). Numbers are from 0 to 1, and labels are only equal or not.
        values: (n, outputs), which should have a mean near 0.
        labels: Which coordinates are labels.
        parameters: The logarithms of the d length scales, and of the noise's share of the variance.
    """

    def __init__(self, points: Floats, values: Floats, labels: Mask, parameters: Floats) -> None:
        from scipy.linalg import cholesky
        from scipy.linalg.lapack import dtrtri

        self.points, self.labels = points, labels
        self.weights, self.noise = np.exp(-2 * parameters[:-1]), np.exp(parameters[-1])
        self.distances = self._distances(points, points)
        covariance = _matern(self.distances) + self.noise * np.eye(len(points))
        self.whitener: Floats = dtrtri(cholesky(covariance, lower=True), lower=True)[0]
        self.whitened = self.whitener @ values
        self.variances = (self.whitened**2).mean(axis=0) + 1e-12

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The means (m, outputs), and factors (n, m) whose products lower the prior correlation."""
        factors = self.whitener @ self.correlation(self.points, points)
        return factors.T @ self.whitened, factors

    def correlation(self, a: Floats, b: Floats) -> Floats:
        """The prior correlation of each point with each other."""
        return _matern(self._distances(a, b))

    def _distances(self, a: Floats, b: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        scales = np.sqrt(self.weights) * ~self.labels
        squares: Floats = cdist(a * scales, b * scales, "sqeuclidean")
        for axis in np.flatnonzero(self.labels):
            squares += self.weights[axis] * (a[:, axis, None] != b[:, axis])
        return np.sqrt(3 * squares)

    def cost(self) -> tuple[float, Floats]:
        """The negative log likelihood of an output on average, and its gradient by parameter."""
        count, outputs = self.whitened.shape
        value = count * np.log(self.variances).mean() / 2 - np.log(self.whitener.diagonal()).sum()
        dual = self.whitener.T @ (self.whitened / np.sqrt(self.variances * outputs))
        by_covariance = (self.whitener.T @ self.whitener - dual @ dual.T) / 2
        by_square = 3 * by_covariance * np.exp(-self.distances)
        sums = [
            (by_square * (x[:, None] != x if label else (x[:, None] - x) ** 2)).sum()
            for x, label in zip(self.points.T, self.labels, strict=True)
        ]
        return value, np.append(self.weights * sums, self.noise * by_covariance.trace())


def _matern(distances: Floats) -> Floats:
    return (1 + distances) * np.exp(-distances)


def fit_parameters(points: Floats, values: Floats, labels: Mask, start: Floats | None) -> Floats:
    """The most probable parameters of a `GaussianProcess`, by a short climb from `start`."""
    from scipy.optimize import minimize

    prior = np.log(np.append(np.where(labels, _LABEL_LENGTH, _LENGTH), _NOISE))
    spread = np.append(np.full(len(labels), _LENGTH_SPREAD), _NOISE_SPREAD)

    def cost(parameters: Floats) -> tuple[float, Floats]:
        value, gradient = GaussianProcess(points, values, labels, parameters).cost()
        z = (parameters - prior) / spread
        return value + z @ z / 2, gradient + z / spread

    bounds = list(zip(prior - 4 * spread, prior + 3 * spread, strict=True))
    start = prior if start is None else start
    return minimize(cost, start, jac=True, bounds=bounds, options={"maxfun": _ITERATIONS}).x
