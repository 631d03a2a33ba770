"""The order of NSGA-II: by front, and within a front by the room around each point."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from panmix import Context
from panmix.arrays import Floats, Indices
from panmix_multiobjective._dominance import Standing, fronts


def crowding_distances(values: Floats, ranks: Indices) -> Floats:
    """The gap between each point's neighbours in its front, summed over the objectives.

    `ranks` number the fronts from 0. Gaps are relative to the front's extent, and those at its
    ends are infinite. An objective on which a front does not vary adds nothing.

    >>> crowding_distances(np.array([[0.0, 4], [1, 2], [2, 1], [4, 0]]), np.zeros(4, int))
    array([ inf, 1.25, 1.25,  inf])
    """
    counts = np.bincount(ranks)
    last = counts.cumsum() - 1
    first = last - counts + 1
    small = ranks.astype(np.uint16) if len(counts) < 1 << 16 else ranks  # These sort by radix.
    distances, gaps = np.zeros(len(values)), np.zeros(len(values))
    for column in values.T:
        order = column.argsort()
        order = order.take(small.take(order).argsort(kind="stable"))
        line = column.take(order)
        extent = line.take(last) - line.take(first)
        flat = extent == 0
        np.subtract(line[2:], line[:-2], out=gaps[1:-1])
        gaps[first] = gaps[last] = np.where(flat, 0, np.inf)
        gaps /= (extent + flat).repeat(counts)
        distances[order] += gaps
    return distances


@frozen
class CrowdedRank(Standing):
    """Orders by front, then by crowding distance, as NSGA-II does (Deb et al., 2002).

    It suits two or three objectives, with `Tournament` and `Truncation`. Copies of a point come
    after all distinct points, and the infeasible last.

    >>> from panmix import Population
    >>> plans = Population(None, -np.array([[2.0, 10], [4, 6], [8, 4], [9, 5]]), np.zeros(4))
    >>> CrowdedRank().transform(None, plans, Context(None))[[1, 3]]
    array([2., 1.])
    """

    def _order(self, costs: Floats, ctx: Context) -> Indices:
        ranks = fronts(costs)
        return (ranks + 1 / (2 + crowding_distances(costs, ranks))).argsort()
