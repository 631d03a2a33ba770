"""One generation of the search for optima among strings, where a step changes one position."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Asking, Context, Population, Steps, together
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import coins
from panmix.protocols import provides
from panmix.traits import LetterString
from panmix_hybrid import GBit
from panmix_niching._resampling import REPEATS, ROUNDING, SIGNIFICANT, clearly_beats, resample
from panmix_niching._schedule import draw_parents, parallel_searches

_PARTNERS = 3
_SWEEPS = 4  # About what a climb costs for each neighbour of a string.
_LOCAL_SEARCH = GBit(shuffle=True, drift=3)


def explore(optima: Population, samples: Population | None, ctx: Context[Any]) -> Steps:
    """The distinct optima, known and new."""
    letters = ctx.genome.letters if provides(ctx.genome, LetterString) else 2
    count = parallel_searches(_SWEEPS * optima.genes.shape[1] * (letters - 1) + REPEATS, ctx)
    if samples is None:
        samples = yield _sample(optima.genes, count, ctx)
    starts, margin = samples.best(count), SIGNIFICANT * (ctx.noise or 0.0)
    while len(starts):
        climbs = yield from together([_climb(one, ctx) for one in starts.split([1] * len(starts))])
        found, drops = Population.join(*(c[0] for c in climbs)), np.array([c[1] for c in climbs])
        if ctx.noise:
            found, deviations = yield from resample(found)
            margin = SIGNIFICANT * float(deviations.mean())
        pool = optima + found
        strict = drops > margin + ROUNDING * np.abs(found.scores)
        apart, walkers, goals = _pairs_to_test(pool, strict)
        arrived, passed = yield from _walk(pool.take(walkers), pool.genes[goals], margin)
        apart[walkers[arrived]] = False
        optima = pool.take(np.flatnonzero(apart))
        # A walk that passed above every optimum has shown where to climb next.
        highest = passed.best()
        starts = highest.take(np.flatnonzero(clearly_beats(highest, pool.best(), margin)))
    return optima


def _sample(optima: Genes, count: int, ctx: Context[Any]) -> Genes:
    """Half are random. The rest are optima with genes from others, or with a few random ones."""
    strings: Genes = ctx.genome.sample(count, rng := ctx.rng)
    bred = np.flatnonzero(rng.random(count) < 0.5)
    a, b, c = optima[draw_parents(len(optima), len(bred), rng)]
    kind = rng.random((len(bred), 1))
    # Where two optima differ lie whole groups of genes, which a third can take over.
    crossed = np.where(np.where(kind < 1 / 3, a != b, coins(rng, *a.shape)), a, c)
    mutants = np.where(
        rng.random(a.shape) < 2 ** rng.uniform(1, 3, kind.shape) / a.shape[1], strings[bred], c
    )
    strings[bred] = np.where(kind < 2 / 3, crossed, mutants)
    return strings


def _climb(start: Population, ctx: Context[Any]) -> Asking[tuple[Population, Floats]]:
    """A local optimum, and the least that a change costs at each of its positions."""
    memory = _LOCAL_SEARCH.begin(start)
    while memory["climbing"]:
        yield from _LOCAL_SEARCH.advance(memory, ctx)
    return memory["best"], _LOCAL_SEARCH.drops(memory)


def _pairs_to_test(pool: Population, strict: Mask) -> tuple[Mask, Indices, Indices]:
    """Which are no copy of a better one, and which must try to walk to which.

    The last of the pool are new. For each, `strict` says at which positions every change does harm.
    The other positions count little in distances, for they may be idle. Each new one is paired with
    the nearest that are better, and with the nearest known ones that are worse.
    """
    known = len(pool) - len(strict)
    new, ranks = np.arange(known, len(pool)), np.argsort(pool.order())
    weights = np.where(strict, strict.shape[1], 1)
    distances = np.array([(pool.genes != pool.genes[i]) @ weights[i - known] for i in new])
    better, worse = ranks < ranks[new, None], ranks > ranks[new, None]
    apart = ~(worse & (distances == 0)).any(axis=0)
    apart[new] &= ~(better & (distances == 0)).any(axis=1)
    left = apart & apart[new, None]
    movable = ~strict.all(axis=1, keepdims=True)  # The others have no first step.
    rows, above = _nearest(distances, left & better & movable)
    columns, beneath = _nearest(distances[:, :known], (left & worse)[:, :known])
    return apart, np.r_[new[rows], beneath], np.r_[above, new[columns]]


def _nearest(distances: Floats, allowed: Mask) -> tuple[Indices, Indices]:
    """The rows and columns of the few least distances that are allowed in each row."""
    nearest = np.argsort(np.where(allowed, distances, np.inf), axis=1, kind="stable")[:, :_PARTNERS]
    rows, ranks = np.nonzero(np.take_along_axis(allowed, nearest, 1))
    return rows, nearest[rows, ranks]


def _walk(walkers: Population, goals: Genes, margin: float) -> Asking[tuple[Mask, Population]]:
    """Which can take on their goal's genes, one at a time, without sinking below their start.

    It also gives the highest point of all the walks.
    """
    genes, highest = walkers.genes.copy(), walkers.best()
    untried, moved = genes != goals, np.zeros(len(genes), bool)
    while len(rows := np.flatnonzero(untried.any(axis=1))):
        steps, loci = genes[rows], untried[rows].argmax(axis=1)
        steps[np.arange(len(rows)), loci], untried[rows, loci] = goals[rows, loci], False
        trials = yield steps
        highest = (highest + trials).best()
        level = ~clearly_beats(walkers.take(rows), trials, margin)
        genes[rows[level]], moved[rows[level]] = steps[level], True
        # Steps that sank may do now that others have been taken.
        again = rows[moved[rows] & ~untried[rows].any(axis=1)]
        untried[again], moved[again] = genes[again] != goals[again], False
    return (genes == goals).all(axis=1), highest
