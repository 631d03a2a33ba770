"""Sorting a population into fronts, none of whose members dominates another."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.fields import number

MOST_OBJECTIVES = 255  # The limit of moocore.


def fronts(costs: Floats) -> Indices:
    """For each row of finite costs, the number of its front, from 0."""
    import moocore

    ranks: Indices = moocore.pareto_rank(costs)
    return ranks


def nondominated(costs: Floats) -> Mask:
    """Which rows are in the first front. Of copies, only the first is."""
    import moocore

    first: Mask = moocore.is_nondominated(costs)
    return first


def costs_of(scores: Floats) -> Floats:
    """Scores as costs. They are halved, so that the difference of any two is finite."""
    return 0.0 - 0.5 * scores  # Subtracting leaves no negative zero, which would hash apart.


def pareto_ranks(population: Population) -> Indices:
    """Nondominated sorting: each individual's front, from 1 (Goldberg, 1989; Deb, 2000).

    The feasible come first, then the infeasible by their violation, and the failed last.

    Args:
        population: As a component sees it, so that higher scores are better.

    >>> plans = -np.array([[2.0, 10], [4, 6], [8, 4], [9, 5], [7, 8]])
    >>> pareto_ranks(Population(np.arange(5), plans, np.zeros(5)))
    array([1, 1, 1, 2, 2])
    """
    feasible = population.violation == 0
    ranks = np.zeros(len(population), np.intp)
    if feasible.any():
        ranks[feasible] = 1 + fronts(costs_of(population.scores[feasible]))
    levels = np.unique(population.violation[~feasible], return_inverse=True)[1]
    ranks[~feasible] = ranks.max(initial=0) + 1 + levels
    return ranks


@lru_cache(maxsize=8)
def _multipliers(objectives: int) -> Genes:
    odd: Genes = np.random.default_rng(0).integers(0, 2**64, objectives, np.uint64) | np.uint64(1)
    return odd


def repeats(costs: Floats) -> Mask:
    """Which rows equal an earlier one. Sorting by a hash of their bits brings copies together."""
    bits = costs.view(np.uint64)
    hashes = (bits ^ (bits >> np.uint64(32))) @ _multipliers(costs.shape[1])
    order = hashes.argsort(kind="stable")
    hashes = hashes.take(order)
    repeated = np.zeros(len(costs), bool)
    repeated[order[1:]] = hashes[1:] == hashes[:-1]
    return repeated


class ByDominance:
    """A fitness that starts from the fronts."""

    multiobjective = True
    raw = True

    def check(self, ctx: Context) -> None:
        if ctx.objectives > MOST_OBJECTIVES:
            raise ValueError(
                f"{type(self).__name__} ranks by at most {MOST_OBJECTIVES} objectives, "
                f"got objectives={ctx.objectives}"
            )


@frozen
class ParetoRank(ByDominance):
    """Pareto ranking: all of a front get the same fitness (Goldberg, 1989).

    Nothing in it spreads individuals along a front: follow it with `panmix_niching.Sharing`.

    Args:
        pressure: The r-th front gets the fitness 1 / r ** `pressure`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> halves = lambda x: (x[:8].sum(), x[8:].sum())
    >>> ga = panmix.GA(size=20, fitness=[ParetoRank()])
    >>> panmix.maximize(halves, Bits(16), ga, objectives=2, generations=60, seed=1).front.values
    array([[8., 8.]])
    """

    pressure: float = field(default=2.0, validator=number(0.01, 40))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return np.power(pareto_ranks(population), -self.pressure, dtype=float)


class TotalOrder(ByDominance):
    """A fitness that puts everyone in one order, and counts down from the first.

    The distinct feasible points lead, then come their copies, then the infeasible by violation.
    Chance settles ties. Survivors of `Truncation` keep the order in which they were chosen,
    so that a generation is sorted only once.
    """

    def _order(self, costs: Floats) -> Indices:
        """Distinct feasible points, from best to worst."""
        raise NotImplementedError

    def _order_with_copies(self, costs: Floats) -> Indices:
        copies = repeats(costs)
        distinct = (~copies).nonzero()[0]
        leaders = distinct.take(self._order(costs.take(distinct, 0)))
        return np.concatenate([leaders, copies.nonzero()[0]])

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        n, scores, violation = len(population), population.scores, population.violation
        countdown = np.arange(n, 0.0, -1)
        if "leaders" in ctx.state:
            known_scores, known_violation = ctx.state["leaders"]
            if _begins(known_scores, scores) and _begins(known_violation, violation):
                return countdown
        shuffled = ctx.rng.permutation(n)
        if (feasible := n - np.count_nonzero(violation)) < n:
            shuffled = shuffled.take(violation.take(shuffled).argsort(kind="stable"))
        if feasible:
            costs = costs_of(scores.take(shuffled[:feasible], 0))
            shuffled[:feasible] = shuffled.take(self._order_with_copies(costs))
        ctx.state["leaders"] = scores.take(shuffled, 0), violation.take(shuffled)
        places = np.empty(n)
        places[shuffled] = countdown
        return places


def _begins(whole: Floats, part: Floats) -> bool:
    return len(part) < len(whole) and whole[: len(part)].tobytes() == part.tobytes()
