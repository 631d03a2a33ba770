"""The order of NSGA-III: by front, and within a front by turns among reference directions."""

from __future__ import annotations

import itertools
import math
from functools import lru_cache

import numpy as np
from attrs import field, frozen

from panmix.arrays import Floats, Indices
from panmix.draws import blocks
from panmix.fields import whole
from panmix_multiobjective._dominance import TotalOrder, fronts

_PENALTY = 5.0  # What straying from a direction costs, beside the length along it.


def _lattice(objectives: int, most: int) -> Floats:
    """The finest simplex lattice of at most `most` points (Das and Dennis, 1998), if any."""
    steps = 0
    while math.comb(steps + objectives, steps + 1) <= most:
        steps += 1
    if not steps:
        return np.empty((0, objectives))
    places = steps + objectives - 1
    bars = np.array(list(itertools.combinations(range(places), objectives - 1)))
    lattice: Floats = (np.diff(bars, axis=1, prepend=-1, append=places) - 1) / steps
    return lattice


@lru_cache(maxsize=8)
def directions(objectives: int, most: int) -> Floats:
    """Reference directions: evenly spread weights that sum to 1 (Das and Dennis, 1998).

    If all of the simplex lattice lies on the boundary, the room that is left goes to a second
    lattice, shrunk towards the middle.

    Args:
        objectives: The number of weights in each row.
        most: The most rows. There is at least one for each objective.

    >>> directions(2, 3).tolist()
    [[0.0, 1.0], [0.5, 0.5], [1.0, 0.0]]
    """
    spread = np.ones((1, 1))
    if objectives > 1:
        spread = _lattice(objectives, max(most, objectives))
        if not spread.all(axis=1).any():  # All of it lies on the boundary.
            inner = _lattice(objectives, most - len(spread))
            spread = np.concatenate([spread, (inner + 1 / objectives) / 2])
    spread.flags.writeable = False
    return spread


def _extents(front: Floats, fallback: Floats) -> Floats:
    """Where the plane through a front's extreme points cuts the axes, from the ideal point."""
    widest = front.max(axis=0)
    widest = np.where(widest > 1e-9 * fallback, widest, fallback)
    widest[widest == 0] = 1
    # The unit for finding the extremes ignores the few points that are far out on one axis.
    unit = np.quantile(front, 0.9, axis=0)
    unit = np.where(unit > 1e-6 * widest, unit, widest)
    front = front / unit
    # The extreme point of an axis is the nearest to it; of those all but on it, the lowest.
    astray = np.maximum(front.sum(axis=1, keepdims=True) - front, 0)
    extremes = front[(front + 1e3 * astray).argmin(axis=0)]
    slopes, _, rank, _ = np.linalg.lstsq(extremes, np.ones(len(widest)), rcond=None)
    slopes = slopes.clip(0, 1e3).astype(np.float32)  # The last bits depend on the processor.
    if rank < len(widest) or not ((slopes > 0) & (slopes < 1e3)).all():
        return widest
    extents: Floats = unit / np.maximum(slopes, unit / widest / 4)
    return extents


def _turns(groups: Indices) -> Indices:
    """How many earlier entries are in the same group as each."""
    order = groups.argsort(kind="stable")
    grouped = groups[order]
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - grouped.searchsorted(grouped)
    return turns


@frozen
class DirectedRank(TotalOrder):
    """Nondominated sorting with reference directions, the order of NSGA-III (Deb and Jain, 2014).

    Choose it for four or more objectives, where nearly all points are in the first front. The
    directions take turns, and along each, points go by penalised distance from the ideal point
    (Yuan et al., 2016). Time grows with the individuals times the directions.

    Args:
        count: The most directions. Make it the population's size.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=3, fitness=[DirectedRank(count=3)])
    >>> both = lambda x: (x.sum(), 8 - x.sum())
    >>> result = panmix.maximize(both, Bits(8), ga, objectives=2, generations=500, seed=1)
    >>> result.population.values[result.population.values[:, 0].argsort()].tolist()
    [[0.0, 8.0], [4.0, 4.0], [8.0, 0.0]]
    """

    count: int = field(default=100, validator=whole(1, 100_000))

    def _order(self, costs: Floats) -> Indices:
        ranks = fronts(costs)
        costs = costs - costs.min(axis=0)
        with np.errstate(over="ignore"):
            points = np.minimum(costs / _extents(costs[ranks == 0], costs.max(axis=0)), 1e100)
        rays = directions(costs.shape[1], self.count)
        rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        parts = blocks(len(points), 8 * len(rays), 1 << 20)
        columns = rays.T.copy()  # Unlike BLAS, einsum settles ties alike on every processor.
        lengths = (np.einsum("ik,kj->ij", points[part], columns) for part in parts)
        nearest = np.concatenate([table.argmax(axis=1) for table in lengths])
        along = (points * rays[nearest]).sum(axis=1)
        astray = np.linalg.norm(points - along[:, None] * rays[nearest], axis=1)
        order = np.lexsort((along + _PENALTY * astray, ranks))
        turns = np.empty_like(order)
        turns[order] = _turns(nearest[order])
        return np.lexsort((turns, ranks))
