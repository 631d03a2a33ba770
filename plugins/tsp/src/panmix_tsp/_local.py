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
from panmix_tsp._distances import Atlas
from panmix_tsp._moves import descend
from panmix_tsp._tour import Informed, atlas_of, checked

_CITIES_IN_BATCH = 20_000


@frozen
class _Descent(Informed):
    multiobjective: ClassVar = False
    longest: ClassVar[int]
    best: int | None = field(default=None, validator=optional(whole(0)))

    def improve(self, population: Population, ctx: Context) -> Steps:
        atlas = atlas_of(ctx)
        chosen = population.order()[: self.best if ctx.generation else None]
        everyone, keep = [population], np.arange(size := len(population))
        # A few at a time, so that a run whose seconds end here has some of them evaluated.
        for part in blocks(len(chosen), len(atlas.table), _CITIES_IN_BATCH):
            rows = chosen[part]
            tours = checked(population.genes[rows], atlas)
            for tour in tours:
                self._descend(atlas, tour, ctx.deadline)
            changed = (tours != population.genes[rows]).any(axis=1)
            if len(rows := rows[changed]):
                new = yield tours[changed].astype(population.genes.dtype)
                worse = population.take(rows).beats(new)
                keep[rows] = np.where(worse, rows, size + np.arange(len(rows)))
                everyone.append(new)
                size += len(rows)
        return Population.join(*everyone).take(keep)

    def _descend(self, atlas: Atlas, tour: Genes, deadline: float) -> None:
        """Look at near cities while that helps, then at all, until a whole pass finds nothing."""
        place, awake = np.empty_like(tour), np.ones(len(tour), bool)
        thorough, settled, now = False, False, perf_counter()
        while True:
            settled &= not descend(atlas, tour, place, awake, self.longest, thorough)
            began, now = now, perf_counter()
            if now + 2 * (now - began) > deadline:
                return
            if not awake.any():
                if settled:
                    return
                awake[:] = thorough = settled = True


@frozen
class TwoOpt(_Descent):
    """Reverses sections of a tour until none of them shortens it (Croes, 1958).

    It improves all of the first population, and the `best` few of each brood, or all with None.
    The moves that it tries are not evaluations: a changed tour costs one. Distances must be
    symmetric. Neighbour lists make it nearly linear from a greedy tour; from a random one the
    reversals take quadratic time.

    >>> from panmix_tsp import Cities, Tour
    >>> ctx = Context(Tour(square := Cities([(0, 0), (0, 1), (1, 1), (1, 0)])))
    >>> crossed = Population(np.array([[0, 2, 1, 3]]), np.zeros((1, 1)), np.zeros(1))
    >>> square.lengths(next(TwoOpt().improve(crossed, ctx)))
    array([4.])
    """

    longest: ClassVar = 0

    def check(self, ctx: Context) -> None:
        if atlas_of(ctx).directed:
            raise ValueError("TwoOpt needs symmetric distances, and these are not: use OrOpt")


@frozen
class OrOpt(_Descent):
    """Moves runs of up to three cities to better places, until none helps (Or, 1976).

    With symmetric distances it makes the moves of `TwoOpt` too, and with others it keeps every
    run's direction. `best` and the costs are as for `TwoOpt`.

    >>> from panmix_tsp import Cities, Tour
    >>> one_way = Cities(matrix=[[0, 1, 9], [9, 0, 1], [1, 9, 0]])
    >>> backwards = Population(np.array([[2, 1, 0]]), np.zeros((1, 1)), np.zeros(1))
    >>> one_way.lengths(next(OrOpt().improve(backwards, Context(Tour(one_way)))))
    array([3.])
    """

    longest: ClassVar = 3
