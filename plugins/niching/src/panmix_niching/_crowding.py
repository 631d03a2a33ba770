"""Replacements in which a child takes the place of someone like it."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import number, whole
from panmix_niching._distance import Distance, is_distance, locate
from panmix_operators import GenerationGap


def least(options: Indices, costs: Floats) -> Indices:
    """Of each row of options, the first with the least cost."""
    chosen: Indices = options[np.arange(len(options)), costs.argmin(axis=1)]
    return chosen


def _challenge(rivals: Indices, fitness: Floats) -> Indices:
    """Each child takes its rival's place unless it is worse. Of several, the fittest does.

    The fitness is that of the population and then of the children.
    """
    size = len(fitness) - len(rivals)
    fittest_first = np.argsort(-fitness[size:], kind="stable")
    places, first = np.unique(rivals[fittest_first], return_index=True)
    challengers = size + fittest_first[first]
    survivors = np.arange(size)
    survivors[places] = np.where(fitness[challengers] >= fitness[places], challengers, places)
    return survivors


@frozen
class Crowding:
    """Puts each child in the place of the most similar of `factor` individuals (De Jong, 1975).

    A share, `gap`, is replaced in each generation. Each of the `factor` is the least fit of
    `worst_of` drawn at random, as in the simple classifier system (Goldberg, 1989). It slows the
    loss of niches; `RestrictedTournament` stops it. Survivors keep their rows.
    Broods are small and genes are compared, so a child costs ten times what it does in other
    replacements.

    >>> two = Population(np.array([[0, 0, 0], [1, 1, 1]]), np.zeros((2, 1)), np.zeros(2))
    >>> Crowding(factor=20).replace(two, two.take([1]), None, Context(None, seed=1))
    array([0, 2])
    """

    factor: int = field(default=2, validator=whole(1, 10_000))
    gap: float = field(default=0.1, validator=number(0, 1))
    worst_of: int = field(default=1, validator=whole(1, 10_000))
    distance: Distance = field(default="genotype", validator=is_distance)

    def offspring(self, size: int) -> int:
        return GenerationGap(self.gap).offspring(size)

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        size, fitness = len(population), ctx.fitness(population)
        points = locate(population + children, self.distance, ctx)
        survivors, waiting = np.arange(size), size + np.arange(min(len(children), size))
        while len(waiting):  # Of children that pick the same place, all but one draw again.
            adults = np.flatnonzero(survivors < size)
            drawn = adults[below(ctx.rng, len(adults), (len(waiting) * self.factor, self.worst_of))]
            rivals = least(drawn, fitness[drawn]).reshape(-1, self.factor)
            places = least(rivals, points.between(waiting, rivals))
            survivors[places] = waiting
            waiting = waiting[survivors[places] != waiting]
        return survivors


@frozen
class Preselection:
    """Lets a child replace its worse parent, unless it is worse still (Cavicchio, 1970).

    It needs no distance. Use it with the selection `Everyone`.

    >>> two = Population(np.eye(2), np.array([[1.0], [9.0]]), np.zeros(2))
    >>> Preselection().replace(two, two.take([1]), np.array([[1, 0]]), Context(None))
    array([2, 1])
    """

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        fitness = ctx.fitness(population + children)
        return _challenge(least(parents, fitness[parents]), fitness)


@frozen
class DeterministicCrowding:
    """Lets each child challenge the parent that it resembles (Mahfoud, 1992).

    Two children are matched to their two parents so that the distances have the least sum.
    It has nothing to tune. Use it with the selection `Everyone`.

    >>> two = Population(np.array([[0, 0], [1, 1]]), np.array([[1.0], [9.0]]), np.zeros(2))
    >>> crowding = DeterministicCrowding(distance="genotype")
    >>> crowding.replace(two, two.take([1]), np.array([[0, 1]]), Context(None))
    array([0, 2])
    """

    distance: Distance = field(default="phenotype", validator=is_distance)

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        everyone = population + children
        young = np.arange(len(population), len(everyone))
        distances = locate(everyone, self.distance, ctx).between(young, parents)
        if parents.shape[1] == 2:  # Siblings are adjacent, and both keep sides or both swap.
            siblings = distances[: len(young) // 2 * 2].reshape(-1, 2, 2)
            siblings[:] = siblings.sum(axis=1, keepdims=True)
        return _challenge(least(parents, distances), ctx.fitness(everyone))


@frozen
class RestrictedTournament:
    """Lets each child challenge the most similar of a `window` drawn at random (Harik, 1995).

    It holds about a quarter as many peaks as the window is wide, whatever their heights, and
    needs no radius. Use it with the selection `Everyone`.
    Comparing each child with the whole window makes it several times dearer than other
    replacements.

    >>> two = Population(np.array([[0, 0], [1, 1]]), np.array([[1.0], [9.0]]), np.zeros(2))
    >>> tournament = RestrictedTournament(distance="genotype")
    >>> tournament.replace(two, two.take([1]), None, Context(None, seed=1))
    array([0, 2])
    """

    window: int = field(default=20, validator=whole(1, 10_000))
    distance: Distance = field(default="phenotype", validator=is_distance)

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        everyone = population + children
        young = np.arange(len(population), len(everyone))
        drawn = below(ctx.rng, len(population), (len(young), self.window))
        distances = locate(everyone, self.distance, ctx).between(young, drawn)
        return _challenge(least(drawn, distances), ctx.fitness(everyone))
