"""Penalties, which let infeasible individuals compete where they would otherwise come last."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import Context, Population, demote
from panmix.arrays import Floats
from panmix.fields import as_floats, number

_WIDEST = 1e6  # How far a weight may move from its first value, either way.


def _penalised(scores: Floats, population: Population, weights: tuple[float, ...]) -> Floats:
    """Scores less the weighted squares of the violations. Failures still come last."""
    if population.constraints is not None:
        if len(weights) not in (1, count := population.constraints.shape[1]):
            raise ValueError(f"a penalty has {len(weights)} coefficients for {count} constraints")
        with np.errstate(over="ignore", invalid="ignore"):
            scores = scores - (np.maximum(population.constraints, 0) ** 2 * weights).sum(axis=1)
    return demote(scores, np.where(np.isfinite(scores), 0.0, np.inf))


@frozen
class QuadraticPenalty:
    """Quadratic penalty: charges for the square of each violation (Goldberg, 1989).

    The population settles slightly outside the feasible region, and the result is still the best
    feasible individual.

    Args:
        coefficient: The weight of each squared violation: one for all, or one for each constraint.

    >>> import panmix
    >>> from panmix_real import Real
    >>> def f(x):
    ...     return panmix.Score(x[0], constraints=[x[0] - 4])
    >>> ga = panmix.GA(size=30, fitness=QuadraticPenalty(0.5))
    >>> result = panmix.maximize(f, Real([(0, 9)]), ga, generations=40, seed=1)
    >>> result.feasible, round(float(result.population.x.mean()), 1)
    (True, 5.0)
    """

    multiobjective: ClassVar = False
    raw: ClassVar = True
    coefficient: tuple[float, ...] = field(
        default=(1.0,), converter=as_floats, validator=deep_iterable(number(0))
    )

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return _penalised(population.scores[:, 0], population, self.coefficient)


@frozen
class DiscontinuousPenalty:
    """Discontinuous penalty: the infeasible score a bound, less their squared violations.

    The optimum stays feasible, and individuals just outside survive to breed (Epstein's course).

    Args:
        bound: A rough estimate of the worst value near the boundary, in the objective's own sign.

    >>> import panmix
    >>> from panmix_real import Real
    >>> def f(x):
    ...     return panmix.Score(x[0], constraints=[x[0] - 4])
    >>> ga = panmix.GA(size=3, fitness=DiscontinuousPenalty(bound=3), operators=[])
    >>> result = panmix.maximize(f, Real([(0, 9)]), ga, start=[[1], [5], [9]], generations=30)
    >>> result.population.x.ravel().tolist()  # 5 counts as 3 - 1², which beats the feasible 1.
    [5.0, 5.0, 5.0]
    """

    multiobjective: ClassVar = False
    raw: ClassVar = True
    bound: float = field(validator=number())

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        infeasible = (population.violation > 0) & (population.violation < np.inf)
        scores = np.where(infeasible, self.bound * ctx.sign, population.scores[:, 0])
        return _penalised(scores, population, (1.0,))


@frozen
class AdaptivePenalty:
    """Adaptive penalty: keeps half the population feasible (Bean and Hadj-Alouane, 1992).

    Choose it when the optimum lies on a constraint and no coefficient is known. The feasible come
    first until a violator outscores them all. The weight then starts where the two tie.

    Args:
        factor: The most by which the weight is multiplied or divided in one generation.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> def f(x):
    ...     return panmix.Score(x.sum(), constraints=[x.sum() - 12])
    >>> ga = panmix.GA(fitness=AdaptivePenalty())
    >>> result = panmix.maximize(f, Bits(20), ga, generations=1, seed=1)
    >>> result.value, bool(result.population.x.sum(axis=1).max() > 12)  # Violators live on.
    (12.0, True)
    """

    multiobjective: ClassVar = False
    raw: ClassVar = True
    factor: float = field(default=1.1, validator=number(1, 10))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        state, scores, violation = ctx.state, population.scores[:, 0], population.violation
        feasible, scored = violation == 0, violation < np.inf
        with np.errstate(over="ignore", invalid="ignore"):
            if not state:
                if feasible.all() or not feasible.any():
                    return fitness
                excess = scores - scores[feasible].max()
                if not (tempting := excess > 0).any():
                    return fitness
                first = float((excess[tempting] / violation[tempting]).max())
                state.update(first=first, scale=1.0, generation=ctx.generation)
            elif state["generation"] != ctx.generation and scored.any():
                scale = state["scale"] * self.factor ** (1 - 2 * float(feasible[scored].mean()))
                state.update(scale=min(max(scale, 1 / _WIDEST), _WIDEST), generation=ctx.generation)
            penalised = scores - np.where(feasible, 0, state["first"] * state["scale"] * violation)
        return demote(penalised, np.where(np.isfinite(penalised), 0.0, np.inf))
