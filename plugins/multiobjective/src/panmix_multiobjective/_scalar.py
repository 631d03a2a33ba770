"""Methods that look at one number at a time: a blend of the objectives, or each in turn."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import Context, Population, Selection, demote
from panmix.arrays import Floats, Indices
from panmix.fields import as_floats, component, number, rule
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
    """Weighted sum: blends the objectives into one (Zadeh, 1963).

    Choose it when you know what each is worth. A run then aims at one point of the front, and
    never at one in a hollow part of it.

    Args:
        weights: The worth of one unit of each objective, in their order. None is negative, since
            each objective counts in its own direction. They are equal by default.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> beam = lambda p: {"cost": p["ribs"] ** 2, "life": 10 * p["ribs"]}
    >>> goals = {"cost": "min", "life": "max"}
    >>> ga = panmix.GA(size=20, fitness=[WeightedSum([5, 3])])
    >>> space = Space(ribs=Int(1, 9))
    >>> result = panmix.minimize(beam, space, ga, objectives=goals, generations=30, seed=1)
    >>> result.population[0].x
    {'ribs': 3}
    """

    multiobjective = True
    raw = True
    weights: tuple[float, ...] = field(
        default=(),
        converter=as_floats,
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
        blend = np.einsum("ij,j->i", _scored(population), weights / weights.sum())
        return demote(blend, population.violation)


@frozen
class GoalDistance:
    """Goal programming: prefers the least Euclidean distance to a goal (Epstein's course).

    Choose it when a level is demanded of each objective. Doing better than the goal counts as a
    distance too, so set it beyond reach to end on the front.

    Args:
        goal: A level for each objective, in their order and their own sign and units.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> beam = lambda p: {"cost": p["ribs"] ** 2, "life": 10 * p["ribs"]}
    >>> goals = {"cost": "min", "life": "max"}
    >>> ga = panmix.GA(size=20, fitness=[GoalDistance([30, 70])])
    >>> space = Space(ribs=Int(1, 9))
    >>> result = panmix.minimize(beam, space, ga, objectives=goals, generations=30, seed=1)
    >>> result.population[0].x
    {'ribs': 6}
    """

    multiobjective = True
    raw = True
    goal: tuple[float, ...] = field(converter=as_floats, validator=deep_iterable(number()))

    def check(self, ctx: Context) -> None:
        _check_count("GoalDistance", self.goal, ctx)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        with np.errstate(over="ignore"):
            gaps = np.abs(_scored(population) * ctx.sign - self.goal)
            distances = np.nan_to_num(np.hypot.reduce(gaps, axis=1))
        return demote(-distances, population.violation)


@frozen
class VectorSelection:
    """Vector evaluated selection: each objective fills a part of the pool (Schaffer, 1984).

    It is the selection of VEGA, and reads the scores, not the fitness. Champions of one objective
    are favoured, so the middle is neglected where the front is hollow or selection presses hard.

    Args:
        selection: Chooses by one objective at a time.

    >>> ctx = Context(None, objectives=2)
    >>> ctx.population = Population(None, np.array([[1.0, 0], [0, 0], [0, 1]]), np.zeros(3))
    >>> np.bincount(VectorSelection().select(np.zeros(3), 4, ctx))  # Copies of each of the three.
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
