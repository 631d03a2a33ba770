"""Letting a model of the evaluations so far choose the next."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import field, frozen

from panmix import GA, Context, Population, Steps, populate
from panmix.arrays import Floats, Genes, Indices
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import component, whole
from panmix_hybrid import one_thread
from panmix_multiobjective._additive import coordinate_moves
from panmix_multiobjective._archive import shifted_gaps
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._dominance import pareto_ranks
from panmix_multiobjective._interpolant import Interpolant

_MEMORY = 300
_PARENTS = 12  # Plain children come from so many of the best.
_FADING = 0.85  # Of the proposers' records, in each generation.
_LEAST_SHARE = 0.1
_HEAVY_TAIL = 10  # Values that reach this many times their median size are compressed.
_APART = 1e-4  # In the unit cube, a candidate this near an evaluated point has nothing to tell.


@frozen
class SurrogateAssisted:
    """Surrogate-assisted search: a GA runs on a model, and only its best finds are evaluated.

    Choose it for a few hundred costly evaluations, on up to about 50 numbers (Müller, 2017). Three
    proposers share each batch, by how far they have lately advanced the front. The GA searches
    radial basis functions, fitted to each objective and inequality at the best 300 points so far.
    An additive Gaussian process suggests changes to single variables, which cross ripples. The
    rest are plain children of the best. Estimates never become scores.

    Args:
        ga: Searches the model. Its size is that of the population, and its improver is not used.
        batch: The evaluations in each generation.
        generations: How many the GA spends on each model.
        initial: The size of the first, random sample.

    >>> import panmix
    >>> from panmix_real import Real
    >>> f = lambda x: (x[0] + x[1:].sum(), 1 - x[0] + x[1:].sum())
    >>> guided = SurrogateAssisted(panmix.GA(size=40))
    >>> cube = Real([(0, 1)] * 9)
    >>> result = panmix.minimize(f, cube, guided, objectives=2, evaluations=80, seed=1)
    >>> bool(result.front.x[:, 1:].sum(axis=1).min() < 0.5)  # Random points have about 4.
    True
    """

    needs = NUMBERS
    revision = 1
    ga: GA = field(validator=component("breed", "choose"))
    batch: int = field(default=4, validator=whole(1, 100_000))
    generations: int = field(default=12, validator=whole(1, 10_000))
    initial: int = field(default=20, validator=whole(2, 100_000))

    def start(self, ctx: Context) -> Steps:
        population = ctx.state["known"] = yield from populate(self.initial, ctx)
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        known: Population = ctx.state.get("known", population)
        sound = known.take(np.flatnonzero(known.violation < np.inf))
        if len(sound) < 2:
            known += yield ctx.genome.sample(self.batch, ctx.rng)
        else:
            record = ctx.state.get("gains", np.zeros((3, 2)))
            proposals = self._propose(population, known, sound, _shares(record), ctx)
            known += (new := (yield np.concatenate(proposals)))
            gains = np.split(_gains(new, sound), np.cumsum([len(own) for own in proposals[:-1]]))
            ctx.state["gains"] = _FADING * record + [[own.sum(), len(own)] for own in gains]
        fitness = CrowdedRank().transform(known.fitness(), known, ctx.child("rank"))
        order = np.argsort(-fitness, kind="stable")
        ctx.state["known"] = known.take(order[:_MEMORY])
        return known.take(order[: self.ga.size])

    def _propose(
        self,
        population: Population,
        known: Population,
        sound: Population,
        shares: Floats,
        ctx: Context,
    ) -> list[Genes]:
        """A batch: the finds on the interpolant, coordinate moves, and plain children."""
        ends = (shares.cumsum() * self.batch + ctx.rng.random()).astype(int)
        found = moved = known.genes[:0]
        with one_thread():
            if count := ends[0]:
                found = self._guided(population, known, sound, count, ctx)
            if count := ends[1] - ends[0]:
                moved = _moved(sound, count, ctx.child("moves"))
        parents = population.take(np.arange(len(population))[:_PARENTS])
        missing = self.batch - len(found) - len(moved)
        plain = self.ga.breed(parents, max(missing, 1), ctx.child("plain"))[0][:missing]
        return [found, moved, plain]

    def _guided(
        self, population: Population, known: Population, sound: Population, count: int, ctx: Context
    ) -> Genes:
        """Up to `count` of the best that the GA finds on the interpolant."""
        cube, slot = UnitCube.of(ctx, categories=True), ctx.child("ga")
        estimate = _model(sound, cube, ctx)
        searched = estimate(population.genes)
        if len(searched) < self.ga.size:
            searched += estimate(ctx.genome.sample(self.ga.size - len(searched), ctx.rng))
        for _ in range(self.generations):
            genes, parents = self.ga.breed(searched, self.ga.offspring(len(searched)), slot)
            children = estimate(genes)
            keep = self.ga.choose(searched, children, parents, slot)
            searched = searched.take_with(children, keep)
        front = estimate(sound.genes[pareto_ranks(sound) == 1])
        rows = _most_promising(searched, front, cube.points(known.genes), cube, count)
        return searched.genes[rows]


def _shares(record: Floats) -> Floats:
    """Of a batch, for each proposer: by its recent gain for each evaluation, but never none."""
    gains, tries = record.T
    rates = (gains + 0.02 * gains.sum() + 1e-12) / (tries + 1)
    shares: Floats = np.maximum(rates / rates.sum(), _LEAST_SHARE)
    return shares / float(shares.sum())


def _gains(new: Population, old: Population) -> Floats:
    """The root of each one's least lead over the old front, or 1 if it violates less."""
    gains: Floats = (new.violation < old.violation.min()).astype(float)
    rivals = np.flatnonzero(new.violation == old.violation.min())
    before, scores = np.split(_standardised(old + new.take(rivals)), [len(old)])
    leads = np.maximum(scores[:, None] - before[pareto_ranks(old) == 1], 0).sum(axis=2)
    gains[rivals] = np.sqrt(leads.min(axis=1))
    return gains


