"""Hills and valleys among numbers: where to start climbing, and when to stop."""

from __future__ import annotations

import math

import numpy as np

from panmix import Context, Population
from panmix.arrays import Floats
from panmix.draws import below
from panmix_niching._climbers import Asking, Climbers, left, parents, team_for
from panmix_niching._cube import Cube
from panmix_niching._noise import REPEATS, repeated
from panmix_niching._valleys import PROBES, Terrain, nearest

SCOUTS = 16  # For each climber and variable.
_CLIMB = 150  # About what a climb costs for each variable.
_FINE = 1e-8  # The stride, in the cube, at which a climb ends.


def explore(known: Population, scouts: Population | None, ctx: Context) -> Asking[Population]:
    """The distinct summits, known and new."""
    terrain = Terrain(cube := Cube(ctx.genome), ctx.state["scale"], ctx.state["noise"])
    team = team_for(_CLIMB * cube.axes, ctx)
    if scouts is None:
        count = int(min(SCOUTS * cube.axes * team, left(ctx) / 10 + 1))
        scouts = yield cube.genes(_scouts(cube.points(known.genes), count, ctx.rng))
    starts, lengths = yield from _starts(known, scouts, team, terrain, ctx.rng)
    found = yield from _climb(known, Climbers(starts, lengths, cube), terrain, ctx)
    if terrain.noise:
        found, _ = yield from repeated(found)
    pool = known + found
    apart = yield from terrain.summits(pool, len(known), partners=3, probes=len(PROBES))
    return pool.take(np.flatnonzero(apart))


def _scouts(optima: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Half go anywhere. The rest are an optimum's mutants, or bred from two or three optima."""
    scouts = rng.random((count, optima.shape[1]))
    if len(optima) > 1:
        share = count // 6
        a, b, c = parents(len(optima), share, rng)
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
    tests = 3 * len(PROBES) + 4 * len(steps.nonzero()[0]) + 3 * REPEATS * bool(terrain.noise)
    spare = tests * (len(rows) + 1) if len(known) else -math.inf
    fine = np.tile(np.maximum(_FINE, steps / 10), (len(rows), 1))
    yield from climbers.climb(rows, np.maximum(climbers.strides(rows) / 10, fine), spare, ctx)
    apart = yield from terrain.summits(known + climbers.best, len(known), partners=1, probes=4)
    moving = rows = rows[apart[len(known) :]]
    while len(moving):
        late = yield from climbers.climb(moving, fine, spare, ctx)
        rows = np.setdiff1d(rows, late)
        moving = yield from climbers.hop(np.setdiff1d(moving, late))
    return climbers.best.take(rows)
