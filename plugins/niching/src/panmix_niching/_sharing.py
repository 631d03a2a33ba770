"""Fitness sharing and clearing."""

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
    """Fitness sharing: divides fitness by the niche count (Goldberg and Richardson, 1987).

    Choose it, with proportional selection, for a population that spreads over the peaks in
    proportion to their heights. Negative fitness is first measured from the lowest. Every pair of
    neighbours counts, so for a fixed radius time grows quadratically, and memory linearly.

    Args:
        radius: The niche radius, σ_share. Individuals that are further apart share nothing.
        power: The exponent α. A neighbour at the distance d counts 1 - (d / radius) ** power.
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.
            The named distances run from 0 to 1.

    >>> import panmix
    >>> from panmix_operators import Generational, StochasticUniversal
    >>> from panmix_real import Real
    >>> parts = {"selection": StochasticUniversal(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=Sharing(radius=0.5), operators=[], **parts)
    >>> two_levels = lambda x: 3.0 if x[0] < 0.5 else 2.0
    >>> x = panmix.maximize(two_levels, Real([(0, 1)]), ga, generations=30, seed=1).population.x
    >>> bool(20 < (x > 0.5).sum() < 50)  # Without sharing, the lower half is deserted.
    True
    """

    radius: float = field(default=0.1, validator=positive)
    power: float = field(default=1.0, validator=positive)
    distance: Distance = field(default="phenotype", validator=is_distance)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        counts = np.empty(len(fitness))
        for rows, distances in locate(population, self.distance, ctx).around(self.radius):
            np.minimum(distances, self.radius, out=distances)
            distances /= self.radius
            if self.power != 1:
                distances **= self.power
            counts[rows] = distances.shape[1] - distances.sum(axis=1)
        return nonnegative(fitness) / np.maximum(counts, 1)


@frozen
class Clearing:
    """Clearing: only the best individuals of each niche keep their fitness (Pétrowski, 1996).

    The others rank below every winner. Choose it, with `Truncation` as the replacement, to keep
    each peak that has been found, however low, as long as the population has room. On strings or
    many variables, time grows with the individuals times the niches: quadratically at worst.

    Args:
        radius: The niche radius, around the best individual of each niche.
        winners: The capacity of a niche: how many in it keep their fitness.
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.
            The named distances run from 0 to 1.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga = panmix.GA(size=40, fitness=Clearing(radius=0.1))
    >>> waves = lambda x: x[0] / 50 - np.sin(np.pi * x[0] / 2) ** 2  # Five minima, lowest at 1.
    >>> x = panmix.minimize(waves, Real([(0, 10)]), ga, generations=40, seed=1).population.x
    >>> [peak for peak in (1, 3, 5, 7, 9) if abs(x - peak).min() < 0.2]
    [1, 3, 5, 7, 9]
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
    """In turn, the first free row takes the free ones near it. Niches of one are left out.

    Several leaders are looked up at once: twice as many as were still free in the last block.
    """
    free, count = np.ones(n := len(points.rows), bool), 1
    while len(leaders := free.nonzero()[0][:count]):
        places, rows = points.near(leaders, radius)
        edges, used = places.searchsorted(np.arange(len(leaders) + 1)), len(leaders)
        for place in np.flatnonzero(np.diff(edges) > 1).tolist():
            if not free[leaders[place]]:
                used -= 1
                continue
            niche = rows[edges[place] : edges[place + 1]]
            yield (niche := niche[free[niche]])
            free[niche] = False
        free[leaders], count = False, min(2 * used, _MOST_PAIRS // n + 16)
