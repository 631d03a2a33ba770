"""Telling `abs(h) - tolerance` from other constraints, by the sharp turn where h is 0."""

from __future__ import annotations

import numpy as np

from panmix import Asking, Context, Population
from panmix.arrays import Floats
from panmix.cube import UnitCube
from panmix_multiobjective._projection import project

_MOST_ADVANCES = 10
_REFINEMENTS = 5


class Line:
    """A constraint along its path of steepest descent. A place is the fall that slopes predict."""

    def __init__(
        self, base: Population, column: int, slopes: Floats, cube: UnitCube, ctx: Context
    ) -> None:
        assert base.constraints is not None
        self._base, self._column, self._slopes = base, column, slopes
        self._cube, self._rng = cube, ctx.rng
        self._top: float = base.constraints.item(0, column)
        self._places, self._values = np.zeros(1), np.array([self._top])

    @property
    def least(self) -> float:
        """The lowest value so far."""
        return float(self._values.min())

    def kink(self, depth: float) -> Asking[float | None]:
        """The tolerance, if the constraint falls to within `depth` of 0 and turns sharply there."""
        if self._top <= 0 or not self._slopes.any():
            return None
        yield from self._try(self._top / 2)
        for _ in range(_MOST_ADVANCES):
            places, values = self._places, self._values
            if values.min() < -depth or values.argmin() < max(len(values) - 1, 1):
                break
            # The secant's step to 0, or further once that is passed.
            step = (places[-1] - places[-2]) * values[-1] / (values[-2] - values[-1])
            step = min(max(step, -3 * step, self._least_step(places[-1])), 3 * places[-1])
            yield from self._try(places[-1] + step)
            if len(self._places) == len(places):  # The path ends at the bounds.
                yield from self._try(places[-2:].mean())
        for _ in range(_REFINEMENTS):
            lowest = int(self._values.argmin())
            if not 0 < lowest < len(self._values) - 1 or self._values[lowest] < -depth:
                return None
            yield from self._try(*self._towards_vertex(lowest))
        place, least = self._places[self._values.argmin()], self._values.min()
        if not -depth <= least <= 1e-3 * self._top:
            return None
        step = self._least_step(place)
        flanks = yield from self._try(place - step, place + step)
        sharp = flanks.min() - least > 0.05 * step * self._top / place
        return -least if sharp else None

    def _least_step(self, place: float) -> float:
        return float(max(0.01 * place, np.abs(self._slopes * self._cube.steps).max()))

    def _towards_vertex(self, lowest: int) -> tuple[float, float]:
        """The vertex of a V through the lowest point and its neighbours, and a place beyond it."""
        three = slice(lowest - 1, lowest + 2)
        places, values = self._places[three], self._values[three]
        left, right = np.abs(np.diff(values) / np.diff(places))
        side, slope = (1, left) if left > right else (-1, right)
        vertex = (places[1] + places[1 + side] + side * (values[1] - values[1 + side]) / slope) / 2
        return vertex, places[1] + side * 2 * abs(values[1]) / slope

    def _try(self, *places: float) -> Asking[Floats]:
        centre = self._cube.points(self._base.genes).repeat(len(places), 0)
        slopes = np.tile(self._slopes, (len(places), 1, 1))
        points = project(centre, np.array(places)[:, None], slopes, self._cube, self._rng)
        scored = yield self._cube.genes(points, self._base.genes)
        values = np.full(len(places), 1e150)
        if scored.constraints is not None:
            values = np.fmin(scored.constraints[:, self._column], values)
        reached = np.r_[self._places, (centre - self._cube.points(scored.genes)) @ self._slopes]
        rows = np.unique((reached / self._top).round(11), return_index=True)[1]
        self._places, self._values = reached[rows], np.r_[self._values, values][rows]
        return values
