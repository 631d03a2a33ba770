"""Mating among neighbours on a front."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Indices
from panmix.draws import blocks
from panmix.fields import probability, whole


@frozen
class NeighbourMating:
    """Restricted mating: a mate comes from those with similar objectives (Zhang and Li, 2007).

    Choose it when the variables depend on each other along the front, so that distant parents have
    poor children. Distance is in ranks on each objective. Time grows with the square of the size.

    Args:
        rate: The probability that a mate is a neighbour, and not the next of the pool.
        neighbours: How many of the nearest to choose from.

    >>> line = Population(np.arange(6), np.array([[0.0], [10], [20], [1], [11], [21]]), np.zeros(6))
    >>> NeighbourMating(rate=1, neighbours=1).pair(np.array([0, 1, 5, 4]), line, 2, Context(None))
    array([[0, 3],
           [5, 2]])
    """

    rate: float = field(default=0.25, validator=probability)
    neighbours: int = field(default=6, validator=whole())

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context) -> Indices:
        families, size = pool.reshape(-1, arity).copy(), len(population)
        if size < 2:
            return families
        ranks = np.array([np.sort(column).searchsorted(column) for column in population.scores.T])
        rows, mates = (ctx.rng.random((len(families), arity - 1)) < self.rate).nonzero()
        picks = ctx.rng.integers(0, min(self.neighbours, size - 1), len(rows))
        for part in blocks(len(rows), ranks.nbytes):
            firsts, each = families[rows[part], 0], np.arange(len(rows[part]))
            distances = np.square(ranks[:, firsts, None] - ranks[:, None]).sum(axis=0)
            distances[each, firsts] = np.iinfo(np.intp).max
            nearest = distances.argsort(axis=1, kind="stable")
            families[rows[part], 1 + mates[part]] = nearest[each, picks[part]]
        return families
