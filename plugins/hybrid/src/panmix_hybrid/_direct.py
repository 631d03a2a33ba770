"""Pattern search, which only compares individuals and so needs no smoothness."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.fields import number
from panmix_hybrid._chart import NUMBERS, Chart
from panmix_hybrid._climber import Asking, Climber, Memory, standing

_AXES_AT_ONCE = 64


@frozen
class PatternSearch(Climber):
    """Steps both ways along each axis, then along the way it has come (Hooke and Jeeves, 1961).

    It needs no derivatives, so it suits kinks, plateaus, integers and coarse grids. Each axis has
    its own step, a share of the bounds' width, which starts at `reach`, doubles after a success and
    is quartered after a failure. The climb ends when all are below `tolerance`. A move tries up to
    64 axes, so its cost grows with the square of the variables until there are that many.

    >>> from panmix import minimize
    >>> from panmix_hybrid import Polish, Sample
    >>> from panmix_real import Real
    >>> climb = Polish(Sample(5), PatternSearch())
    >>> minimize(lambda x: abs(x - 1).sum(), Real([(0, 3)] * 2), climb, evaluations=300).x.round(4)
    array([1., 1.])
    """

    needs: ClassVar = NUMBERS
    reach: float = field(default=0.05, validator=number(1e-16, 1))
    tolerance: float = field(default=1e-9, validator=number(1e-16, 1))

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        chart, here = Chart.of(ctx), memory["best"]
        place, least = chart.places(here.genes)[0], np.maximum(chart.grain, self.tolerance)
        steps = memory.setdefault("steps", np.maximum(self.reach, least))
        live = np.flatnonzero(steps >= least)
        if not len(axes := ctx.rng.permutation(live)[:_AXES_AT_ONCE]):
            return False
        moves = np.zeros((2, len(axes), chart.size))
        moves[:, np.arange(len(axes)), axes] = steps[axes], -steps[axes]
        tried = yield chart.genes(place + moves.reshape(-1, chart.size), here.genes)
        up, down = tried.beats(here).reshape(2, -1)
        # An axis at its least step rests after a failure there, until another axis has moved.
        shrunk = np.where(steps[axes] > least[axes], np.maximum(steps[axes] / 4, least[axes]), 0)
        pattern = moves[0, up].sum(axis=0) + moves[1, down & ~up].sum(axis=0)
        steps[axes] = np.where(up | down, np.minimum(2 * steps[axes], 1), shrunk)
        if standing(memory["best"]) > standing(here):
            np.maximum(steps, least, out=steps)
            come = place + pattern - memory.get("anchor", place)
            yield chart.genes(place + np.array([pattern, pattern + come]), here.genes)
            memory["anchor"] = 0.75 * memory.get("anchor", place) + 0.25 * place
        return True
