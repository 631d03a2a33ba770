"""Penalties, which let infeasible individuals compete where they would otherwise come last."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import Context, Population, demote
from panmix.arrays import Floats
from panmix.fields import as_tuple, number

_WIDEST = 1e6  # How far a price may move from its first value, either way.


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
    """Charges `coefficient` times the square of each violation (Goldberg, 1989).

    Give one coefficient, or one for each constraint. The population settles slightly outside the
    feasible region, and the result is still the best feasible individual.

    >>> one = Population(None, np.array([[10.0]]), np.array([2.0]), np.array([[2.0, -1.0]]))
    >>> QuadraticPenalty(0.5).transform(None, one, None)
    array([8.])
    """

    multiobjective: ClassVar = False
    raw: ClassVar = True
    coefficient: tuple[float, ...] = field(
        default=(1.0,), converter=as_tuple, validator=deep_iterable(number(0))
    )

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return _penalised(population.scores[:, 0], population, self.coefficient)


@frozen
class DiscontinuousPenalty:
    """Values the infeasible at `bound`, worsened by their squared violations (Epstein's course).

    `bound`, in the objective's own sign, is a rough estimate of the worst value near the boundary.
    The optimum stays feasible, and individuals just outside survive to breed.

    >>> one = Population(None, np.array([[10.0]]), np.array([2.0]), np.array([[2.0]]))
    >>> DiscontinuousPenalty(bound=3).transform(None, one, Context(None))
    array([-1.])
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
    """Prices violations so that half the population is feasible (Bean and Hadj-Alouane, 1992).

    Choose it when the optimum lies on a constraint and no coefficient is known. The feasible come
    first until a violator outscores them all. The price then starts where the two tie, and moves
    by up to `factor` in each generation.

    >>> three = Population(None, np.array([[4.0], [10.0], [6.0]]), np.array([0.0, 2.0, 1.0]))
    >>> AdaptivePenalty().transform(three.fitness(), three, Context(None))
    array([4., 4., 3.])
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
            priced = scores - np.where(feasible, 0, state["first"] * state["scale"] * violation)
        return demote(priced, np.where(np.isfinite(priced), 0.0, np.inf))
