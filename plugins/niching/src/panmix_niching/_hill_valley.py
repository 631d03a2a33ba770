"""An algorithm whose population is the distinct optima that it has found."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from panmix import Context, Population, Steps, populate
from panmix.arrays import Floats
from panmix.draws import below
from panmix_niching._climbers import Asking, Climbers
from panmix_niching._cube import Cube
from panmix_niching._valleys import PROBES, Terrain, nearest

_MOST_VARIABLES = 300
_MOST_OPTIMA = 10_000
_MOST_CLIMBERS = 64
_SCOUTS = 16  # For each climber and variable.
_CLIMB = 150  # About what a climb costs for each variable.
_FINE = 1e-8  # The stride, in the cube, at which a climb ends.


@frozen
class HillValley:
    """Collects distinct, polished optima, with no radius to set (after Maree et al., 2018).

    Each generation sends out scouts: at random, near the optima so far, and as their children by
    uniform or differential crossover. The best of those that a valley parts from their better
    neighbours climb, and the new summits join the population: the optima so far, best first.
    It spends a few hundred evaluations on each, in small batches, so it is slower than a GA.
    The time for an evaluation grows with the square of the variables.

    >>> import panmix
    >>> from panmix_real import Real
    >>> result = panmix.minimize(np.cos, Real([(0, 12)]), HillValley(), evaluations=999, seed=1)
    >>> np.sort(result.population.x[:, 0]).round(4)
    array([3.1416, 9.4248])
    """

    multiobjective: ClassVar = False

    def check(self, ctx: Context) -> None:
        genome: Any = ctx.genome
        traits = set(getattr(genome, "traits", ()))
        coded = "fixed-point" in traits and hasattr(genome, "widths")
        if not (hasattr(genome, "bounds") and (coded or traits & {"reals", "mixed"})):
            raise ValueError(
                f"HillValley and find_optima need numbers within bounds, such as Real, Space or "
                f"Gray, got {type(genome).__name__}: give a GA Clearing or RestrictedTournament"
            )
        if len(genome.bounds) > _MOST_VARIABLES:
            raise ValueError(
                f"HillValley and find_optima take at most {_MOST_VARIABLES} variables, "
                f"got {len(genome.bounds):,}: give a GA Clearing or RestrictedTournament"
            )

    def start(self, ctx: Context) -> Steps:
        size = min(2 * _SCOUTS * Cube(ctx.genome).axes, int(min(_left(ctx), 1e9)) // 10 + 1)
        scouts = yield from populate(max(size, len(ctx.starts)), ctx)
        values = np.abs(scouts.scores[np.isfinite(scouts.scores)])
        ctx.state["scale"] = float(np.quantile(values, 0.25)) if len(values) else 0.0
        ctx.state["scouts"] = scouts
        return scouts.take(scouts.order()[:1])

    def step(self, population: Population, ctx: Context) -> Steps:
        terrain = Terrain(cube := Cube(ctx.genome), ctx.state["scale"])
        team = min(2 ** min(ctx.generation, 30), _MOST_CLIMBERS, _left(ctx) / (_CLIMB * cube.axes))
        team = max(int(team), 1)
        if "scouts" in ctx.state:  # The first population is no optimum yet.
            known, scouts = population.take([]), ctx.state.pop("scouts")
        else:
            count = int(min(_SCOUTS * cube.axes * team, _left(ctx) / 10 + 1))
            known = population
            scouts = yield cube.genes(_scouts(cube.points(known.genes), count, ctx.rng))
        starts, lengths = yield from _starts(known, scouts, team, terrain, ctx.rng)
        found = yield from _climb(known, Climbers(starts, lengths, cube), terrain, ctx)
        pool = known + found
        apart = yield from terrain.summits(pool, len(known), partners=3, probes=len(PROBES))
        order = pool.order()
        keep = apart & (pool.violation == 0)
        keep[order[0]] = True
        return pool.take(order[keep[order]][:_MOST_OPTIMA])


def _left(ctx: Context) -> float:
    return ctx.budget - ctx.evaluations if ctx.budget else math.inf


def _scouts(optima: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Half go anywhere. The rest are an optimum's mutants, or bred from two or three optima."""
    scouts = rng.random((count, optima.shape[1]))
    if len(optima) > 1:
        share = count // 6
        # Parents come from the best few, or from many: the number is drawn log-uniformly.
        among = np.ceil(len(optima) ** rng.random((share, 1))).clip(2)
        a, b, c = below(rng, among, (share, 3)).T
        spacing = nearest(optima, 2)[0][:, 1:]
        spread = spacing[c] * 2 ** rng.uniform(-2, 1, (share, 1)) / math.sqrt(optima.shape[1])
        near = optima[c] + spread * rng.standard_normal(optima[c].shape)
        crossed = np.where(rng.random(near.shape) < 0.5, optima[a], optima[b])
        scouts[: 3 * share] = np.concatenate([near, crossed, optima[c] + optima[a] - optima[b]])
    return scouts


def _starts(
    known: Population, scouts: Population, team: int, terrain: Terrain, rng: np.random.Generator
) -> Asking[tuple[Population, Floats]]:
    """The best scouts that seem to be on hills of their own, and a first stride for each."""
    old, cube = len(known), terrain.cube
    pool = known + scouts
    apart = yield from terrain.summits(pool, old, partners=1, probes=1)
    order = old + scouts.order()
    hopeful = order[apart[order]][: 8 * team]
    shortlist = known + pool.take(hopeful)
    apart = yield from terrain.summits(shortlist, old, partners=min(cube.axes + 1, 4), probes=3)
    chosen = hopeful[apart[old:]][:team]
    # A few climb whatever the tests say, for a low hill may lean on a higher one.
    anyone = old + below(rng, len(scouts), max(math.ceil(team / 8) - len(chosen), 0))
    chosen = np.concatenate([chosen, anyone])
    room = nearest(cube.points(pool.genes), 3)[0][chosen, -1] / math.sqrt(cube.axes)
    return pool.take(chosen), np.clip(room / 4, 1e-5, 0.1)


def _climb(
    known: Population, climbers: Climbers, terrain: Terrain, ctx: Context
) -> Asking[Population]:
    """Climb part of the way, drop those who are on another's hill, and take the rest to the top.

    Once there is an optimum, a climb gives up in time to test the others' within the budget.
    """
    rows, steps = np.arange(len(climbers.best)), terrain.cube.steps
    tests = (3 * len(PROBES) + 4 * len(steps.nonzero()[0])) * (len(rows) + 1)
    spare = tests if len(known) else -math.inf
    fine = np.tile(np.maximum(_FINE, steps / 10), (len(rows), 1))
    yield from climbers.climb(rows, np.maximum(climbers.strides(rows) / 10, fine), spare, ctx)
    apart = yield from terrain.summits(known + climbers.best, len(known), partners=1, probes=4)
    moving = rows = rows[apart[len(known) :]]
    while len(moving):
        late = yield from climbers.climb(moving, fine, spare, ctx)
        rows = np.setdiff1d(rows, late)
        moving = yield from climbers.hop(np.setdiff1d(moving, late))
    return climbers.best.take(rows)
