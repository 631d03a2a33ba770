"""Keeping the best front seen, within a bound."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, intercept
from panmix.arrays import Floats, Genes, Indices
from panmix.draws import blocks
from panmix.fields import component, whole
from panmix_multiobjective._dominance import costs_of, nondominated

_BACKLOG = 4  # Within a step, the archive may grow to this many times its size.
_TRADE_OFF = 0.01  # The least gain for which a loss is worth it (Ikeda et al., 2001).
_PLAIN = 0.2  # The weight of plain distance in a gap.


def normalised(costs: Floats) -> Floats:
    """Each objective from 0 at its best to 1 at its worst."""
    extent = np.ptp(costs, axis=0)
    shares: Floats = (costs - costs.min(axis=0)) / np.where(extent, extent, 1)
    return shares


def shifted_gaps(these: Floats, those: Floats, plain: float = _PLAIN) -> Floats:
    """Squared distances that count mostly what each of `these` does better (Li et al., 2014).

    Both have a row for each objective. A point that is barely ahead anywhere has a small gap,
    however far behind it lies elsewhere.
    """
    gaps = np.zeros((these.shape[1], those.shape[1]))
    for own, other in zip(these, those, strict=True):
        lead = other - own[:, None]
        np.maximum(lead, -plain * lead, out=lead)
        gaps += np.square(lead, out=lead)
    return gaps


def spread(costs: Floats, size: int) -> Indices:
    """`size` rows of a front, in order: the one with the least gap to another goes, and so on."""
    n = len(costs)
    if n <= size:
        return np.arange(n)
    points = normalised(costs).T.copy()
    kept, gaps, closest = np.ones(n, bool), np.empty(n), np.empty(n, np.intp)
    bonus = np.zeros(n)
    bonus[costs.argmin(axis=0)] = 2 * len(points)  # The best on each objective go last.

    def measure(rows: Indices) -> None:
        for part in blocks(len(rows), 8 * n):
            table = shifted_gaps(points[:, (own := rows[part])], points)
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
    """External archive: keeps the best front that an algorithm has evaluated.

    The archive takes no part in breeding (Knowles and Corne, 2003), so choose it to get a full
    front from a small, quick population. Its points are in `result.front`.

    Args:
        algorithm: The search.
        size: The most points to keep; the most crowded go first. Time in each generation grows
            with its square.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Unsigned
    >>> from panmix_multiobjective import nsga2
    >>> archived = Archived(nsga2(4, [BitFlip()]), size=100)
    >>> line = lambda x: (x[0], -x[0])
    >>> result = panmix.minimize(line, Unsigned(3), archived, objectives=2, generations=50, seed=1)
    >>> len(result.population), len(result.front)
    (4, 8)
    """

    revision = 1
    algorithm: Algorithm = field(validator=component("start", "step"))
    size: int = field(default=100, validator=whole(1, 100_000))

    def start(self, ctx: Context) -> Steps:
        return _archiving(Nested(self.algorithm, ctx.child("algorithm")).start(), self.size, ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        inner = Nested(self.algorithm, ctx.child("algorithm"))
        return _archiving(inner.step(population), self.size, ctx)


def _archiving(steps: Steps, size: int, ctx: Context) -> Steps:
    def note(genes: Genes) -> Steps:
        scored = yield genes
        # The run may end before the step does, so each batch goes in at once.
        pool = scored if ctx.archive is None else ctx.archive + scored
        ctx.archive = best_front(pool, size) if len(pool) > _BACKLOG * size else pool
        return scored

    population = yield from intercept(steps, note)
    ctx.archive = best_front(population if ctx.archive is None else ctx.archive, size)
    return population


def best_front(pool: Population, size: int) -> Population:
    """Up to `size` well-spread nondominated individuals, of those that violate least."""
    rows = np.flatnonzero(pool.violation == pool.violation.min(initial=np.finfo(float).max))
    costs = costs_of(pool.scores[rows])
    front = np.flatnonzero(nondominated(costs))
    if len(front) > size and costs.shape[1] > 3:
        # With many objectives, a point far behind on one survives on a trifling lead in another.
        points = normalised(costs[front])
        front = front[nondominated(points + _TRADE_OFF * points.sum(axis=1, keepdims=True))]
    return pool.take(rows[front[spread(costs[front], size)]])
