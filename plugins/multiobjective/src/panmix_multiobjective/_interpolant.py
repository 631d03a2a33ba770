"""A smooth model of values at scattered points, with its derivatives."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Floats

_SMOOTHING = 1e-8


class Interpolant:
    """Cubic radial basis functions with a linear tail (Powell, 1992), and a quadratic kernel.

    It reproduces a linear function exactly, and a quadratic one nearly, from enough points.
    `quadratic` is the weight of that kernel against the radial one.
    """

    def __init__(self, points: Floats, values: Floats, quadratic: float = 1e3) -> None:
        count, size = points.shape
        self._centre, self._quadratic = points.mean(axis=0), quadratic
        self._radius = float(np.sqrt(points.var(axis=0).sum())) or 1.0
        self._knots = (points - self._centre) / self._radius
        tail = np.column_stack([np.ones(count), self._knots])
        kernel = self._kernel(*self._measure(self._knots)) + _SMOOTHING * np.eye(count)
        system = np.block([[kernel, tail], [tail.T, -1e-14 * np.eye(size + 1)]])
        padded = np.vstack([values, np.zeros((size + 1, values.shape[1]))])
        solution = np.linalg.solve(system, padded)
        # Where a plane fits, the kernels would only magnify the rounding errors.
        plane = np.linalg.lstsq(tail, values, rcond=1e-10)[0]
        flat = np.abs(tail @ plane - values).max(axis=0) <= 1e-7 * np.ptp(values, axis=0)
        solution[:count, flat], solution[count:, flat] = 0, plane[:, flat]
        self._weights, self._level, self._slopes = np.split(solution, [count, count + 1])

    def values(self, points: Floats) -> Floats:
        """The estimates (points, values)."""
        z = (points - self._centre) / self._radius
        plane = self._level + z @ self._slopes
        estimates: Floats = plane + self._kernel(*self._measure(z)) @ self._weights
        return estimates

    def slopes(self, points: Floats) -> Floats:
        """The derivatives (points, values, coordinates)."""
        z = (points - self._centre) / self._radius
        products, distances = self._measure(z)
        pulls = (2 * self._quadratic * products - 3 * distances)[:, None] * self._weights.T
        own = (3 * distances @ self._weights)[:, :, None] * z[:, None]
        slopes: Floats = (pulls @ self._knots + own + self._slopes.T) / self._radius
        return slopes

    def _measure(self, z: Floats) -> tuple[Floats, Floats]:
        """The products with the knots, and the distances from them."""
        products = z @ self._knots.T
        squares = np.square(z).sum(axis=1)[:, None] + np.square(self._knots).sum(axis=1)
        return products, np.sqrt(np.maximum(squares - 2 * products, 0))

    def _kernel(self, products: Floats, distances: Floats) -> Floats:
        return distances * distances * distances + self._quadratic * products * products
