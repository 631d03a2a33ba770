"""The genome that carries the distances to the operators."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.fields import flag, rule
from panmix_kernel import kernel
from panmix_permutation import Permutation, as_orders, visit
from panmix_tsp._cities import Cities
from panmix_tsp._distances import Atlas, distance

_WHIM = 0.2  # The chance of passing over a near city, which keeps greedy samples diverse.
_MOST_SCANNED = 2000  # Unvisited cities to look at when all the near ones are taken.


@frozen
class Tour(Permutation):
    """A round trip through `cities`: an ordering whose operators may look at the distances.

    Samples are uniformly random, or with `greedy` they go from a random city to a near one each
    time (Rosenkrantz, Stearns and Lewis, 1977), which leaves local search far less to do.

    >>> square = Cities([(0, 0), (1, 1), (0, 1), (1, 0)])
    >>> Tour(square).sample(2, np.random.default_rng(1)).shape
    (2, 4)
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
            skips = rng.geometric(1 - _WHIM, self.length) - 1
            _wander(self.cities._atlas, tour, np.empty_like(tour), skips)
            tours[row] = tour
        return tours


class Informed:
    """A component that looks at the distances."""

    needs: ClassVar = "distances"

    def check(self, ctx: Context) -> None:
        atlas_of(ctx)


def atlas_of(ctx: Context) -> Atlas:
    """The distances of the run's genome."""
    if not isinstance(ctx.genome, Tour):
        name = type(ctx.genome).__name__
        raise ValueError(f"this component needs the distances that a Tour has, got {name}")
    return ctx.genome.cities._atlas


def checked(tours: Genes, atlas: Atlas) -> Genes:
    """A copy of tours that is safe for the kernels, and of the one type they are compiled for."""
    if tours.shape[-1] != len(atlas.table):
        raise ValueError(f"a tour needs {len(atlas.table)} cities, got {tours.shape[-1]}")
    return as_orders(tours).astype(np.int32)


@kernel
def _wander(atlas: Atlas, tour: Indices, place: Indices, skips: Indices) -> None:
    """Go on to the nearest unvisited city, or the one that is `skips` further down the list."""
    table, rule, _, near = atlas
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
