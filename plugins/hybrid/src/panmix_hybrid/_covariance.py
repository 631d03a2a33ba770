"""Covariance matrix adaptation, apart from any one algorithm."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from panmix import Population
from panmix.arrays import Floats, Indices, Mask
from panmix_hybrid._folding import fold, unfold

MOST_CORRELATED = 100


class _Rates(NamedTuple):
    """The constants of Hansen's tutorial (2016). The worse half's weights are negative."""

    weights: Floats
    parents: float
    sigma_path: float
    damping: float
    path: float
    rank_one: float
    rank_many: float


@lru_cache(maxsize=32)
def _rates(n: int, size: int) -> _Rates:
    weights = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
    good, bad = weights[: size // 2], weights[size // 2 :]
    parents = good.sum() ** 2 / (good @ good)
    haste = (n + 2) / 3 if n > MOST_CORRELATED else 1
    one = haste * 2 / ((n + 1.3) ** 2 + parents)
    many = min(1 - one, haste * 2 * (parents - 1.75 + 1 / parents) / ((n + 2) ** 2 + parents))
    rivals = bad.sum() ** 2 / (bad @ bad)
    good /= good.sum()
    bad *= (
        min(1 + one / many, 1 + 2 * rivals / (parents + 2), (1 - one - many) / (n * many))
        / -bad.sum()
    )
    sigma_path = (parents + 2) / (n + parents + 3)
    damping = 1 + sigma_path + 2 * max(0, math.sqrt((parents - 1) / (n + 1)) - 1)
    path = (4 + parents / n) / (n + 4 + 2 * parents / n)
    return _Rates(weights, *map(float, (parents, sigma_path, damping, path, one, many)))


def costs_of(scored: Population) -> NDArray[np.complex128]:
    """Keys that sort by violation and then by cost, as complex numbers do by their two parts."""
    costs = np.empty(len(scored), complex)
    costs.real, costs.imag = scored.violation, -scored.scores[:, 0]
    return costs


class SearchDistribution:
    """The search distribution of CMA-ES in the unit cube (Hansen and Ostermeier, 2001).

    Use it to build an algorithm. Make one with `around`. Given a row of means it is a stack of
    distributions that adapt side by side, as for climbing many peaks, and every array then has
    that first axis. Above 100 coordinates it learns only their scales.

    Args:
        state: The `state` of an earlier one, which `ctx.state` can hold. It is changed in place.

    >>> normal, rng = SearchDistribution.around(np.full(3, 0.5), 0.2), np.random.default_rng(1)
    >>> while normal.deviations.max() > 1e-7:
    ...     x = normal.ask(rng)
    ...     normal.tell(Population(x, -abs(x - 0.8).sum(1, keepdims=True), np.zeros(len(x))))
    >>> normal.mean.round(4)
    array([0.8, 0.8, 0.8])
    """

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state

    @staticmethod
    def around(mean: Floats, sigma: float | Floats, size: int | None = None) -> SearchDistribution:
        """A new distribution, or a stack of them.

        Args:
            mean: A point of the unit cube with at least one coordinate, or a row for each.
            sigma: The first standard deviations, in any shape that broadcasts to that of `mean`.
            size: How many points each draws: at least 4, by default 4 + 3 ln(coordinates).
        """
        stack, n, root = mean.shape[:-1], mean.shape[-1], np.ones(mean.shape) * sigma
        widest = root.max(axis=-1, keepdims=True)
        root = (root / widest)[..., None, :] * (1 if n > MOST_CORRELATED else np.eye(n))
        return SearchDistribution({
            "size": size or 4 + int(3 * math.log(n)), "age": 0, "mean": unfold(mean),
            "sigma": widest, "covariance": root * root, "root": root,
            "path": np.zeros(mean.shape), "sigma path": np.zeros(mean.shape),
            "medians": np.zeros((*stack, 0), complex), "level": np.zeros(stack, int),
            "converged": np.zeros(stack, bool),
        })  # fmt: skip

    @property
    def size(self) -> int:
        """How many points each distribution draws."""
        return int(self.state["size"])

    @property
    def mean(self) -> Floats:
        """The centre, in the unit cube."""
        return fold(self.state["mean"])

    @property
    def deviations(self) -> Floats:
        """The standard deviation along each coordinate."""
        covariance = self.state["covariance"]
        variances = covariance[..., 0, :] if self._diagonal else covariance.diagonal(0, -2, -1)
        deviations: Floats = self.state["sigma"] * np.sqrt(variances)
        return deviations

    @property
    def converged(self) -> Mask:
        """Whether the scores have become alike or long stopped improving, or rounding rules."""
        return np.asarray(self.state["converged"])

    def take(self, rows: Indices | Mask) -> SearchDistribution:
        """A copy of some distributions of a stack.

        Args:
            rows: Their indices, or a mask.
        """
        parts = self.state.items()
        return SearchDistribution({k: v[rows] if np.ndim(v) else v for k, v in parts})

    def narrow(self, rows: Indices, means: Floats, factors: Floats) -> None:
        """Move some distributions of a stack, and scale their steps.

        Args:
            rows: Their indices.
            means: Their new means, in the unit cube.
            factors: One for each step size.
        """
        state = self.state
        state["mean"][rows] = unfold(means)
        state["sigma"][rows] *= factors[:, None]
        state["path"][rows] = state["sigma path"][rows] = 0

    def widen(self, factor: float) -> None:
        """Lengthen the steps.

        Args:
            factor: Multiplies the step size.
        """
        self.state["sigma"] = self.state["sigma"] * factor

    def ask(
        self, rng: np.random.Generator, size: int | None = None, mirrored: bool = False
    ) -> Floats:
        """Draw points of the unit cube: (size, coordinates) for each distribution.

        Args:
            rng: The source of randomness.
            size: Another number of points, for this generation only.
            mirrored: Whether to draw them in opposite pairs.
        """
        state, (*stack, n) = self.state, self.state["mean"].shape
        normals = state["normals"] = rng.standard_normal((*stack, size or self.size, n))
        if mirrored:
            half = normals.shape[-2] // 2
            normals[..., -half:, :] = -normals[..., :half, :]
        return fold(state["mean"][..., None, :] + state["sigma"][..., None] * self._moves(normals))

    def tell(self, scored: Population) -> None:
        """Adapt the mean, the step size and the covariance.

        Args:
            scored: A row for each point of the last `ask`, in its order. The genes are not read.
        """
        normals = self.state.pop("normals")
        costs = costs_of(scored)
        order = costs.reshape(normals.shape[:-1]).argsort(axis=-1, kind="stable")
        if order.ndim > 1:
            order += order.shape[1] * np.arange(len(order))[:, None]
        self._adapt(normals.reshape(len(costs), -1)[order])
        self._watch(costs[order])

    @property
    def _diagonal(self) -> bool:
        """Whether the covariance and its root are each kept as one row."""
        return bool(self.state["mean"].shape[-1] > MOST_CORRELATED)

    def _moves(self, normals: Floats) -> Floats:
        root = self.state["root"]
        moves: Floats = normals * root if self._diagonal else normals @ root.swapaxes(-1, -2)
        return moves

    def _adapt(self, normals: Floats) -> None:
        """Update the distribution from the normal draws behind the points, best first."""
        state, moves, (size, n) = self.state, self._moves(normals), normals.shape[-2:]
        weights, parents, cs, damping, cc, one, many = _rates(n, size)
        half, sigma_path, path = size // 2, state["sigma path"], state["path"]
        shift = weights[:half] @ moves[..., :half, :]
        state["mean"] = state["mean"] + state["sigma"] * shift
        state["age"] += 1
        sigma_path *= 1 - cs
        sigma_path += math.sqrt(cs * (2 - cs) * parents) * weights[:half] @ normals[..., :half, :]
        expected = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        length = np.sqrt(np.add.reduce(sigma_path * sigma_path, -1, keepdims=True)) / expected
        steady = length < (1.4 + 2 / (n + 1)) * math.sqrt(1 - (1 - cs) ** (2 * state["age"]))
        path *= 1 - cc
        path += math.sqrt(cc * (2 - cc) * parents) * steady * shift
        state["sigma"] = state["sigma"] * np.exp(np.minimum(cs / damping * (length - 1), 1))

        worse = normals[..., half:, :]
        weighted = moves * (many * weights)[:, None]
        weighted[..., half:, :] *= n / (np.add.reduce(worse * worse, -1, keepdims=True) + 1e-9)
        covariance = (1 - one - many * weights.sum()) * state["covariance"]
        if self._diagonal:
            covariance += (one * path * path + (weighted * moves).sum(axis=-2))[..., None, :]
        else:
            covariance += one * path[..., None] * path[..., None, :]
            covariance += weighted.swapaxes(-1, -2) @ moves
        self._set(covariance)

    def _set(self, covariance: Floats) -> None:
        """Take a new covariance, scaled so that sigma is the widest deviation."""
        state = self.state
        try:
            root = np.sqrt(covariance) if self._diagonal else np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:  # Rounding has made one singular. It keeps its last shape.
            root, singular = state["root"].copy(), np.ones(covariance.shape[:-2], bool)
            for index in np.ndindex(singular.shape):
                with suppress(np.linalg.LinAlgError):
                    root[index], singular[index] = np.linalg.cholesky(covariance[index]), False
            covariance = np.where(singular[..., None, None], state["covariance"], covariance)
            state["converged"] = state["converged"] | singular
        largest = np.maximum.reduce(covariance, (-2, -1), keepdims=True)
        widest = np.sqrt(largest)
        state["covariance"], state["root"] = covariance / largest, root / widest
        state["sigma"] = np.minimum(np.maximum(state["sigma"] * widest[..., 0], 1e-17), 1.0)
        state["path"] /= widest[..., 0]

    def _watch(self, costs: NDArray[np.complex128]) -> None:
        """Note whether the sorted costs have become alike, or have long stopped improving."""
        state, size, n = self.state, costs.shape[-1], self.state["mean"].shape[-1]
        best, median = costs[..., 0], costs[..., size * 2 // 3]
        alike = (best.real == median.real) & (median.imag <= best.imag + 1e-13 * abs(best.imag))
        state["level"] = (state["level"] + 1) * alike
        over = (state["level"] > 4) | (state["sigma"][..., 0] < 1e-15)
        medians = np.concatenate([state["medians"], median[..., None]], axis=-1)
        if medians.shape[-1] >= 2 * (window := 20 + 60 * n // size):
            earlier, medians = medians[..., -2 * window : -window], medians[..., -window:]
            over |= np.sort(medians)[..., window // 2] >= np.sort(earlier)[..., window // 2]
        state["medians"], state["converged"] = medians, state["converged"] | over
