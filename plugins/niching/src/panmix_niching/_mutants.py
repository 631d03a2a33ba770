"""One generation of the search for optima in any genome, by the genome's own operators."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Asking, Chain, Context, Population, Steps, intercept, together, vary
from panmix.arrays import Floats, Genes
from panmix.defaults import operators_for
from panmix.protocols import provides
from panmix_niching._distance import canonical, locate_genes
from panmix_niching._local import converge
from panmix_niching._resampling import SIGNIFICANT, clearly_beats, resample
from panmix_niching._schedule import draw_parents, parallel_searches
from panmix_real import Composite, Part, numeric_part

_BATCH = 16  # A climb draws at least so many mutants at once.
_EXHAUSTED = 8  # After so many draws for each mutant tried, with nothing new, there is no other.
_LEAST_PATIENCE, _MOST_PATIENCE = 200, 10_000
_SURVEY = 500  # So many random individuals show which values the genes take.
_PARTNERS = 3
_MOST_STEPS = 200


def explore(optima: Population, samples: Population | None, ctx: Context[Any]) -> Steps:
    """The distinct optima, known and new."""
    patience = _patience(ctx)
    count = parallel_searches(2 * patience, ctx)
    if samples is None:
        samples = yield _sample(optima, count, ctx)
    starts = samples.best(count)
    climbs = [_optimise(one, patience, ctx) for one in starts.split([1] * len(starts))]
    found, margin = Population.join(*(yield from together(climbs))), 0.0
    if ctx.noise:
        found, deviations = yield from resample(found)
        margin = SIGNIFICANT * float(deviations.mean())
    seen = {row.tobytes() for row in canonical(optima.genes, ctx.genome)} if len(optima) else set()
    for row, key in enumerate(canonical(found.genes, ctx.genome)):
        if key.tobytes() not in seen:
            seen.add(key.tobytes())
            optima = yield from _enter(found.take([row]), optima, margin, ctx)
    return optima


def _patience(ctx: Context[Any]) -> int:
    """How many mutants make a neighbourhood, by the pairs of genes and by the genes' values."""
    if "patience" not in ctx.scratch:
        genes = ctx.genome.sample(_SURVEY, np.random.default_rng(0)).reshape(_SURVEY, -1)
        whole = np.sort(genes[:, (genes % 1 == 0).all(axis=0)], axis=0)
        changes = int((whole[1:] != whole[:-1]).sum())
        ctx.scratch["patience"] = max(genes.shape[1] ** 2, 3 * changes, _LEAST_PATIENCE)
    return min(int(ctx.scratch["patience"]), _MOST_PATIENCE)


def _children(families: Genes, parents: Population, ctx: Context[Any]) -> Genes:
    """The first child of each family, whose members are repeated to suit the operators."""
    if "operators" not in ctx.scratch:
        ctx.scratch["operators"] = Chain(operators_for(ctx.genome))
    chain, slot = ctx.scratch["operators"], ctx.child("operators")
    slot.population = parents
    members = np.arange(chain.arity) % families.shape[1]
    return vary(chain, families.take(members, axis=1), slot)[:, 0]


def _mutants(one: Population, count: int, ctx: Context[Any]) -> Genes:
    """Crossing an individual with itself changes nothing, so only the mutations act."""
    return _children(one.genes[None].repeat(count, axis=0), one, ctx)


def _sample(optima: Population, count: int, ctx: Context[Any]) -> Genes:
    """Half are random, and the rest are children of two optima."""
    genes: Genes = ctx.genome.sample(count, ctx.rng)
    if len(optima) > 1 and len(bred := np.flatnonzero(ctx.rng.random(count) < 0.5)):
        families = draw_parents(len(optima), len(bred), ctx.rng)[:2].T
        genes[bred] = _children(optima.genes[families], optima, ctx)
    return genes


