"""Crossovers that follow the shorter of the parents' edges."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Genes
from panmix.draws import sites
from panmix.fields import probability, whole
from panmix_kernel import kernel, wide
from panmix_permutation import check_pairs, successors, visit
from panmix_tsp._distances import distance
from panmix_tsp._tour import UsesDistances, checked, graph_of


@frozen
class GreedyCrossover(UsesDistances):
    """Greedy crossover: leaves each city by the parents' shorter edge (Grefenstette et al., 1985).

    It starts at a random city, and an edge that would close the tour early gives way to a random
    one. Its tours keep crossings, so it wants `TwoOpt` beside it. It measures edges at every city,
    and so costs over ten times as much as PMX.

    Args:
        rate: The probability for each mating.

    >>> import panmix
    >>> from panmix_tsp import Cities, Tour
    >>> line = Cities([(x, 0) for x in range(12)])
    >>> ga = panmix.GA(size=50, operators=GreedyCrossover())
    >>> panmix.minimize(line.length, Tour(line), ga, generations=40, seed=1).value
    22.0
    """

    arity = 2
    rate: float = field(default=0.9, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        graph, rows = graph_of(ctx), sites(ctx.rng, len(families), self.rate)
        tours = checked(check_pairs(families)[rows], graph)
        _cross(graph.table, graph.rule, successors(tours), *self._fallback, ctx.rng, tours)
        families[rows] = tours
        return families

    @property
    def _fallback(self) -> tuple[bool, int]:
        """Whether to try the longer edge, and of how many random ones to take the shortest."""
        return False, 1


@frozen
class ModifiedGreedyCrossover(GreedyCrossover):
    """Modified greedy crossover: tries harder before it takes a random edge (Jog et al., 1989).

    If the shorter edge would close the tour early it takes the longer, and failing that the
    shortest of a few random ones. It costs about as much as `GreedyCrossover`.

    Args:
        rate: The probability for each mating.
        pool: Of how many random edges to take the shortest.

    >>> import panmix
    >>> from panmix_tsp import Cities, Tour
    >>> line = Cities([(x, 0) for x in range(12)])
    >>> ga = panmix.GA(size=50, operators=ModifiedGreedyCrossover())
    >>> panmix.minimize(line.length, Tour(line), ga, generations=40, seed=1).value
    22.0
    """

    pool: int = field(default=5, validator=whole(1, 1000))

    @property
    def _fallback(self) -> tuple[bool, int]:
        return True, int(self.pool)


@kernel
def _cross(
    table: Floats,
    rule: int,
    following: Genes,
    second_try: bool,
    pool: int,
    rng: np.random.Generator,
    children: Genes,
) -> None:
    n = following.shape[2]
    tour, place = np.arange(n), np.arange(n)
    for pair in range(len(following)):
        for child in range(2):
            visit(int(rng.random() * n), 0, tour, place)
            for step in range(1, n):
                city = tour[step - 1]
                onward = wide(following[pair, child, city])
                other = wide(following[pair, 1 - child, city])
                if distance(table, rule, city, other) < distance(table, rule, city, onward):
                    onward, other = other, onward
                if second_try and place[onward] < step:
                    onward = other
                if place[onward] < step:
                    least = np.inf
                    for _ in range(pool):
                        other = tour[step + int(rng.random() * (n - step))]
                        gap = distance(table, rule, city, other)
                        if gap < least:
                            onward, least = other, gap
                visit(onward, step, tour, place)
            for i in range(n):
                children[pair, child, i] = tour[i]
