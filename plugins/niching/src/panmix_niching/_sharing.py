"""Fitness transforms that make neighbours compete for what their niche is worth."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Context, Population, demote
from panmix.arrays import Floats
from panmix.fields import positive, whole
from panmix_niching._distance import Distance, is_distance, locate
from panmix_operators import nonnegative


@frozen
class Sharing:
    """Divides fitness by the crowd within `radius` (Goldberg and Richardson, 1987).

    A neighbour at the distance d counts 1 - (d / radius) ** power: a triangle for the power 1.
    Under proportional selection each peak then holds individuals in proportion to its height.
    Negative fitness is first measured from the lowest. Time grows with the pairs of neighbours,
    so quadratically for a fixed radius, and memory linearly.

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
        claimed, cleared = np.zeros(len(order), bool), np.zeros(len(order))
        for best in range(len(order)):
            if not claimed[best]:
                niche = points.near(best, self.radius)
                niche = niche[~claimed[niche]]
                claimed[niche] = True
                cleared[order[niche[self.winners :]]] = 1
        cleared[population.violation == np.inf] = 2  # A failure wins no niche.
        return demote(fitness, cleared)
