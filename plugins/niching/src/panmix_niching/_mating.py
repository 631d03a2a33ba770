"""Matings that restrict who breeds with whom."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import flag, positive, whole
from panmix_niching._crowding import least
from panmix_niching._distance import Distance, is_distance, locate


@frozen
class Courtship:
    """The head of each family comes from the pool in turn, and picks its mates from the rest.

    For each mate it meets a number of `candidates`, and takes the first that it minds least.
    """

    candidates: int = field(default=30, validator=whole(1, 10_000), kw_only=True)

    def _dislike(self, heads: Indices, met: Indices, among: Population, ctx: Context) -> Floats:
        """How much each head (n,) minds each of the candidates that it has met (n, k)."""
        raise NotImplementedError

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context) -> Indices:
        families = pool[: len(pool) // arity * arity].reshape(-1, arity).copy()
        if arity > 1:
            heads = families[:, 0].repeat(arity - 1)
            met = pool[below(ctx.rng, len(pool), (len(heads), self.candidates))]
            met[:, 0] = families[:, 1:].ravel()  # Where they suit, the pool's own families stand.
            dislike = self._dislike(heads, met, population, ctx)
            dislike = np.where(met == heads[:, None], np.inf, dislike)
            families[:, 1:] = least(met, dislike).reshape(-1, arity - 1)
        return families


@frozen
class NearMating(Courtship):
    """Mates individuals that are within `radius` of each other (Deb and Goldberg, 1989).

    Parents from two peaks mostly have children in the valley, which this prevents. Use it with
    `Sharing` of the same radius. If none of the `candidates` is so near, the nearest is taken.

    >>> four = Population(np.array([[0, 0], [1, 1], [0, 0], [1, 1]]), None, np.zeros(4))
    >>> NearMating(distance="genotype").pair(np.array([0, 1, 3, 2]), four, 2, Context(None, 1))
    array([[0, 2],
           [3, 1]])
    """

    radius: float = field(default=0.1, validator=positive)
    distance: Distance = field(default="phenotype", validator=is_distance)

    def _dislike(self, heads: Indices, met: Indices, among: Population, ctx: Context) -> Floats:
        distances = locate(among, self.distance, ctx).between(heads, met)
        return np.where(distances < self.radius, 0, distances)


@frozen
class Assortative(Courtship):
    """Mates like with like, or if `negative` with unlike (Hollstien, 1971).

    Each takes the most, or the least, similar of a few `candidates`. The first keeps species
    apart without a radius; the second puts off convergence.

    >>> four = Population(np.array([[0, 0], [1, 1], [0, 0], [0, 1]]), None, np.zeros(4))
    >>> unlike = Assortative(negative=True, distance="genotype", candidates=30)
    >>> unlike.pair(np.array([0, 2, 1, 3]), four, 2, Context(None, seed=1))[0]
    array([0, 1])
    """

    negative: bool = field(default=False, validator=flag)
    distance: Distance = field(default="phenotype", validator=is_distance)
    candidates: int = field(default=5, validator=whole(1, 10_000), kw_only=True)

    def _dislike(self, heads: Indices, met: Indices, among: Population, ctx: Context) -> Floats:
        distances = locate(among, self.distance, ctx).between(heads, met)
        return -distances if self.negative else distances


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
        families = pool[: len(pool) // arity * arity].reshape(-1, arity).copy()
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
    >>> [mating.pair(np.array([0, 1, 3, 2]), four, 2, ctx)[0].tolist() for _ in range(2)]
    [[0, 2], [0, 1]]
    """

    multiobjective: ClassVar = False
    clans: int = field(default=5, validator=whole(1, 10_000))
    distance: Distance = field(default="phenotype", validator=is_distance)

    def _dislike(self, heads: Indices, met: Indices, among: Population, ctx: Context) -> Floats:
        n, count, state = len(among), self.clans, ctx.state
        if "chiefs" not in state:
            state["chiefs"] = among.take(np.resize(ctx.rng.permutation(n), count))
            state["means"] = np.full(count, -np.inf)
        chiefs = np.broadcast_to(n + np.arange(count), (n, count))
        points = locate(among + state["chiefs"], self.distance, ctx)
        clan = points.between(np.arange(n), chiefs).argmin(axis=1)

        sizes = np.bincount(clan, minlength=count)
        means = np.bincount(clan, among.fitness() / sizes[clan], count)
        rising = means > state["means"]
        order = among.order()
        present, first = np.unique(clan[order], return_index=True)
        successors = below(ctx.rng, n, count)
        successors[present] = order[first]
        state["chiefs"], state["means"] = among.take(successors), np.where(sizes, means, -np.inf)
        dislike: Floats = 1.0 * ((clan[met] == clan[heads, None]) != rising[clan[heads], None])
        return dislike
