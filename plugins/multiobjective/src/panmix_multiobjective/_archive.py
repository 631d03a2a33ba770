"""Keeping the best front seen, within a bound."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Population, Steps
from panmix.arrays import Floats, Indices
from panmix.draws import blocks
from panmix.fields import component, whole
from panmix_multiobjective._dominance import costs_of, nondominated

_PLAIN = 0.2  # The weight of plain distance in a gap.


def _gaps(these: Floats, those: Floats) -> Floats:
    """Squared distances that count mostly what each of `these` does better (Li et al., 2014).

    Both have a row for each objective. A point that is barely ahead anywhere has a small gap,
    however far behind it lies elsewhere.
    """
    gaps = np.zeros((these.shape[1], those.shape[1]))
    for own, other in zip(these, those, strict=True):
        lead = other - own[:, None]
        np.maximum(lead, -_PLAIN * lead, out=lead)
        gaps += np.square(lead, out=lead)
    return gaps


def spread(costs: Floats, size: int) -> Indices:
    """`size` rows of a front, in order: the one with the least gap to another goes, and so on."""
    n = len(costs)
    if n <= size:
        return np.arange(n)
    extent = np.ptp(costs, axis=0)
    points = ((costs - costs.min(axis=0)) / np.where(extent, extent, 1)).T.copy()
    kept, gaps, closest = np.ones(n, bool), np.empty(n), np.empty(n, np.intp)
    bonus = np.zeros(n)
    bonus[costs.argmin(axis=0)] = 2 * len(points)  # The best on each objective go last.

    def measure(rows: Indices) -> None:
        for part in blocks(len(rows), 8 * n):
            table = _gaps(points[:, (own := rows[part])], points)
            table[:, ~kept] = table[np.arange(len(own)), own] = np.inf
            closest[own], gaps[own] = table.argmin(axis=1), table.min(axis=1) + bonus[own]

    measure(np.arange(n))
    for _ in range(n - size):
        # Gaps only grow, so one is measured again only when it seems to be the least.
        while not kept[closest[row := gaps.argmin()]]:
            measure(np.flatnonzero(kept & ~kept[closest]))
        kept[row], gaps[row] = False, np.inf
    return np.flatnonzero(kept)


@frozen
class Archived:
    """Keeps up to `size` well-spread points of the best front that an algorithm has evaluated.

    The archive takes no part in breeding (Knowles and Corne, 2003), so a small, quick
    population can still give a full front. It follows the algorithm's own individuals in the
    population. Time in each generation grows with the square of `size`.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Unsigned
    >>> from panmix_multiobjective import nsga2
    >>> archived = Archived(nsga2(4, [BitFlip()]), size=100)
    >>> line = lambda x: (x[0], -x[0])
    >>> result = panmix.minimize(line, Unsigned(3), archived, objectives=2, generations=50, seed=1)
    >>> len(result.front)
    8
    """

    algorithm: Algorithm = field(validator=component("start", "step"))
    size: int = field(default=100, validator=whole(1, 100_000))

    def start(self, ctx: Context) -> Steps:
        return (yield from self._watch(self.algorithm.start(ctx.child("algorithm")), [], ctx))

    def step(self, population: Population, ctx: Context) -> Steps:
        rows, own = np.arange(len(population)), ctx.state["own"]
        steps = self.algorithm.step(population.take(rows[:own]), ctx.child("algorithm"))
        return (yield from self._watch(steps, [population.take(rows[own:])], ctx))

    def _watch(self, steps: Steps, seen: list[Population], ctx: Context) -> Steps:
        try:
            genes = next(steps)
            while True:
                seen.append((yield genes))
                genes = steps.send(seen[-1])
        except StopIteration as end:
            population: Population = end.value
        ctx.state["own"] = len(population)
        pool = Population.join(*seen or [population])
        rows = np.flatnonzero(pool.violation == pool.violation.min(initial=np.finfo(float).max))
        costs = costs_of(pool.scores[rows])
        front = np.flatnonzero(nondominated(costs))
        return population + pool.take(rows[front[spread(costs[front], self.size)]])
