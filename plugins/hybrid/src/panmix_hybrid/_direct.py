"""Pattern search, which only compares individuals and so needs no smoothness."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Asking, Context
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import number
from panmix_hybrid._climber import Climber, Memory

_AXES_AT_ONCE = 64


@frozen
class PatternSearch(Climber):
    """Pattern search: steps along each axis, then the way it has come (Hooke and Jeeves, 1961).

    It needs no derivatives, so it suits kinks, plateaus, integers and coarse grids. Each axis has
    its own step size, which doubles after a success and is quartered after a failure. A move tries
    up to 64 axes, so its cost grows with the square of the variables until there are that many.

    Args:
        evaluations: The most for one climb, or None to go on to a local optimum.
        reach: The first step size, as a share of the bounds' width.
        tolerance: The climb ends when all step sizes are below this share.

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
        cube, here = UnitCube.of(ctx), memory["best"]
        point, least = cube.points(here.genes)[0], np.maximum(cube.steps, self.tolerance)
        steps = memory.setdefault("steps", np.maximum(self.reach, least))
        live = np.flatnonzero(steps >= least)
        if not len(axes := ctx.rng.permutation(live)[:_AXES_AT_ONCE]):
            return False
        moves = np.zeros((2, len(axes), cube.size))
        moves[:, np.arange(len(axes)), axes] = steps[axes], -steps[axes]
        tried = yield cube.genes(point + moves.reshape(-1, cube.size), here.genes)
        up, down = tried.beats(here).reshape(2, -1)
        # An axis at its least step rests after a failure there, until another axis has moved.
        shrunk = np.where(steps[axes] > least[axes], np.maximum(steps[axes] / 4, least[axes]), 0)
        pattern = moves[0, up].sum(axis=0) + moves[1, down & ~up].sum(axis=0)
        steps[axes] = np.where(up | down, np.minimum(2 * steps[axes], 1), shrunk)
        if memory["best"].standing() > here.standing():
            np.maximum(steps, least, out=steps)
            come = point + pattern - memory.get("anchor", point)
            yield cube.genes(point + np.array([pattern, pattern + come]), here.genes)
            memory["anchor"] = 0.75 * memory.get("anchor", point) + 0.25 * point
        return True
