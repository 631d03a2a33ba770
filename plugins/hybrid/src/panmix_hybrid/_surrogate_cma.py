"""CMA-ES that is guided by a local quadratic model."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population, Steps, populate
from panmix.arrays import Floats, Indices
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import number, whole
from panmix_hybrid._clipped import ClippedDistribution
from panmix_hybrid._covariance import MOST_CORRELATED
from panmix_hybrid._differences import values_of
from panmix_hybrid._model import Quadratic, fit, terms
from panmix_hybrid._rounds import end_if_fine, filled, widen_if_told
from panmix_hybrid._threads import one_thread

_CANDIDATES = 4  # For each child that is evaluated.
_TRUSTED = 0.3  # The least recent rank correlation of predictions and scores.
_JUDGED = 30  # About how many children that correlation is averaged over.
_FEWEST_JUDGED = (
    8  # Fewer children are all so near the predicted best that their order says little.
)
_RESHAPING = 0.1  # The rate at which the covariance takes on the model's shape.


@frozen
class SurrogateCMA:
    """Surrogate-assisted CMA-ES, with a local quadratic model as in lq-CMA-ES (Hansen, 2019).

    Choose it over `CMA` where an evaluation takes a millisecond or more: it needs fewer, and on a
    quadratic far fewer. Each generation draws four candidates for each child, and evaluates the
    model's least and the best predicted. The refitted model then ranks the others, and bends the
    covariance towards its own curvature. While it ranks generations of eight or more badly, it only
    adds its least to plain CMA-ES. Constraints are modelled too. Predictions never become scores.
    It takes up to 100 variables, and categories stay those of the best first individual.

    Args:
        size: The children that are evaluated in a generation. More see through larger ripples.
        sigma: The first step size, as a share of the bounds' width.
        memory: The most evaluations that the model is fitted to. A fit is cubic in it.
        cooling: A share by which the step size also shrinks in each generation. About 4 divided by
            the generations suits a run that has few of them, and so little time to explore.

    >>> from panmix import minimize
    >>> from panmix_real import Real
    >>> valley, box = lambda x: ((x - 1).cumsum() ** 2).sum(), Real([(-5, 5)] * 6)
    >>> minimize(valley, box, SurrogateCMA(), evaluations=150, seed=1).value < 1e-8
    True
    """

    needs: ClassVar = NUMBERS
    multiobjective: ClassVar = False
    size: int = field(default=8, validator=whole(4, 100_000))
    sigma: float = field(default=0.2, validator=number(1e-15, 1))
    memory: int = field(default=400, validator=whole(3, 5000))
    cooling: float = field(default=0.0, validator=number(0, 0.5))

    def check(self, ctx: Context[Any]) -> None:
        if (size := UnitCube(ctx.genome).size) > MOST_CORRELATED:
            raise ValueError(
                f"SurrogateCMA takes up to {MOST_CORRELATED} variables, got {size:,}: use CMA"
            )

    def start(self, ctx: Context) -> Steps:
        cube, started, state = UnitCube.of(ctx), bool(ctx.starts), ctx.state
        size = len(ctx.starts) or filled(max(2 * cube.size + 4, 10, self.size), ctx)
        population = yield from populate(size, ctx)
        leaders = population.genes[population.order()[: 1 if started else size // 2]]
        state["base"] = leaders[:1]
        if cube.size:
            normal = ClippedDistribution.at(
                cube.points(leaders).mean(axis=0), self.sigma, self.cooling, cube.steps
            )
            state |= {"normal": normal.state, "ridge": 0.1, "agreement": 1.0}
            state["points"] = np.zeros((0, cube.size))
            with one_thread():
                normal.steer(self._refit(population, normal, ctx), 0)
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        cube, state, count = UnitCube.of(ctx), ctx.state, filled(self.size, ctx)
        if not cube.size:
            return (yield state["base"])
        normal = ClippedDistribution(state["normal"])
        end_if_fine(normal, ctx)
        widen_if_told(normal, ctx)
        model, trusted = normal.model, state["agreement"] > _TRUSTED or count < _FEWEST_JUDGED
        # A bound is often infeasible, as a size of 0 is. Points clipped to it would drive the
        # search away from optima that lie near it.
        reflect = population.constraints is not None
        points, normals = normal.draw(count * (_CANDIDATES if trusted else 1), ctx.rng, reflect)
        whitened = normal.whiten(points)
        chosen = np.arange(count) if model is None else _choose(model, whitened, count)
        children = yield cube.genes(points[chosen], state["base"])
        order = children.order()
        if model is not None:
            agreement = _rank_correlation(_ranked(model, whitened[chosen]), order)
            state["agreement"] += count / (count + _JUDGED) * (agreement - state["agreement"])
        with one_thread():
            ranks, model = chosen[order], self._refit(children, normal, ctx)
            if model is not None and trusted:
                # The evaluated keep the places that the model gives them, but in their true order.
                evaluated = np.zeros(len(points), bool)
                evaluated[chosen], true, ranks = True, ranks, _ranked(model, whitened)
                ranks[evaluated[ranks]] = true
            normal.learn(normals[ranks], children, model, _RESHAPING * trusted)
        return children

    def finished(self, ctx: Context) -> bool:
        return "normal" not in ctx.state or bool(ClippedDistribution(ctx.state["normal"]).converged)

    def _refit(
        self, new: Population, normal: ClippedDistribution, ctx: Context
    ) -> Quadratic | None:
        """Remember evaluations, and fit a model of whitened points to those nearest the mean."""
        state, cube = ctx.state, UnitCube.of(ctx)
        most = min(3 * terms(cube.size), self.memory)
        values, old = values_of(new), state.get("values", np.zeros((0, 1)))
        if old.shape[1] != values.shape[1]:  # Failures alone have no columns for constraints.
            shape = len(values), old.shape[1]
            values = values if values.shape[1] > 1 else np.full(shape, np.inf)
            old = old if old.shape[1] > 1 else np.full((len(old), values.shape[1]), np.inf)
        state["values"] = np.concatenate([old, values])[-3 * most :]
        state["points"] = np.concatenate([state["points"], cube.points(new.genes)])[-3 * most :]
        with np.errstate(all="ignore"):
            model, state["ridge"] = _fit_near(
                normal.whiten(state["points"]), state["values"], most, state["ridge"]
            )
        return model


def _fit_near(z: Floats, y: Floats, most: int, ridge: float) -> tuple[Quadratic | None, float]:
    """A model of the points nearest the origin, if there is one, and the ridge for the next."""
    squares = np.einsum("ij,ij->i", z, z)
    near = squares.argsort(kind="stable")[:most]
    unit, y = squares[near[len(near) // 2]], y[near]
    if not (finite := np.isfinite(y)).all():  # A failure counts as the worst that has been seen.
        y = np.where(finite, y, y.max(axis=0, where=finite, initial=-np.inf))
    cost = y[:, 0]
    cost -= cost.min()
    cost /= np.sort(cost)[len(y) // 2] or cost.max()
    if len(y) < 3 or not math.isfinite(y.sum() / unit):
        return None, ridge
    weights = 1 / ((0.5 + cost) * (0.5 + squares[near] / unit))
    try:
        model, residuals = fit(z[near] / math.sqrt(unit), y, weights, ridge)
    except np.linalg.LinAlgError:
        return None, 0.1
    model = Quadratic(model.constant, model.slope / math.sqrt(unit), model.curvature / unit)
    if not math.isfinite(model.curvature.sum() + model.slope.sum()):
        return None, 0.1
    variance = float(residuals[:, 0] @ residuals[:, 0]) / len(y)
    return model, min(max(0.5 * variance, 1e-10), 1)


def _ranked(model: Quadratic, z: Floats) -> Indices:
    """From the best predicted to the worst: by violation, and then by cost."""
    values = model.at(z)
    return np.lexsort((values[0], np.maximum(values[1:], 0).sum(axis=0)))


def _choose(model: Quadratic, z: Floats, count: int) -> Indices:
    """The best predicted candidates, and without constraints the first: the model's least."""
    order = _ranked(model, z)
    if len(model.constant) == 1:
        order = np.concatenate([[0], order[order != 0]])
    return order[:count]


def _rank_correlation(one: Indices, other: Indices) -> float:
    """Spearman's, of two orders.

    >>> _rank_correlation(np.array([2, 0, 1]), np.array([1, 0, 2]))
    -1.0
    """
    gaps, n = one.argsort() - other.argsort(), len(one)
    return float(1 - 6 * (gaps @ gaps) / (n**3 - n))
