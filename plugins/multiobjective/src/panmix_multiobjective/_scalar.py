"""Methods that look at one number at a time: a blend of the objectives, or each in turn."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import Context, Population, Selection, demote
from panmix.arrays import Floats, Indices
from panmix.fields import as_tuple, component, number, rule
from panmix_operators import Roulette


def _check_count(what: str, given: tuple[float, ...], ctx: Context) -> None:
    if len(given) != ctx.objectives:
        raise ValueError(
            f"{what} needs one number for each of objectives={ctx.objectives}, got {given}"
        )


def _scored(population: Population) -> Floats:
    """The scores, with 0 for those of the failed."""
    return np.where(np.isfinite(population.scores), population.scores, 0)


@frozen
class WeightedSum:
    """Blends the objectives by `weights`, equal by default (Zadeh, 1963).

    A run then aims at one point of the front, and never at one in a hollow part of it.
    The weights act on the objectives' own units, and are scaled to sum to 1.

    >>> one = Population(None, np.array([[4.0, 8.0]]), np.zeros(1))
    >>> WeightedSum([3, 1]).transform(None, one, None)
    array([5.])
    """

    multiobjective: ClassVar = True
    raw: ClassVar = True
    weights: tuple[float, ...] = field(
        default=(),
        converter=as_tuple,
        validator=[
            deep_iterable(number(0, 1e300)),
            rule(lambda weights: not weights or any(weights), "above 0 for some objective"),
        ],
    )

    def check(self, ctx: Context) -> None:
        if self.weights:
            _check_count("WeightedSum", self.weights, ctx)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        weights = np.array(self.weights or [1] * population.scores.shape[1], float)
        return demote(_scored(population) @ (weights / weights.sum()), population.violation)


@frozen
class GoalDistance:
    """Prefers the nearest to a `goal`, the level demanded of each objective (Epstein's course).

    The goal is in the objectives' own sign and units. Doing better than it counts as a distance
    too, so set it beyond reach to end on the front.

    >>> one = Population(None, np.array([[4.0, 8.0]]), np.zeros(1))
    >>> GoalDistance([7, 12]).transform(None, one, Context(None))
    array([-5.])
    """

    multiobjective: ClassVar = True
    raw: ClassVar = True
    goal: tuple[float, ...] = field(converter=as_tuple, validator=deep_iterable(number()))

    def check(self, ctx: Context) -> None:
        _check_count("GoalDistance", self.goal, ctx)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        with np.errstate(over="ignore"):
            gaps = np.abs(_scored(population) * ctx.sign - self.goal)
            distances = np.nan_to_num(np.hypot.reduce(gaps, axis=1))
        return demote(-distances, population.violation)


@frozen
class VectorSelection:
    """Fills an equal part of the pool by each objective alone, as VEGA does (Schaffer, 1984).

    It reads the scores, not the fitness. Champions of one objective are favoured, so the middle
    is neglected where the front is hollow or the `selection` presses hard.

    >>> ctx = Context(None, objectives=2)
    >>> ctx.population = Population(None, np.array([[1.0, 0], [0, 0], [0, 1]]), np.zeros(3))
    >>> np.bincount(VectorSelection().select(np.zeros(3), 4, ctx))
    array([2, 0, 2])
    """

    selection: Selection = field(factory=Roulette, validator=component("select"))

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        scores, violation = ctx.population.scores, ctx.population.violation
        objectives = scores.shape[1]
        places = n // objectives + (ctx.rng.permutation(objectives) < n % objectives)
        parts = [
            self.selection.select(demote(scores[:, k], violation), count, ctx.child(k))
            for k, count in enumerate(places.tolist())
            if count
        ]
        return ctx.rng.permutation(np.concatenate(parts))
