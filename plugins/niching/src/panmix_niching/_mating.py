"""Matings that restrict who breeds with whom."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, TypeAlias

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import flag, positive, whole
from panmix_niching._distance import Distance, is_distance, locate

Dislike: TypeAlias = Callable[[Indices, Indices], Floats]
"""How ill each of some individuals (n,) goes with each of its own mates (n, k)."""


def _families(pool: Indices, arity: int) -> Indices:
    return pool[: len(pool) // arity * arity].reshape(-1, arity).copy()


@frozen
class Courtship:
    """Families meet two by two, for some `rounds`, and exchange a member if that suits them better.

    Everyone keeps the matings that selection gave it. Drawing mates afresh would add drift,
    which loses small niches.
    """

    rounds: int = field(default=30, validator=whole(1, 10_000), kw_only=True)

    def _dislike(self, population: Population, ctx: Context) -> Dislike:
        raise NotImplementedError

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context) -> Indices:
        families = _families(pool, arity)
        if arity == 1 or len(families) < 2:
            return families
        dislike, half = self._dislike(population, ctx), len(families) // 2
        costs = dislike(families[:, 0], families[:, 1:]).sum(axis=1)
        for turn in range(self.rounds):
            if not costs.any():
                break
            meeting = ctx.rng.permutation(len(families))[: 2 * half].reshape(2, half)
            left, right = trial = families[meeting]
            left[:, -1], right[:, turn % arity] = right[:, turn % arity].copy(), left[:, -1].copy()
            rows = trial.reshape(-1, arity)
            new = dislike(rows[:, 0], rows[:, 1:]).sum(axis=1).reshape(2, half)
            better = new.sum(axis=0) < costs[meeting].sum(axis=0)
            changed = meeting[:, better]
            families[changed], costs[changed] = trial[:, better], new[:, better]
        return families


@frozen
class NearMating(Courtship):
    """Mates individuals that are within `radius` of each other (Deb and Goldberg, 1989).

    Parents from two peaks mostly have children in the valley, which this prevents. Use it with
    `Sharing` of the same radius. Whoever finds no such mate in `rounds` meetings takes another.

    >>> four = Population(np.array([[0, 0], [1, 1], [0, 0], [1, 1]]), None, np.zeros(4))
    >>> NearMating(distance="genotype").pair(np.arange(4), four, 2, Context(None, 1)) % 2
    array([[0, 0],
           [1, 1]])
    """

    radius: float = field(default=0.1, validator=positive)
    distance: Distance = field(default="phenotype", validator=is_distance)

    def _dislike(self, population: Population, ctx: Context) -> Dislike:
        points = locate(population, self.distance, ctx)
        return lambda heads, mates: (points.between(heads, mates) >= self.radius).astype(float)


@frozen
class Assortative(Courtship):
    """Mates like with like, or if `negative` with unlike (Hollstien, 1971).

    The first keeps species apart without a radius; the second puts off convergence. More `rounds`
    of meetings make the choice stricter.

    >>> four = Population(np.array([[0, 0], [1, 1], [0, 0], [1, 1]]), None, np.zeros(4))
    >>> unlike = Assortative(negative=True, distance="genotype")
    >>> (unlike.pair(np.array([0, 2, 1, 3]), four, 2, Context(None)) % 2).sum(axis=1)
    array([1, 1])
    """

    negative: bool = field(default=False, validator=flag)
    distance: Distance = field(default="phenotype", validator=is_distance)
    rounds: int = field(default=10, validator=whole(1, 10_000), kw_only=True)

    def _dislike(self, population: Population, ctx: Context) -> Dislike:
        points = locate(population, self.distance, ctx)

        def dislike(heads: Indices, mates: Indices) -> Floats:
            distances = points.between(heads, mates)
            costs = 1 / (1 + distances) if self.negative else distances
            return np.where(mates == heads[:, None], np.inf, costs)  # Nothing comes of selfing.

        return dislike


@frozen
class LineBreeding:
    """Makes the champion a parent in every family (Hollstien, 1971).

    It is quick on one peak, and loses all others.

    >>> three = Population(np.eye(3), np.array([[1.0], [9.0], [5.0]]), np.zeros(3))
    >>> LineBreeding().pair(np.array([0, 2, 2, 0]), three, 2, Context(None))
    array([[0, 1],
           [2, 1]])
    """

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context) -> Indices:
        families = _families(pool, arity)
        if arity > 1:
            fitness = ctx.fitness(population)
            families[:, -1] = ctx.rng.choice(np.flatnonzero(fitness == fitness.max()))
        return families


@frozen
class Inbreeding(Courtship):
    """Breeds within each clan while it improves, and across clans when not (Hollstien, 1971).

    This is inbreeding with intermittent crossbreeding. A clan is those nearest to its chief, and
    its best member is the next chief. It improves if its mean score has risen in a generation.
    One that dies out is founded anew by a random individual.

    >>> four = Population(np.array([[0, 0], [1, 1], [0, 0], [1, 1]]), np.ones((4, 1)), np.zeros(4))
    >>> mating, ctx = Inbreeding(clans=2, distance="genotype"), Context(None, seed=2)
    >>> [np.ptp(mating.pair(np.arange(4), four, 2, ctx) % 2, axis=1).tolist() for _ in range(2)]
    [[0, 0], [1, 1]]
    """

    multiobjective: ClassVar = False
    clans: int = field(default=5, validator=whole(1, 10_000))
    distance: Distance = field(default="phenotype", validator=is_distance)

    def _dislike(self, population: Population, ctx: Context) -> Dislike:
        n, count, state = len(population), self.clans, ctx.state
        if "chiefs" not in state:
            state["chiefs"] = population.take(np.resize(ctx.rng.permutation(n), count))
            state["means"] = np.full(count, -np.inf)
        chiefs = np.broadcast_to(n + np.arange(count), (n, count))
        points = locate(population + state["chiefs"], self.distance, ctx)
        clan = points.between(np.arange(n), chiefs).argmin(axis=1)

        sizes = np.bincount(clan, minlength=count)
        means = np.bincount(clan, population.fitness() / sizes[clan], count)
        rising = means > state["means"]
        order = population.order()
        present, first = np.unique(clan[order], return_index=True)
        successors = below(ctx.rng, n, count)
        successors[present] = order[first]
        state["chiefs"], state["means"] = (
            population.take(successors),
            np.where(sizes, means, -np.inf),
        )

        def dislike(heads: Indices, mates: Indices) -> Floats:
            own, other = clan[heads, None], clan[mates]
            kin = own == other
            unwilling: Floats = np.add(kin != rising[own], kin != rising[other], dtype=float)
            return unwilling

        return dislike
