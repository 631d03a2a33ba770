"""Hills and valleys among strings, where a step changes one bit or letter."""

from __future__ import annotations

import numpy as np

from panmix import Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import below, coins
from panmix_niching._climbers import Asking, accept, clears, parents, team_for
from panmix_niching._noise import DEEP, REPEATS, repeated
from panmix_niching._valleys import ROUNDING

_PARTNERS = 3
_ROUNDS = 8  # What a climb may cost for each neighbour of a string.
_DRIFT = 3  # For how many rounds after its last gain a climber wanders on a plateau.


def explore(known: Population, scouts: Population | None, ctx: Context) -> Asking[Population]:
    """The distinct summits, known and new."""
    team = team_for(_ROUNDS * _neighbours(known.genes, ctx) + REPEATS, ctx)
    if scouts is None:
        scouts = yield _scouts(known.genes, team, ctx)
    margin = ROUNDING * ctx.state["scale"] + DEEP * ctx.state["noise"]
    return (yield from _ascend(known, scouts.best(team), margin, ctx))


def _neighbours(strings: Genes, ctx: Context) -> int:
    """How many strings are one step from each of these."""
    return int(strings.shape[1] * (getattr(ctx.genome, "letters", 2) - 1))


def _scouts(optima: Genes, count: int, ctx: Context) -> Genes:
    """Half are random. The rest are optima with genes from others, or with a few random ones."""
    strings, rng = ctx.genome.sample(count, ctx.rng), ctx.rng
    bred = np.flatnonzero(rng.random(count) < 0.5)
    a, b, c = optima[parents(len(optima), len(bred), rng)]
    kind = rng.random((len(bred), 1))
    # Where two optima differ lie whole groups of genes, which a third can take over.
    crossed = np.where(np.where(kind < 1 / 3, a != b, coins(rng, *a.shape)), a, c)
    mutants = np.where(
        rng.random(a.shape) < 2 ** rng.uniform(1, 3, kind.shape) / a.shape[1], strings[bred], c
    )
    strings[bred] = np.where(kind < 2 / 3, crossed, mutants)
    return strings


def _ascend(
    known: Population, starts: Population, margin: float, ctx: Context
) -> Asking[Population]:
    """Climb from the starts, and give the distinct summits, the known ones among them.

    A dip counts as a valley if it is deeper than `margin`.
    """
    while len(starts):
        found, firm = yield from _climb(starts, margin, ctx)
        if ctx.state["noise"]:
            found, _ = yield from repeated(found)
        pool = known + found
        apart, walkers, goals = _rivals(pool, firm)
        arrived, passed = yield from _walk(pool.take(walkers), pool.genes[goals], margin)
        apart[walkers[arrived]] = False
        known = pool.take(np.flatnonzero(apart))
        # A walk that passed above every summit has shown where to climb next.
        highest = passed.best()
        starts = highest.take(np.flatnonzero(clears(highest, pool.best(), margin)))
    return known


def _climb(starts: Population, margin: float, ctx: Context) -> Asking[tuple[Population, Mask]]:
    """Each tries every step in turn, until a whole round leaves it where it is.

    It also says at which of a summit's loci every change does harm.
    """
    best, letters = starts.take(np.arange(n := len(starts))), getattr(ctx.genome, "letters", 2)
    steps = ctx.rng.permutation(count := _neighbours(best.genes, ctx))
    turns, (still, stale) = below(ctx.rng, count, n), np.zeros((2, n), int)
    harmful = np.zeros((n, count), bool)
    while len(rows := np.flatnonzero(still < count)):
        turns, still, stale = turns + 1, still + 1, stale + 1
        step, before = steps[turns[rows] % count], best.take(rows)
        loci, shifts = np.divmod(step, letters - 1)
        genes, own = before.genes.copy(), np.arange(len(rows))
        genes[own, loci] = (genes[own, loci] + shifts + 1) % letters
        trials = yield genes
        harmful[rows, step], gained = clears(before, trials, margin), trials.beats(before)
        moved = gained | (~before.beats(trials) & (stale[rows] < _DRIFT * count))
        accept(best, rows, trials, moved)
        still[rows[moved]] = stale[rows[gained]] = 0
    return best, np.asarray(harmful.reshape(n, -1, letters - 1).all(axis=2))


def _rivals(pool: Population, firm: Mask) -> tuple[Mask, Indices, Indices]:
    """Who is no copy of a better one, and who must try to walk to whom.

    The last of the pool are new, with a row of `firm` each. Each is paired with its nearest betters
    and its nearest known lessers. Loci that are not firm count little, for they may be idle.
    """
    known = len(pool) - len(firm)
    new, places = np.arange(known, len(pool)), np.argsort(pool.order())
    weights = np.where(firm, firm.shape[1], 1).astype(np.float32)
    distances = np.array([(pool.genes != pool.genes[i]) @ weights[i - known] for i in new])
    better, lesser = places < places[new, None], places > places[new, None]
    apart = ~(lesser & (distances == 0)).any(axis=0)
    apart[new] &= ~(better & (distances == 0)).any(axis=1)
    left = apart & apart[new, None]
    loose = ~firm.all(axis=1, keepdims=True)  # The others have no first step.
    rows, above = _nearest(distances, left & better & loose)
    columns, beneath = _nearest(distances[:, :known], (left & lesser)[:, :known])
    return apart, np.r_[new[rows], beneath], np.r_[above, new[columns]]


def _nearest(distances: Floats, allowed: Mask) -> tuple[Indices, Indices]:
    """The rows and columns of the few least distances that are allowed in each row."""
    nearest = np.argsort(np.where(allowed, distances, np.inf), axis=1, kind="stable")[:, :_PARTNERS]
    rows, ranks = np.nonzero(np.take_along_axis(allowed, nearest, 1))
    return rows, nearest[rows, ranks]


def _walk(walkers: Population, goals: Genes, margin: float) -> Asking[tuple[Mask, Population]]:
    """Who can take on its goal's genes, one at a time, without sinking below where it began.

    It also gives the highest point of each walk.
    """
    genes, highest = walkers.genes.copy(), walkers.take(np.arange(len(walkers)))
    untried, moved = genes != goals, np.zeros(len(genes), bool)
    while len(rows := np.flatnonzero(untried.any(axis=1))):
        steps, loci = genes[rows], untried[rows].argmax(axis=1)
        steps[np.arange(len(rows)), loci], untried[rows, loci] = goals[rows, loci], False
        trials = yield steps
        accept(highest, rows, trials, trials.beats(highest.take(rows)))
        level = ~clears(walkers.take(rows), trials, margin)
        genes[rows[level]], moved[rows[level]] = steps[level], True
        # Steps that sank may do now that others have been taken.
        again = rows[moved[rows] & ~untried[rows].any(axis=1)]
        untried[again], moved[again] = genes[again] != goals[again], False
    return (genes == goals).all(axis=1), highest
