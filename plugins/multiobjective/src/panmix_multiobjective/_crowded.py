"""The order of NSGA-II: by front, and within a front by the room around each point."""

from __future__ import annotations

import numpy as np
from attrs import frozen

from panmix.arrays import Floats, Indices, stable_order
from panmix_multiobjective._dominance import TotalOrder, fronts


def _spans(ranks: Indices) -> tuple[Indices, Indices, Indices]:
    """Each front's size, and its first and last place once the points are sorted by front."""
    counts = np.bincount(ranks)
    ends = np.add.accumulate(counts)
    return counts, ends - counts, ends - 1


def _by_front(ranks: Indices) -> Indices:
    small = ranks.astype(np.uint16) if len(ranks) <= 1 << 16 else ranks  # These sort by radix.
    return small.argsort(kind="stable")


def _by_place(places: Floats) -> Indices:
    """A stable argsort of numbers from 0, whose last bits are overwritten with their rows."""
    bits, keys = len(places).bit_length(), places.view(np.int64)
    keys &= -1 << bits
    keys |= np.arange(len(places))
    keys.sort()
    keys &= (1 << bits) - 1
    return keys


def crowding_distances(values: Floats, ranks: Indices) -> Floats:
    """Crowding distance: the gap between a point's neighbours, summed over the objectives.

    Gaps are relative to the extent of the point's front, and infinite at its ends (Deb et al.,
    2002). An objective on which a front does not vary adds nothing.

    Args:
        values: A row for each point and a column for each objective, in either direction.
        ranks: The number of each point's front, from 0.

    >>> crowding_distances(np.array([[0.0, 4], [1, 2], [2, 1], [4, 0]]), np.zeros(4, int))
    array([ inf, 1.25, 1.25,  inf])
    """
    values, ranks = np.asarray(values, float), np.asarray(ranks)
    counts, first, last = _spans(ranks)
    distances, gaps = np.zeros(len(values)), np.zeros(len(values))
    for column in values.T:
        order = stable_order(column)
        order = order.take(_by_front(ranks.take(order)))
        line = column.take(order)
        extent = line.take(last) - line.take(first)
        flat = extent == 0
        np.subtract(line[2:], line[:-2], out=gaps[1:-1])
        gaps[first] = gaps[last] = np.where(flat, 0, np.inf)
        gaps /= (extent + flat).repeat(counts)
        distances[order] += gaps
    return distances


def _order_in_plane(costs: Floats) -> Indices:
    """The same order for two objectives, copies last, from one sort of the points.

    As complex numbers they sort by one objective and then the other, which puts copies together
    and each front in line.
    """
    points = costs.view(complex).ravel()
    order = points.real.argsort()
    order = order.take(points.take(order).argsort(kind="stable"))  # Only ties are left to sort.
    line = points.take(order)
    new = np.empty(len(line), bool)
    new[0], new[1:] = True, line[1:] != line[:-1]
    order = np.minimum.reduceat(order, new.nonzero()[0])  # Of copies, the first row stays.
    ranks = fronts(costs.take(order, 0))
    order = order.take(grouped := _by_front(ranks))
    counts, first, last = _spans(ranks)
    line = points.take(order)
    gaps = np.empty_like(line)
    np.subtract(line[2:], line[:-2], out=gaps[1:-1])
    gaps[first] = gaps[last] = complex(np.inf, np.inf)
    extent = (line.take(last) - line.take(first)).repeat(counts)
    shares = np.abs(gaps.view(float) / extent.view(float))
    places = np.empty(len(costs))
    places.fill(len(costs))
    places[order] = ranks.take(grouped) + np.reciprocal(shares[::2] + shares[1::2] + 2)
    return _by_place(places)


@frozen
class CrowdedRank(TotalOrder):
    """Nondominated sorting with crowding distance, the order of NSGA-II (Deb et al., 2002).

    Choose it for two or three objectives, with `Tournament` and `Truncation`. Copies of a point
    come after all distinct points, and the infeasible last.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=9, fitness=[CrowdedRank()])
    >>> both = lambda x: (x.sum(), 8 - x.sum())
    >>> result = panmix.maximize(both, Bits(8), ga, objectives=2, generations=200, seed=1)
    >>> sorted(result.population.values[:, 0].tolist())
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
    """

    def _order(self, costs: Floats) -> Indices:
        ranks = fronts(costs)
        return _by_place(ranks + 1 / (2 + crowding_distances(costs, ranks)))

    def _order_with_copies(self, costs: Floats) -> Indices:
        return _order_in_plane(costs) if costs.shape[1] == 2 else super()._order_with_copies(costs)
