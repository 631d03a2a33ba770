"""Local search on tours."""

from __future__ import annotations

from time import perf_counter
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Steps
from panmix.arrays import Genes
from panmix.draws import blocks
from panmix.fields import whole
from panmix_tsp._distances import Graph
from panmix_tsp._moves import descend
from panmix_tsp._tour import UsesDistances, checked, graph_of

_CITIES_IN_BATCH = 20_000


@frozen
class _Descent(UsesDistances):
    multiobjective: ClassVar = False
    longest: ClassVar[int]
    best: int | None = field(default=None, validator=optional(whole(0)))

    def improve(self, population: Population, ctx: Context) -> Steps:
        graph = graph_of(ctx)
        chosen = population.order()[: self.best if ctx.generation else None]
        everyone, keep = [population], np.arange(size := len(population))
        # A few at a time, so that a run whose seconds end here has some of them evaluated.
        for part in blocks(len(chosen), len(graph.table), _CITIES_IN_BATCH):
            rows = chosen[part]
            tours = checked(population.genes[rows], graph)
            for tour in tours:
                self._descend(graph, tour, ctx.deadline)
            changed = (tours != population.genes[rows]).any(axis=1)
            if len(rows := rows[changed]):
                new = yield tours[changed].astype(population.genes.dtype)
                worse = population.take(rows).beats(new)
                keep[rows] = np.where(worse, rows, size + np.arange(len(rows)))
                everyone.append(new)
                size += len(rows)
        return Population.join(*everyone).take(keep)

    def _descend(self, graph: Graph, tour: Genes, deadline: float) -> None:
        """Look at near cities while that helps, then at all, until a whole pass finds nothing."""
        place, awake = np.empty_like(tour), np.ones(len(tour), bool)
        thorough, settled, now = False, False, perf_counter()
        while True:
            settled &= not descend(graph, tour, place, awake, self.longest, thorough)
            began, now = now, perf_counter()
            if now + 2 * (now - began) > deadline:
                return
            if not awake.any():
                if settled:
                    return
                awake[:] = thorough = settled = True


@frozen
class TwoOpt(_Descent):
    """2-opt local search: reverses sections of a tour until none shortens it (Croes, 1958).

    The moves that it tries are not evaluations: a changed tour costs one. Distances must be
    symmetric. Neighbour lists make it nearly linear from a greedy tour; from a random one the
    reversals take quadratic time.

    Args:
        best: How many of each generation's offspring to improve, or None for all. The first
            population is improved whole.

    >>> import panmix
    >>> from panmix_tsp import Cities, Tour
    >>> line = Cities([(x, 0) for x in range(12)])
    >>> ga = panmix.GA(size=4, operators=[], improver=TwoOpt())
    >>> panmix.minimize(line.length, Tour(line), ga, generations=0, seed=1).value
    22.0
    """

    longest: ClassVar = 0

    def check(self, ctx: Context) -> None:
        if graph_of(ctx).directed:
            raise ValueError("TwoOpt needs symmetric distances, and these are not: use OrOpt")


@frozen
class OrOpt(_Descent):
    """Or-opt local search: moves runs of up to three cities until none helps (Or, 1976).

    With symmetric distances it makes the moves of `TwoOpt` too, and with others it keeps every
    run's direction. Its costs are as for `TwoOpt`.

    Args:
        best: How many of each generation's offspring to improve, or None for all. The first
            population is improved whole.

    >>> import panmix
    >>> from panmix_tsp import Cities, Tour
    >>> line = Cities([(x, 0) for x in range(12)])
    >>> ga = panmix.GA(size=4, operators=[], improver=OrOpt())
    >>> panmix.minimize(line.length, Tour(line), ga, generations=0, seed=1).value
    22.0
    """

    longest: ClassVar = 3