def _optimise(best: Population, patience: int, ctx: Context[Any]) -> Steps:
    """Climb by mutations. The numbers of a composite genome are polished in between."""
    part = numeric_part(ctx.genome) if provides(ctx.genome, Composite) else None
    if part is None:
        return (yield from _climb(best, patience, ctx))
    best = yield from _climb(best, patience // 4, ctx)
    while True:
        polished = yield from _polish(best, part, ctx)
        if (best := (yield from _climb(polished, patience, ctx))) is polished:
            return best


def _polish(one: Population, part: Part, ctx: Context[Any]) -> Steps:
    """CMA-ES on the numbers of a composite individual, while its other parts stay as they are."""

    def whole(own: Genes) -> Genes:
        part.put(genes := one.genes.repeat(len(own), axis=0), own)
        return genes

    def evaluate(own: Genes) -> Steps:
        return (yield whole(own)).with_genes(own)

    start, slot = one.with_genes(part.take(one.genes)), ctx.child("numbers", part.genome)
    best = yield from intercept(converge(start, slot), evaluate)
    return best.with_genes(whole(best.genes))


def _climb(best: Population, patience: int, ctx: Context[Any]) -> Steps:
    """Hill climbing, until `patience` distinct mutants, or all that there are, bring no gain."""
    tried: set[bytes] = set()
    repeats = 0
    while len(tried) < patience and repeats < _EXHAUSTED * (len(tried) + 4):
        count = max(_BATCH, len(tried) // 2, repeats)
        genes = np.concatenate([best.genes, _mutants(best, count, ctx)])
        own, *keys = (row.tobytes() for row in canonical(genes, ctx.genome))
        new = {key: row for row, key in enumerate(keys, 1) if key != own and key not in tried}
        repeats = 0 if new else repeats + count
        if new:
            leader = (yield genes[list(new.values())]).best()
            tried.update(new)
            if clearly_beats(leader, best, 2 * (ctx.noise or 0.0)).item():
                best, tried = leader, {own}
    return best


def _distances(one: Genes, others: Genes, ctx: Context[Any]) -> Floats:
    points = locate_genes(np.concatenate([one, others]), ctx)
    return np.asarray(points.between(np.array([0]), 1 + np.arange(len(others))[None])[0])


def _enter(new: Population, optima: Population, margin: float, ctx: Context[Any]) -> Steps:
    """Add an optimum. Of two that no valley parts, only the better stays."""
    if not len(optima):
        return new
    distances, kept = _distances(new.genes, optima.genes, ctx), np.ones(len(optima), bool)
    for row in np.argsort(distances, kind="stable")[:_PARTNERS].tolist():
        old = optima.take([row])
        if new.beats(old).item():
            kept[row] = not (yield from _connects(old, new.genes, margin, ctx))
        elif (yield from _connects(new, old.genes, margin, ctx)):
            return optima
    return optima.take(np.flatnonzero(kept)) + new


def _connects(start: Population, goal: Genes, margin: float, ctx: Context[Any]) -> Asking[bool]:
    """The hill-valley test by mutations: whether they lead to the goal, never below the start.

    So as to leap no valley, a step goes at most half the way, or is among the shortest of those
    that change only genes in which the goal differs.
    """
    here = start
    for _ in range(_MOST_STEPS):
        if not (way := _distances(goal, here.genes, ctx).item()):
            return True
        genes = _mutants(here, min(_patience(ctx) // 4, 500), ctx)
        lengths, left = _distances(here.genes, genes, ctx), _distances(goal, genes, ctx)
        own, wanted, *made = canonical(np.concatenate([here.genes, goal, genes]), ctx.genome)
        useful = (lengths > 0) & ((np.array(made) == own) | (wanted != own)).all(axis=1)
        short = np.quantile(lengths[useful], 0.1) * (1 + 1e-9) if useful.any() else 0.0
        if way <= short:
            return True
        rows = np.flatnonzero((left < way) & (lengths <= max(short, way / 2)))
        if not len(rows):
            break
        trials = yield genes[rows[np.argsort(left[rows], kind="stable")[: _BATCH // 2]]]
        level = np.flatnonzero(~clearly_beats(start, trials, margin))
        if not len(level):
            break
        here = trials.take(level[:1])
    return False
