"""Where local searches among numbers start."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from panmix import Asking, Context, Population
from panmix.arrays import Floats, Genes, Indices
from panmix.cube import UnitCube
from panmix_niching._schedule import draw_parents
from panmix_niching._valleys import SAME, nearest, on_own_hills, places

_MOST_CLUSTERED = 1000


def sample(ends: Population, count: int, ctx: Context[Any]) -> Genes:
    """Half are random. The rest are mutants or children of the `ends`, which come best first."""
    from scipy.spatial import KDTree

    cube, rng, share = UnitCube.of(ctx, categories=True), ctx.rng, count // 6 * (len(ends) > 1)
    anywhere = ctx.genome.sample(count - 3 * share, rng)
    if not share:
        return np.asarray(anywhere)
    points = cube.points(ends.genes)
    a, b, c = draw_parents(len(points), share, rng)
    spacing = nearest(points, 2)[0][:, 1:]
    spread = spacing[c] * 2 ** rng.uniform(-2, 1, (share, 1)) / math.sqrt(cube.size)
    mutants = points[c] + spread * rng.standard_normal(points[c].shape)
    crossed = np.where(rng.random(mutants.shape) < 0.5, points[a], points[b])
    bred = np.concatenate([mutants, crossed, points[c] + points[a] - points[b]])
    new = KDTree(points).query(bred)[0] > SAME
    return np.concatenate([anywhere, cube.genes(bred[new])])


def choose_starts(
    ends: Population, samples: Population, count: int, share: float, ctx: Context[Any]
) -> Asking[tuple[Population, Floats]]:
    """The best samples on hills of their own, and a `share` of remote ones, with step sizes."""
    cube, old, noise = UnitCube.of(ctx, categories=True), len(ends), 2 * (ctx.noise or 0.0)
    samples = samples.best(_MOST_CLUSTERED)
    pool = ends + samples
    apart = yield from on_own_hills(pool, old, np.full(len(samples), noise), ctx, 1, probes=1)
    hopeful = old + np.flatnonzero(apart[old:])[: 8 * count]
    shortlist, margins = ends + pool.take(hopeful), np.full(len(hopeful), noise)
    apart = yield from on_own_hills(shortlist, old, margins, ctx, min(cube.size + 1, 4), probes=3)
    points = places(pool.genes, ctx)
    remote = int(count * share + ctx.rng.random()) if old else 0
    chosen = hopeful[apart[old:]][: count - remote]
    # The remote ones start whatever the tests say, for a low hill may lean on a higher one.
    options = old + np.arange(max(int((samples.violation < np.inf).sum()), 1))
    taken, more = points[np.r_[:old, chosen]], max(remote, 1 - len(chosen))
    chosen = np.r_[chosen, options[_farthest(points[options], taken, more)]]
    room = nearest(points, 3)[0][chosen, -1] / math.sqrt(cube.size)
    return pool.take(chosen), np.clip(room / 2, 1e-5, 0.2)


def _farthest(options: Floats, taken: Floats, count: int) -> Indices:
    """One after another, the options that are farthest from all that are taken."""
    from scipy.spatial.distance import cdist

    gaps, chosen = cdist(options, taken).min(axis=1, initial=np.inf), np.empty(count, np.intp)
    for turn in range(count):
        chosen[turn] = row = gaps.argmax()
        gaps = np.minimum(gaps, np.linalg.norm(options - options[row], axis=1))
    return chosen
