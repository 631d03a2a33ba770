"""Crossovers that build a tour from the edges of its parents."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import frozen

from panmix import Context
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import sites
from panmix_kernel import kernel, wide
from panmix_permutation._crossovers import Crossing
from panmix_permutation._genome import as_orders, check_pairs


@frozen
class EdgeRecombination(Crossing):
    """Edge recombination: builds a tour from both parents' edges (Whitley et al., 1989).

    It goes on to the neighbour with the fewest edges left. Choose it when only neighbours matter,
    in either direction. It visits the cities one by one, and so costs several times as much as PMX.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=40, operators=EdgeRecombination())
    >>> f = lambda x: abs(x - np.roll(x, 1)).sum()
    >>> parents = [[0, 2, 1, 3, 4, 5], [0, 1, 2, 4, 3, 5]] * 20
    >>> panmix.minimize(f, Permutation(6), ga, start=parents, generations=9, seed=1).value
    10.0
    """

    def vary(self, families: Genes, ctx: Context) -> Genes:
        rows = sites(ctx.rng, len(families), self.rate)
        parents = as_orders(check_pairs(families)[rows])
        families[rows] = _recombine(parents, ctx.rng.random(parents.shape))
        return families


@frozen
class _Alternation(Crossing):
    needs: ClassVar = "adjacency"

    def vary(self, families: Genes, ctx: Context) -> Genes:
        rows = sites(ctx.rng, len(families), self.rate)
        parents = as_orders(check_pairs(families)[rows])
        from_mate = self._turns(ctx.rng, parents.shape)
        families[rows] = _alternate(parents, from_mate, ctx.rng.random(parents.shape))
        return families

    def _turns(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Mask:
        """At which steps of its tour each child follows its mate."""
        raise NotImplementedError


@frozen
class AlternatingEdges(_Alternation):
    """Alternating-edges crossover: an edge from each parent in turn (Grefenstette et al., 1985).

    An edge that would close the tour early gives way to a random one. That is often, so it
    disrupts good tours.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_permutation import Adjacency
    >>> ga = panmix.GA(size=40, operators=AlternatingEdges())
    >>> f = lambda x: abs(x - np.roll(x, 1)).sum()
    >>> parents = [[0, 2, 1, 3, 4, 5], [0, 1, 2, 4, 3, 5]] * 20
    >>> panmix.minimize(f, Adjacency(6), ga, start=parents, generations=9, seed=1).value
    10.0
    """

    def _turns(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Mask:
        turns = np.zeros(shape, bool)
        turns[..., 1::2] = True
        return turns


@frozen
class SubtourChunks(_Alternation):
    """Subtour-chunks crossover: a stretch from each parent in turn (Grefenstette et al., 1985).

    It disrupts less than `AlternatingEdges`: the stretches are √n long on average. It visits the
    cities one by one, and so costs several times as much as PMX.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_permutation import Adjacency
    >>> ga = panmix.GA(size=40, operators=SubtourChunks())
    >>> f = lambda x: abs(x - np.roll(x, 1)).sum()
    >>> parents = [[0, 2, 1, 3, 4, 5], [0, 1, 2, 4, 3, 5]] * 20
    >>> panmix.minimize(f, Adjacency(6), ga, start=parents, generations=9, seed=1).value
    10.0
    """

    def _turns(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Mask:
        turns: Mask = np.logical_xor.accumulate(rng.random(shape) < shape[2] ** -0.5, axis=2)
        return turns


@kernel
def visit(city: int, step: int, tour: Indices, place: Indices) -> None:
    """Swap a city to a step of a tour under construction, so that the unvisited come after it.

    It is a compiled function, for the kernels of crossovers that build tours.

    Args:
        city: The one to visit.
        step: Its place in the tour.
        tour: The cities in their order, edited in place.
        place: For each city, its place in `tour`, kept up to date.

    >>> tour, place = np.arange(4), np.arange(4)
    >>> visit(2, 0, tour, place)
    >>> tour
    array([2, 1, 0, 3])
    """
    other = tour[step]
    tour[place[city]], place[other] = other, place[city]
    tour[step], place[city] = city, step


@kernel
def _alternate(parents: Genes, from_mate: Mask, draws: Floats) -> Genes:
    n = parents.shape[2]
    children, tour, place = np.empty(parents.shape, parents.dtype), np.arange(n), np.arange(n)
    for pair in range(len(parents)):
        for child in range(2):
            city = 0
            visit(city, 0, tour, place)
            for step in range(1, n):
                onward = wide(parents[pair, child ^ from_mate[pair, child, step - 1], city])
                if place[onward] < step:
                    onward = tour[step + int(draws[pair, child, step] * (n - step))]
                visit(onward, step, tour, place)
                children[pair, child, city], city = onward, onward
            children[pair, child, city] = 0
    return children


@kernel
def _recombine(parents: Genes, draws: Floats) -> Genes:
    n = parents.shape[2]
    children, tour, place = np.empty(parents.shape, parents.dtype), np.arange(n), np.arange(n)
    links, count, left = np.empty((n, 4), np.intp), np.empty(n, np.intp), np.empty(n, np.intp)
    for pair in range(len(parents)):
        _link(parents[pair], links, count)
        for child in range(2):
            for i in range(n):
                left[i] = count[i]
            city = wide(parents[pair, child, 0])
            for step in range(n):
                draw = draws[pair, child, step]
                if city < 0:
                    city = tour[step + int(draw * (n - step))]
                visit(city, step, tour, place)
                children[pair, child, step] = city
                onward, fewest, first = -1, 5, int(draw * 2**20) % max(count[city], 1)
                for k in range(first - count[city], first):  # From a random one, to break ties.
                    other = links[city, k + count[city] * (k < 0)]
                    left[other] -= 1
                    if place[other] > step and left[other] < fewest:
                        onward, fewest = other, left[other]
                city = onward
    return children


@kernel
def _link(pair: Genes, links: Indices, count: Indices) -> None:
    """List each city's distinct neighbours in the two tours."""
    count[:] = 0
    for parent in range(2):
        for i in range(pair.shape[1]):
            a, b = pair[parent, i - 1], pair[parent, i]
            known = a == b
            for k in range(count[a]):
                known |= links[a, k] == b
            if not known:
                links[a, count[a]], links[b, count[b]] = b, a
                count[a] += 1
                count[b] += 1
