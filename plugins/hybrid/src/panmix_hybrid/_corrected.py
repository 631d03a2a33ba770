"""Climbing with an approximation that is corrected to agree with the objective."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from panmix import Asking, Context, Population
from panmix.arrays import Floats, Genes
from panmix.cube import UnitCube
from panmix_hybrid._assisted import search_for_free
from panmix_hybrid._estimates import columns_of, from_columns
from panmix_hybrid._newton import QuasiNewton
from panmix_hybrid._schemes import Polish, Sample

_SPACING = 1e-8  # Of finite differences, in the unit cube.
_CALLS = 60  # Of the approximation in each climb, for each variable.
_MISSES, _TRIES = 3, 4
_STEPS = 15  # A good approximation needs no more. With a poor one, the climb would creep on.
_SLACK = 1e-9  # The share of its slope by which each corrected inequality is tightened.


class _Corrected:
    """The approximation plus a Taylor model of its error around one point."""

    def __init__(self, cheap: Callable[[Genes], Floats], cube: UnitCube) -> None:
        self._approximate, self.cube = cheap, cube
        self.curvature = np.zeros((cube.size, cube.size))  # Of the objective's error.
        self.damping = 0.0  # A penalty on long steps, which acts as a trust region.

    def errors(self, scored: Population) -> Floats:
        return columns_of(scored) - self._approximate(scored.genes)

    def centre_on(self, here: Population) -> Asking[bool]:
        """Measure the error and its slopes, and say whether they are finite."""
        point = self.cube.points(here.genes)[0]
        spacing = np.maximum(_SPACING, 1000 * self.cube.resolution)
        spacing = np.where(point + spacing <= 1, spacing, -spacing)
        probes = yield self.cube.genes(point + np.diag(spacing), here.genes)
        if (probes.violation == np.inf).any():
            return False
        self.point, self.offset = point, self.errors(here)[0]
        with np.errstate(invalid="ignore"):
            self.slopes: Floats = (self.errors(probes) - self.offset) / spacing[:, None]
        steepness = abs((columns_of(probes) - columns_of(here)) / spacing[:, None]).sum(axis=0)
        self.offset[1:] += _SLACK * steepness[1:]
        return bool(np.isfinite(self.slopes).all())

    def score(self, genes: Genes) -> Population:
        steps = self.cube.points(genes) - self.point
        columns = self._approximate(genes) + self.offset + steps @ self.slopes
        columns[:, 0] += ((steps @ self.curvature / 2 - self.damping * steps) * steps).sum(axis=1)
        return from_columns(genes, columns, 1)

    def learn(self, step: Floats, change: Floats) -> None:
        """The symmetric rank-one update, from the change of the error's gradient over a step."""
        surprise = change - self.curvature @ step
        if abs(along := surprise @ step) > 0.01 * np.linalg.norm(surprise) * np.linalg.norm(step):
            self.curvature += np.outer(surprise, surprise) / along


def climb_corrected(
    here: Population, cheap: Callable[[Genes], Floats], ctx: Context[Any]
) -> Asking[tuple[Population, bool]]:
    """Move the floats to the corrected optimum, again and again. Say if that is a top."""
    cube, best = UnitCube.of(ctx, integers=False), here
    model, misses = _Corrected(cheap, cube), 0
    if here.violation.item() == np.inf or not (yield from model.centre_on(here)):
        return best, False
    for steps_left in reversed(range(_STEPS)):
        for _ in range(_TRIES):
            aim = _optimum(model, here, ctx)
            step = cube.points(aim.genes)[0] - model.point
            if abs(step).max() < _SPACING:
                return best, True
            there = yield aim.genes
            promised = aim.scores.item() - here.scores.item()
            gained = there.scores.item() - here.scores.item()
            # A step along a curved limit oversteps it a little, which the next step mends.
            nearer = there.violation.item() < here.violation.item()
            if nearer or gained > 0:
                break
            shortfall = abs(promised - gained if gained > -np.inf else 4 * promised)
            model.damping = 2 * model.damping + shortfall / (step @ step)
        else:
            return best, True
        best = there if there.beats(best).item() else best
        missed = best is not there or (gained < promised / 4 and not nearer)
        misses = misses + 1 if missed else max(misses - 1, 0)
        model.damping /= 4
        slopes, here = model.slopes[:, 0], there
        if misses == _MISSES or not steps_left or not (yield from model.centre_on(here)):
            break
        model.learn(step, model.slopes[:, 0] - slopes)
    return best, False


def _optimum(model: _Corrected, here: Population, ctx: Context[Any]) -> Population:
    climb, calls = Polish(Sample(1), QuasiNewton(reach=0.1)), _CALLS * (model.cube.size + 2)
    best = model.score(here.genes)
    for batch in search_for_free(climb, model.score, list(here.genes), calls, ctx, True):
        best = (best + batch).best()
    return best
