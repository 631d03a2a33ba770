"""Matings that restrict who breeds with whom."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import flag, positive, whole
from panmix_niching._distance import Distance, is_distance, locate

MatingCost: TypeAlias = Callable[[Indices, Indices], Floats]
"""How badly each of some individuals (n,) is matched with each of its own mates (n, k)."""


def _families(pool: Indices, arity: int) -> Indices:
    return pool[: len(pool) // arity * arity].reshape(-1, arity).copy()


@frozen
class PairwiseExchange:
    """Base of matings: families meet in pairs, and exchange a member if that lowers their cost.

    Everyone keeps the matings that selection gave it. Drawing mates afresh would add drift,
    which loses small niches.
    """

    rounds: int = field(default=30, validator=whole(1, 10_000), kw_only=True)

    def _cost(self, population: Population, ctx: Context[Any]) -> MatingCost:
        raise NotImplementedError

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context) -> Indices:
        families = _families(pool, arity)
        if arity == 1 or len(families) < 2:
            return families
        cost, half = self._cost(population, ctx), len(families) // 2
        costs = cost(families[:, 0], families[:, 1:]).sum(axis=1)
        for turn in range(self.rounds):
            if not costs.any():
                break
            meeting = ctx.rng.permutation(len(families))[: 2 * half].reshape(2, half)
            left, right = trial = families[meeting]
            left[:, -1], right[:, turn % arity] = right[:, turn % arity].copy(), left[:, -1].copy()
            rows = trial.reshape(-1, arity)
            new = cost(rows[:, 0], rows[:, 1:]).sum(axis=1).reshape(2, half)
            better = new.sum(axis=0) < costs[meeting].sum(axis=0)
            changed = meeting[:, better]
            families[changed], costs[changed] = trial[:, better], new[:, better]
        return families


@frozen
class NearMating(PairwiseExchange):
    """Mating restriction: mates individuals that are near each other (Deb and Goldberg, 1989).

    Parents from two peaks mostly have children in the valley, which this prevents. Use it with
    `Sharing` of the same radius. An individual that finds no such mate takes another.

    Args:
        radius: The mating radius, σ_mating.
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.
            The named distances run from 0 to 1.
        rounds: How many times each family meets another to exchange a member.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational, Uniform
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=20, mating=NearMating(), operators=Uniform(rate=1), **parts)
    >>> start = ["0" * 30, "1" * 30] * 10
    >>> result = panmix.maximize(sum, Bits(30), ga, start=start, generations=1, seed=1)
    >>> np.unique(result.population.values).tolist()  # There are no hybrids.
    [0.0, 30.0]
    """

    radius: float = field(default=0.1, validator=positive)
    distance: Distance = field(default="phenotype", validator=is_distance)

    def _cost(self, population: Population, ctx: Context) -> MatingCost:
        points = locate(population, self.distance, ctx)
        return lambda firsts, mates: (points.between(firsts, mates) >= self.radius).astype(float)


@frozen
class Assortative(PairwiseExchange):
    """Assortative mating: mates like with like, or with unlike (Hollstien, 1971).

    Choose the positive kind to keep species apart without a radius, and the negative kind to put
    off convergence.

    Args:
        negative: Whether unlike individuals are mated.
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.
        rounds: How many times each family meets another to exchange a member.
            More make the choice stricter.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational, Uniform
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=20, mating=Assortative(True), operators=Uniform(rate=1), **parts)
    >>> start = ["0" * 30, "1" * 30] * 10
    >>> result = panmix.maximize(sum, Bits(30), ga, start=start, generations=1, seed=1)
    >>> bool(np.isin(result.population.values, [0, 30]).sum() <= 4)  # Nearly all are hybrids.
    True
    """

    negative: bool = field(default=False, validator=flag)
    distance: Distance = field(default="phenotype", validator=is_distance)
    rounds: int = field(default=10, validator=whole(1, 10_000), kw_only=True)

    def _cost(self, population: Population, ctx: Context) -> MatingCost:
        points = locate(population, self.distance, ctx)

        def cost(firsts: Indices, mates: Indices) -> Floats:
            distances = points.between(firsts, mates)
            costs = 1 / (1 + distances) if self.negative else distances
            return np.where(mates == firsts[:, None], np.inf, costs)  # Nothing comes of selfing.

        return cost


@frozen
class LineBreeding:
    """Line breeding: the fittest individual is a parent in every family (Hollstien, 1971).

    Choose it for quick progress on one peak. It loses all others.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational, Uniform
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=20, mating=LineBreeding(), operators=Uniform(rate=1), **parts)
    >>> start = ["0" * 30] * 19 + ["1" * 30]
    >>> result = panmix.maximize(sum, Bits(30), ga, start=start, generations=1, seed=1)
    >>> bool(result.population.values.min() > 0)  # Every child has some of the best one's genes.
    True
    """

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context) -> Indices:
        families = _families(pool, arity)
        if arity > 1:
            fitness = ctx.fitness(population)
            families[:, -1] = ctx.rng.choice(np.flatnonzero(fitness == fitness.max()))
        return families


@frozen
class Inbreeding(PairwiseExchange):
    """Inbreeding with intermittent crossbreeding (Hollstien, 1971).

    Individuals breed within their clan while its mean score rises, and across clans when it does
    not. Choose it to climb several peaks apart before they are combined. A clan is those nearest to
    its leader, and its best member is the next leader. One that dies out gets a random leader.

    Args:
        clans: How many there are.
        distance: "phenotype", "genotype", "objectives", or a function of two decoded individuals.
        rounds: How many times each family meets another to exchange a member.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational, Uniform
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=20, mating=Inbreeding(12), operators=Uniform(rate=1), **parts)
    >>> start = ["0" * 30, "1" * 30] * 10
    >>> result = panmix.maximize(sum, Bits(30), ga, start=start, generations=1, seed=1)
    >>> np.unique(result.population.values).tolist()  # At first, the clans keep to themselves.
    [0.0, 30.0]
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1
    clans: int = field(default=5, validator=whole(1, 10_000))
    distance: Distance = field(default="phenotype", validator=is_distance)

    def _cost(self, population: Population, ctx: Context) -> MatingCost:
        n, count, state = len(population), self.clans, ctx.state
        if "leaders" not in state:
            state["leaders"] = population.take(np.resize(ctx.rng.permutation(n), count))
            state["means"] = np.full(count, -np.inf)
        leaders = np.broadcast_to(n + np.arange(count), (n, count))
        points = locate(population + state["leaders"], self.distance, ctx)
        clan = points.between(np.arange(n), leaders).argmin(axis=1)

        sizes = np.bincount(clan, minlength=count)
        means = np.bincount(clan, population.fitness() / sizes[clan], count)
        rising = means > state["means"]
        order = population.order()
        present, first = np.unique(clan[order], return_index=True)
        successors = below(ctx.rng, n, count)
        successors[present] = order[first]
        state["leaders"], state["means"] = (
            population.take(successors),
            np.where(sizes, means, -np.inf),
        )

        def cost(firsts: Indices, mates: Indices) -> Floats:
            own, other = clan[firsts, None], clan[mates]
            kin = own == other
            unwilling: Floats = np.add(kin != rising[own], kin != rising[other], dtype=float)
            return unwilling

        return cost