def _moved(known: Population, count: int, ctx: Context) -> Genes:
    """Coordinate moves from the best on a random blend of the objectives."""
    cube = UnitCube.of(ctx, categories=True)
    blend = _standardised(known) @ ctx.rng.dirichlet(np.full(ctx.objectives, 3))
    violating = known.violation > known.violation.min()
    blend[violating] = np.minimum(blend[violating], blend[~violating].max() - 0.1)
    points = coordinate_moves(cube.points(known.genes), blend, cube.steps, count, ctx)
    return cube.genes(points) if len(points) else known.genes[:0]


def _shortfalls(known: Population) -> Floats:
    """Half of how far each score is below the best, which is finite."""
    shortfalls: Floats = known.scores / 2 - known.scores.max(axis=0) / 2
    return shortfalls


def _standardised(known: Population) -> Floats:
    """The compressed scores, in units of their standard deviations."""
    spread = (scores := _compressed(_shortfalls(known))).std(axis=0)
    standardised: Floats = scores / np.where(spread, spread, 1)
    return standardised


def _compressed(values: Floats) -> Floats:
    """Each column in units of its largest, or on an asinh scale if it has a heavy tail."""
    largest = np.abs(values).max(axis=0)
    values = values / np.where(largest, largest, 1)
    usual = np.median(np.abs(values), axis=0)
    heavy = (usual > 1e-100) & (usual * _HEAVY_TAIL < 1)
    values[:, heavy] = np.arcsinh(values[:, heavy] / usual[heavy])
    return values


def _model(known: Population, cube: UnitCube, ctx: Context) -> Callable[[Genes], Population]:
    """A function that estimates individuals. Its scores keep the true order, but not the units."""
    values, objectives = _shortfalls(known), known.scores.shape[1]
    if known.constraints is not None:
        inequalities = known.constraints.shape[1] - 2 * len(ctx.layout.equalities)
        values = np.hstack([values, known.constraints[:, :inequalities].clip(-1e300, 1e300)])
    model = Interpolant(cube.points(known.genes), _compressed(values), quadratic=1)

    def estimate(genes: Genes) -> Population:
        scores, constraints = np.hsplit(model.values(cube.points(genes)), [objectives])
        return Population(genes, scores.copy(), np.maximum(constraints, 0).sum(axis=1))

    return estimate


def _most_promising(
    candidates: Population, front: Population, known: Floats, cube: UnitCube, count: int
) -> Indices:
    """Up to `count` rows: in turn, the least violating that is furthest ahead of all the others."""
    points = cube.points(candidates.genes)
    costs = -np.vstack([candidates.scores, front.scores])
    extent = np.ptp(costs, axis=0)
    costs = (costs / np.where(extent, extent, 1)).T
    gaps = shifted_gaps(costs[:, : len(points)], costs, plain=0)
    leads = gaps[:, len(points) :].min(axis=1)
    fresh = np.array([(np.abs(known - x) > _APART).any(axis=1).all() for x in points])
    rows: list[int] = []
    while len(rows) < count and fresh.any():
        rows.append(row := int(np.lexsort((-leads, candidates.violation, ~fresh))[0]))
        leads = np.minimum(leads, gaps[:, row])
        fresh &= (np.abs(points - points[row]) > _APART).any(axis=1)
    return np.array(rows, np.intp)
