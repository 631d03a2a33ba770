"""Fitness transforms that make neighbours compete for what their niche is worth."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from attrs import field, frozen

from panmix import Context, Population, demote
from panmix.arrays import Floats, Indices
from panmix.fields import positive, whole
from panmix_niching._distance import Distance, is_distance, locate
from panmix_niching._points import Points
from panmix_operators import nonnegative

_MOST_PAIRS = 1 << 16


@frozen
class Sharing:
    """Divides fitness by the crowd within `radius` (Goldberg and Richardson, 1987).

    A neighbour at the distance d counts 1 - (d / radius) ** power: a triangle for the power 1.
    Under proportional selection each peak then holds individuals in proportion to its height.
    Negative fitness is first measured from the lowest. Every pair of neighbours counts, so for a
    fixed radius time grows quadratically, and memory linearly.

    >>> from panmix_binary import Bits
    >>> three = Population(np.array([[1, 1], [1, 1], [0, 0]], bool), np.zeros((3, 1)), np.zeros(3))
    >>> Sharing(radius=0.5).transform(np.array([6.0, 6.0, 4.0]), three, Context(Bits(2)))
    array([3., 3., 4.])
    """

    radius: float = field(default=0.1, validator=positive)
    power: float = field(default=1.0, validator=positive)
    distance: Distance = field(default="phenotype", validator=is_distance)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        crowd = np.empty(len(fitness))
        for rows, distances in locate(population, self.distance, ctx).around(self.radius):
            np.minimum(distances, self.radius, out=distances)
            distances /= self.radius
            if self.power != 1:
                distances **= self.power
            crowd[rows] = distances.shape[1] - distances.sum(axis=1)
        return nonnegative(fitness) / np.maximum(crowd, 1)


@frozen
class Clearing:
    """Leaves fitness to the best `winners` within each `radius` (Pétrowski, 1996).

    The others rank below every winner. With `Truncation` as the replacement, a peak that has been
    found is kept, however low, as long as the population has room. Niches are found one after
    another. On strings or many variables, where an index is no help, time grows with the
    individuals times the niches: quadratically at worst.

    >>> from panmix_binary import Bits
    >>> three = Population(np.array([[1, 1], [1, 1], [0, 0]], bool), np.zeros((3, 1)), np.zeros(3))
    >>> Clearing(radius=0.5).transform(np.array([6.0, 5.0, 4.0]), three, Context(Bits(2)))
    array([6., 0., 4.])
    """

    radius: float = field(default=0.1, validator=positive)
    winners: int = field(default=1, validator=whole())
    distance: Distance = field(default="phenotype", validator=is_distance)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        order = ctx.rng.permutation(len(fitness))
        order = order[np.argsort(-fitness[order], kind="stable")]
        points = locate(population.take(order), self.distance, ctx)
        cleared = np.zeros(len(order))
        for niche in _shared_niches(points, self.radius):
            cleared[order[niche[self.winners :]]] = 1
        cleared[population.violation == np.inf] = 2  # A failure wins no niche.
        return demote(fitness, cleared)


def _shared_niches(points: Points, radius: float) -> Iterator[Indices]:
    """In turn, the first free row claims the free ones around it. Loners' niches are left out.

    Several rows look around at once: twice as many as last time were still free at their turn.
    """
    free, count = np.ones(n := len(points.rows), bool), 1
    while len(heads := free.nonzero()[0][:count]):
        places, rows = points.near(heads, radius)
        edges, used = places.searchsorted(np.arange(len(heads) + 1)), len(heads)
        for place in np.flatnonzero(np.diff(edges) > 1).tolist():
            if not free[heads[place]]:
                used -= 1
                continue
            niche = rows[edges[place] : edges[place + 1]]
            yield (niche := niche[free[niche]])
            free[niche] = False
        free[heads], count = False, min(2 * used, _MOST_PAIRS // n + 16)
