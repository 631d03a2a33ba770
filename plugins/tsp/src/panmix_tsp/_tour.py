"""The genome that carries the distances to the operators."""

from __future__ import annotations

from typing import ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.fields import flag, rule
from panmix.protocols import provides
from panmix.traits import Ordering
from panmix_kernel import kernel
from panmix_permutation import Permutation, as_orders, visit
from panmix_tsp._cities import Cities
from panmix_tsp._distances import Graph, distance

_SKIP = 0.2  # The chance of passing over a near city, which keeps greedy samples diverse.
_MOST_SCANNED = 2000  # Unvisited cities to look at when all the near ones are taken.


class HasCities(Ordering, Protocol):
    """The trait "distances": the genes are an ordering of cities, which make a round trip."""

    @property
    def cities(self) -> Cities:
        """Those that the genes number."""


@frozen
class Tour(Permutation):
    """Travelling-salesman tour: an ordering whose operators may look at the distances.

    Args:
        cities: Those to visit.
        greedy: Whether samples are randomised nearest-neighbour tours (Rosenkrantz, Stearns and
            Lewis, 1977), which leave local search far less to do, and not uniformly random.

    >>> import panmix
    >>> square = Cities([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> panmix.minimize(square.length, Tour(square), evaluations=50, seed=1).value
    4.0
    """

    traits: ClassVar = ("ordering", "distances")
    cities: Cities = field(validator=rule(lambda x: isinstance(x, Cities), "a Cities"))
    greedy: bool = field(default=False, validator=flag, kw_only=True)
    items: int = field(init=False, repr=False)

    @items.default
    def _count(self) -> int:
        return len(self.cities) if isinstance(self.cities, Cities) else 1

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        tours = super().sample(n, rng)
        for row in range(n * self.greedy):
            tour = tours[row].astype(np.intp)
            skips = rng.geometric(1 - _SKIP, self.length) - 1
            _nearest_neighbour(self.cities._graph, tour, np.empty_like(tour), skips)
            tours[row] = tour
        return tours


class UsesDistances:
    """A component that looks at the distances."""

    needs: ClassVar = "distances"

    def check(self, ctx: Context) -> None:
        graph_of(ctx)


def graph_of(ctx: Context) -> Graph:
    """The distances of the run's genome."""
    if not provides(ctx.genome, HasCities):
        name = type(ctx.genome).__name__
        raise ValueError(f"this component needs the distances that a Tour has, got {name}")
    return ctx.genome.cities._graph


def checked(tours: Genes, graph: Graph) -> Genes:
    """A copy of tours that is safe for the kernels, and of the one type they are compiled for."""
    if tours.shape[-1] != len(graph.table):
        raise ValueError(f"a tour needs {len(graph.table)} cities, got {tours.shape[-1]}")
    return as_orders(tours).astype(np.int32)


@kernel
def _nearest_neighbour(graph: Graph, tour: Indices, place: Indices, skips: Indices) -> None:
    """Go on to the nearest unvisited city, or the one that is `skips` further down the list."""
    table, rule, _, near = graph
    n = len(tour)
    for i in range(n):
        place[tour[i]] = i
    for step in range(1, n):
        city, onward, skipped = tour[step - 1], -1, 0
        for k in range(near.shape[1]):
            if place[near[city, k]] >= step:
                onward = near[city, k]
                skipped += 1
                if skipped > skips[step]:
                    break
        if onward < 0:
            least = np.inf
            for i in range(step, min(step + _MOST_SCANNED, n)):
                gap = distance(table, rule, city, tour[i])
                if gap < least:
                    onward, least = tour[i], gap
        visit(onward, step, tour, place)
