"""A search distribution that is clipped to the unit cube, and steered by a quadratic model."""

from __future__ import annotations

import math

import numpy as np

from panmix import Population
from panmix.arrays import Floats
from panmix_hybrid._covariance import SearchDistribution, costs_of
from panmix_hybrid._model import Quadratic

_WIDEST = 0.3  # The largest step size.
_SHIFTS = np.r_[1e-12, np.geomspace(1e-4, 20, 50)][:, None]  # Dampings of a trust-region step.


class ClippedDistribution(SearchDistribution):
    """One distribution whose points are clipped, not folded, so that a quadratic stays one."""

    @staticmethod
    def at(mean: Floats, sigma: float, cooling: float, steps: Floats) -> ClippedDistribution:
        """A new one. `steps` are those of the unit cube."""
        state = SearchDistribution.around(mean, sigma).state
        state |= {"mean": mean, "steps": steps, "inverse": np.eye(len(mean)) / sigma}
        return ClippedDistribution(state | {"cooling": cooling})

    @property
    def model(self) -> Quadratic | None:
        """The last model, of whitened points."""
        return Quadratic(*self.state["model"]) if self.state["model"] else None

    @property
    def _basis(self) -> Floats:
        basis: Floats = self.state["sigma"] * self.state["root"]
        return basis

    @property
    def _radius(self) -> float:
        """The length that few whitened draws exceed (Hansen, 2011)."""
        n = len(self.state["mean"])
        return math.sqrt(n) + 2 * n / (n + 2)

    def whiten(self, points: Floats) -> Floats:
        """The standard normal draws that would give these points."""
        normals: Floats = (points - self.state["mean"]) @ self.state["inverse"].T
        return normals

    def widen(self, factor: float) -> None:
        """Lengthen the steps, and whiten the model anew."""
        factor = min(factor, max(_WIDEST / self.state["sigma"].item(), 1))
        super().widen(factor)
        n, model = len(self.state["mean"]), self.model
        self.steer(model and model.moved(np.zeros(n), factor * np.eye(n)), 0)

    def draw(self, count: int, rng: np.random.Generator, reflect: bool) -> tuple[Floats, Floats]:
        """Mirrored points, of which the first is the model's least, and the draws behind them.

        With `reflect`, the others bounce off the bounds instead of landing on them.
        """
        mean, steps = self.state["mean"], self.state["steps"]
        normals = rng.standard_normal((-(-count // 2), len(mean)))
        normals = np.concatenate([normals, -normals])[:count]
        if self.state["model"]:
            normals[0] = self.state["aim"]
        points = mean + normals @ self._basis.T
        if points.min() < 0 or points.max() > 1:
            if reflect:
                points[1:] = 1 - np.abs(1 - np.abs(points[1:]))
            normals = self.whiten(points.clip(0, 1, out=points))
        if steps.any():
            points = np.where(steps > 0, np.rint(points / (steps + (steps == 0))) * steps, points)
        return points, normals

    def learn(
        self, normals: Floats, children: Population, model: Quadratic | None, rate: float
    ) -> None:
        """Adapt to draws, best first. The model is of points as they were whitened till now."""
        state, mean, radius = self.state, self.state["mean"], self._radius
        lengths = np.sqrt(np.einsum("ij,ij->i", normals, normals))
        self._adapt(normals * (radius / np.maximum(lengths, radius))[:, None])
        self._watch(np.sort(costs_of(children)))
        state["sigma"] = np.minimum(state["sigma"] * (1 - state["cooling"]), _WIDEST)
        if model is not None:
            inverse = state["inverse"]
            model = model.moved(inverse @ (state["mean"] - mean), inverse @ self._basis)
        self.steer(model, rate)

    def steer(self, model: Quadratic | None, rate: float) -> None:
        """Lengthen the model's flat directions at a rate, and aim at its least."""
        state = self.state
        if model is not None:
            curvatures, axes = np.linalg.eigh(model.curvature[0])
            logs = np.log(np.abs(curvatures) + 1e-300)
            logs = (logs - logs.sum() / len(logs)).clip(-3, 3)
            # Under constraints the cost's curvature is not the one that matters.
            scales = np.exp(rate * (len(model.constant) == 1) * (logs.sum() / len(logs) - logs))
            stretch = (axes * scales) @ axes.T
            state["root"] = state["root"] @ stretch
            state["covariance"] = state["root"] @ state["root"].T
            model = model.moved(np.zeros(len(axes)), stretch)
            least = _least_within(model.slope[0] @ axes, curvatures * scales**2, self._radius)
            state["aim"] = axes @ least
        state["model"], state["inverse"] = model and tuple(model), np.linalg.inv(self._basis)


def _least_within(slope: Floats, curvatures: Floats, radius: float) -> Floats:
    """Nearly the least of slope @ z + curvatures @ z² within a radius: a trust-region step.

    >>> _least_within(np.array([2.0, -4.0]), np.array([1.0, 1.0]), 9).round(6).tolist()
    [-1.0, 2.0]
    """
    bends = curvatures - min(curvatures.min(), 0) + np.abs(slope).max() / radius * _SHIFTS
    steps = -slope / (2 * bends + 1e-300)
    step: Floats = steps[(np.einsum("ij,ij->i", steps, steps) <= radius**2).argmax()]
    return step
