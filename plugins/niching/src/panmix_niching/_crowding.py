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


def _cheapest(options: Indices, costs: Floats) -> Indices:
    """Of each row of options, the first with the least cost."""
    chosen: Indices = options[np.arange(len(options)), costs.argmin(axis=1)]
    return chosen


def _compete(rivals: Indices, fitness: Floats) -> Indices:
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
    """Crowding: each child replaces the most similar of a few individuals (De Jong, 1975).

    It slows the loss of niches; choose `RestrictedTournament` to stop it. Survivors keep their
    rows. There are few offspring at a time and their genes are compared, so a child costs ten
    times what it does in other replacements.

    Args:
        factor: The crowding factor: with how many individuals a child is compared.
        gap: The generation gap: the share of the population that each generation replaces.
        worst_of: Each of those compared is the least fit of so many drawn at random, as in the
            simple classifier system (Goldberg, 1989).
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=20, operators=[], replacement=Crowding(factor=200))
    >>> start = ["1111"] * 10 + ["0000"] * 10
    >>> result = panmix.maximize(sum, Bits(4), ga, start=start, generations=100, seed=1)
    >>> int((result.population.values == 0).sum())  # Copies replace only their own kind.
    10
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
            rivals = _cheapest(drawn, fitness[drawn]).reshape(-1, self.factor)
            places = _cheapest(rivals, points.between(waiting, rivals))
            survivors[places] = waiting
            waiting = waiting[survivors[places] != waiting]
        return survivors


@frozen
class Preselection:
    """Preselection: a child replaces its worse parent, unless it is worse still (Cavicchio, 1970).

    Choose it to keep diversity where no distance makes sense. Use it with the selection `Everyone`.

    >>> import panmix
    >>> from panmix_operators import Everyone
    >>> from panmix_real import Gaussian, Real
    >>> nudge = Gaussian(sigma=0.02)
    >>> ga = panmix.GA(selection=Everyone(), operators=nudge, replacement=Preselection())
    >>> waves = lambda x: x[0] / 50 - np.sin(np.pi * x[0] / 2) ** 2  # Five minima, lowest at 1.
    >>> x = panmix.minimize(waves, Real([(0, 10)]), ga, generations=40, seed=1).population.x
    >>> [peak for peak in (1, 3, 5, 7, 9) if (abs(x - peak) < 0.2).sum() > 5]
    [1, 3, 5, 7, 9]
    """

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        fitness = ctx.fitness(population + children)
        return _compete(_cheapest(parents, fitness[parents]), fitness)


@frozen
class DeterministicCrowding:
    """Deterministic crowding: each child competes with the parent most like it (Mahfoud, 1992).

    Two children are matched to their two parents so that the distances have the least sum. Choose
    it to keep most peaks with nothing to tune. Use it with the selection `Everyone`.

    Args:
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.

    >>> import panmix
    >>> from panmix_operators import Everyone
    >>> from panmix_real import Real
    >>> ga = panmix.GA(size=60, selection=Everyone(), replacement=DeterministicCrowding())
    >>> waves = lambda x: x[0] / 50 - np.sin(np.pi * x[0] / 2) ** 2  # Five minima, lowest at 1.
    >>> x = panmix.minimize(waves, Real([(0, 10)]), ga, generations=40, seed=1).population.x
    >>> sum(bool(abs(x - peak).min() < 0.2) for peak in (1, 3, 5, 7, 9)) >= 4
    True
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
        return _compete(_cheapest(parents, distances), ctx.fitness(everyone))


@frozen
class RestrictedTournament:
    """Restricted tournament selection: each child competes with a similar individual (Harik, 1995).

    Try it first: it keeps peaks of any height, and needs no radius. Use it with the selection
    `Everyone`. Comparing each child with the whole window makes it several times slower than other
    replacements.

    Args:
        window: The window size: a child meets the most similar of so many drawn at random. About a
            quarter as many peaks are kept.
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.

    >>> import panmix
    >>> from panmix_operators import Everyone
    >>> from panmix_real import Real
    >>> ga = panmix.GA(size=60, selection=Everyone(), replacement=RestrictedTournament())
    >>> waves = lambda x: x[0] / 50 - np.sin(np.pi * x[0] / 2) ** 2  # Five minima, lowest at 1.
    >>> x = panmix.minimize(waves, Real([(0, 10)]), ga, generations=40, seed=1).population.x
    >>> [peak for peak in (1, 3, 5, 7, 9) if abs(x - peak).min() < 0.2]
    [1, 3, 5, 7, 9]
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
        return _compete(_cheapest(drawn, distances), ctx.fitness(everyone))
