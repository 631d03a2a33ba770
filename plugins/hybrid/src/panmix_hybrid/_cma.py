"""The evolution strategy that learns the shape of its mutations."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Steps, populate
from panmix.arrays import Floats
from panmix.fields import number, whole
from panmix_hybrid._chart import NUMBERS, Chart
from panmix_hybrid._climber import Memory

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


@frozen
class CMA:
    """CMA-ES: draws children from a normal law that learns (Hansen and Ostermeier, 2001).

    It follows slanted, narrow valleys without derivatives and bears noise, and a large `size`
    sees through ripples. The default size is 4 + 3 ln(variables). It begins at the best starting
    point, or else amid the better samples, with `sigma` as a share of the bounds' width. Above 100
    variables it learns only their scales. Categories stay those of the best first individual.
    Its broods are small and each updates a matrix, so a child costs several times what a GA's does.

    >>> from panmix import minimize
    >>> from panmix_real import Real
    >>> minimize(lambda x: abs(x - 1).max(), Real([(0, 3)] * 2), CMA(), evaluations=999).x.round(4)
    array([1., 1.])
    """

    needs: ClassVar = NUMBERS
    multiobjective: ClassVar = False
    size: int | None = field(default=None, validator=optional(whole(4, 100_000)))
    sigma: float = field(default=0.2, validator=number(1e-15, 1))

    def start(self, ctx: Context) -> Steps:
        chart, started = Chart.of(ctx), bool(ctx.starts)
        n = chart.size
        size = self.size or 4 + int(3 * math.log(n or 1))
        population = yield from populate(len(ctx.starts) or size, ctx)
        leaders = population.genes[population.order()[: 1 if started else size // 2]]
        shape = np.ones(n) if n > _MOST_CORRELATED else np.eye(n)
        ctx.state |= {
            "size": size, "base": leaders[:1], "mean": chart.places(leaders).mean(axis=0),
            "sigma": self.sigma, "covariance": shape, "root": shape, "paths": np.zeros((2, n)),
            "age": 0, "medians": [], "over": not n,
        }  # fmt: skip
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        chart, state = Chart.of(ctx), ctx.state
        if not chart.size:
            return (yield state["base"])
        normals = ctx.rng.standard_normal((state["size"], chart.size))
        root = state["root"]
        moves = normals * root if root.ndim == 1 else normals @ root.T
        children = yield chart.genes(fold(state["mean"] + state["sigma"] * moves), state["base"])
        order = children.order()
        _learn(state, normals.take(order, 0), moves.take(order, 0))
        state["over"] = state["over"] or _is_spent(state, children, order.tolist())
        return children

    def finished(self, ctx: Context) -> bool:
        """Whether going on is of no use."""
        return bool(ctx.state["over"])


def _learn(state: Memory, normals: Floats, moves: Floats) -> None:
    """Update the law from the children's moves, best first, and the normal draws behind them."""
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
            state["over"] = True
            return
    widest = math.sqrt(covariance.max())
    state["sigma"] = min(max(state["sigma"] * widest, 1e-17), 1.0)
    state["covariance"], state["root"] = covariance / widest**2, root / widest
    path /= widest


def _is_spent(state: Memory, children: Population, order: list[int]) -> bool:
    """Whether the children have become alike, or their median has long stopped improving."""
    size, n = len(order), len(state["mean"])
    best, median = (
        [children.violation.item(row), -children.scores.item(row)]
        for row in (order[0], order[size * 2 // 3])
    )
    level = best[0] == median[0] and median[1] - best[1] <= 1e-13 * abs(best[1])
    state["level"] = state.get("level", 0) + 1 if level else 0
    medians, window = state["medians"], 20 + 60 * n // size
    medians.append(median)
    stalled = False
    if len(medians) >= 2 * window:
        stalled = sorted(medians[window:])[window // 2] >= sorted(medians[:window])[window // 2]
        del medians[:window]
    return stalled or state["level"] > 4 or state["sigma"] < 1e-15
