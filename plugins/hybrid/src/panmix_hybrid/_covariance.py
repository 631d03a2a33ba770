"""Covariance matrix adaptation, apart from any one algorithm."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from panmix import Population
from panmix.arrays import Floats

_MOST_CORRELATED = 100
_RIM = 0.05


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
    haste = (n + 2) / 3 if n > _MOST_CORRELATED else 1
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


def fold(points: Floats) -> Floats:
    """Map all of space onto the unit cube, smoothly, so that a bound is like any other optimum.

    >>> fold(np.array([-0.05, 0.3, 1.05, 1.8])).round(9).tolist()
    [0.0, 0.3, 1.0, 0.3]
    """
    outwards = np.abs(points - 0.5)
    if outwards.max() <= 0.5 - _RIM:
        return points
    span = 1 + 2 * _RIM
    mirrored = span - np.abs((points + _RIM) % (2 * span) - span) - _RIM
    low, high = np.maximum(_RIM - mirrored, 0), np.maximum(mirrored - (1 - _RIM), 0)
    folded: Floats = mirrored + (low * low - high * high) / (4 * _RIM)
    return folded


def unfold(points: Floats) -> Floats:
    """The inverse of `fold`.

    >>> unfold(np.array([0.0, 0.3, 1.0])).round(9).tolist()
    [-0.05, 0.3, 1.05]
    """
    inside = np.minimum(points, 1 - points).clip(0)
    bent = 2 * np.sqrt(_RIM * inside) - _RIM
    return np.where(inside < _RIM, np.where(points < 0.5, bent, 1 - bent), points)


class SearchDistribution:
    """The search distribution of CMA-ES in the unit cube (Hansen and Ostermeier, 2001).

    Use it to build an algorithm, such as one that climbs many peaks with a distribution on each.
    Make one with `around`. It keeps everything in `state`, which `ctx.state` can hold, and
    `SearchDistribution(state)` goes on from it. Above 100 coordinates it learns only scales.

    Args:
        state: The `state` of an earlier one. It is changed in place.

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
        """A new distribution.

        Args:
            mean: A point of the unit cube, with at least one coordinate.
            sigma: The first step size, or one for each coordinate.
            size: How many points `ask` gives: at least 4, by default 4 + 3 ln(coordinates).
        """
        n, widest = len(mean), float(np.max(sigma))
        root = np.ones(n) * sigma / widest
        root = root if n > _MOST_CORRELATED else np.diag(root)
        return SearchDistribution({
            "size": size or 4 + int(3 * math.log(n)), "mean": unfold(mean), "sigma": widest,
            "covariance": root * root, "root": root, "paths": np.zeros((2, n)),
            "age": 0, "medians": [], "level": 0, "converged": False,
        })  # fmt: skip

    @property
    def size(self) -> int:
        """How many points `ask` gives."""
        return int(self.state["size"])

    @property
    def mean(self) -> Floats:
        """The centre, in the unit cube."""
        return fold(self.state["mean"])

    @property
    def deviations(self) -> Floats:
        """The standard deviation along each coordinate."""
        covariance = self.state["covariance"]
        variances = covariance if covariance.ndim == 1 else covariance.diagonal()
        deviations: Floats = self.state["sigma"] * np.sqrt(variances)
        return deviations

    @property
    def converged(self) -> bool:
        """Whether the scores have become alike, or their median has long stopped improving."""
        return bool(self.state["converged"])

    def ask(self, rng: np.random.Generator) -> Floats:
        """Draw `size` points of the unit cube.

        Args:
            rng: The source of randomness.
        """
        state = self.state
        normals = state["normals"] = rng.standard_normal((state["size"], len(state["mean"])))
        return fold(state["mean"] + state["sigma"] * self._moves(normals))

    def tell(self, scored: Population) -> None:
        """Adapt the mean, the step size and the covariance.

        Args:
            scored: A row for each point of the last `ask`, in its order. The genes are not read.
        """
        order = scored.order()
        normals = self.state.pop("normals").take(order, 0)
        _adapt(self.state, normals, self._moves(normals))
        self.state["converged"] |= _has_converged(self.state, scored, order.tolist())

    def _moves(self, normals: Floats) -> Floats:
        root = self.state["root"]
        moves: Floats = normals * root if root.ndim == 1 else normals @ root.T
        return moves


def _adapt(state: dict[str, Any], normals: Floats, moves: Floats) -> None:
    """Update the distribution from moves, best first, and the normal draws behind them."""
    size, n = moves.shape
    weights, parents, cs, damping, cc, one, many = _rates(n, size)
    half, (sigma_path, path) = size // 2, state["paths"]
    shift = weights[:half] @ moves[:half]
    state["mean"] = state["mean"] + state["sigma"] * shift
    state["age"] += 1
    sigma_path *= 1 - cs
    sigma_path += math.sqrt(cs * (2 - cs) * parents) * (weights[:half] @ normals[:half])
    length = math.sqrt(sigma_path @ sigma_path / n) / (1 - 1 / (4 * n) + 1 / (21 * n * n))
    path *= 1 - cc
    if length < (1.4 + 2 / (n + 1)) * math.sqrt(1 - (1 - cs) ** (2 * state["age"])):
        path += math.sqrt(cc * (2 - cc) * parents) * shift
    state["sigma"] *= math.exp(min(cs / damping * (length - 1), 1))

    active = many * weights
    covariance = (1 - one - active.sum()) * state["covariance"]
    active[half:] *= n / np.einsum("ij,ij->i", normals[half:], normals[half:])
    if covariance.ndim == 1:
        covariance += one * path * path + active @ (moves * moves)
        root = np.sqrt(covariance)
    else:
        covariance += one * path[:, None] * path + (moves.T * active) @ moves
        try:
            root = np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:  # Rounding has made it singular: keep the last shape.
            state["converged"] = True
            return
    widest = math.sqrt(covariance.max())
    state["sigma"] = min(max(state["sigma"] * widest, 1e-17), 1.0)
    state["covariance"], state["root"] = covariance / widest**2, root / widest
    path /= widest


def _has_converged(state: dict[str, Any], children: Population, order: list[int]) -> bool:
    """Whether the children have become alike, or their median has long stopped improving."""
    size, n = len(order), len(state["mean"])
    best, median = (
        [children.violation.item(row), -children.scores.item(row)]
        for row in (order[0], order[size * 2 // 3])
    )
    level = best[0] == median[0] and median[1] - best[1] <= 1e-13 * abs(best[1])
    state["level"] = state["level"] + 1 if level else 0
    medians, window = state["medians"], 20 + 60 * n // size
    medians.append(median)
    stalled = False
    if len(medians) >= 2 * window:
        stalled = sorted(medians[window:])[window // 2] >= sorted(medians[:window])[window // 2]
        del medians[:window]
    return stalled or state["level"] > 4 or state["sigma"] < 1e-15
