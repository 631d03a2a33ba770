"""Letting a model of the evaluations so far choose the next."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import field, frozen

from panmix import GA, Context, Population, Steps, populate
from panmix.arrays import Floats, Genes, Indices
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import component, whole
from panmix_multiobjective._archive import shifted_gaps
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._dominance import pareto_ranks
from panmix_multiobjective._interpolant import Interpolant

_MEMORY = 300
_PARENTS = 12  # Plain children come from so many of the best.
_FADING = 0.85
_HEAVY_TAIL = 10  # Values that reach this many times their median size are compressed.
_APART = 1e-4  # In the unit cube, a candidate this near an evaluated point has nothing to tell.


@frozen
class SurrogateAssisted:
    """Surrogate-assisted search: a GA runs on a model, and only its best finds are evaluated.

    Choose it for a few hundred costly evaluations, on up to about 50 numbers (Müller, 2017). Radial
    basis functions model each objective and inequality, from the best 300 points so far. Each
    generation evaluates the candidates that should add most to the front, and plain children of
    the best: a quarter, or more where the model misleads. Estimates never become scores.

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
        guided = known.genes[:0] if len(sound) < 2 else self._guided(population, known, sound, ctx)
        parents = population.take(np.arange(len(population))[:_PARENTS])
        missing = self.batch - len(guided)
        if len(sound) < 2:
            plain = ctx.genome.sample(missing, ctx.rng)
        else:
            plain = self.ga.breed(parents, max(missing, 1), ctx.child("plain"))[0][:missing]
        known = known + (yield np.concatenate([guided, plain]))
        fitness = CrowdedRank().transform(known.fitness(), known, ctx.child("rank"))
        order = np.argsort(-fitness, kind="stable")
        ctx.state["known"] = known.take(order[:_MEMORY])
        # A child succeeds if it is among the next parents.
        won = np.isin(np.arange(len(known) - self.batch, len(known)), order[:_PARENTS])
        latest = [[part.sum(), len(part)] for part in np.split(won, [len(guided)])]
        ctx.state["record"] = _FADING * ctx.state.get("record", 0) + np.array(latest, float)
        return known.take(order[: self.ga.size])

    def _guided(
        self, population: Population, known: Population, sound: Population, ctx: Context
    ) -> Genes:
        """The model's choices: from a tenth to three quarters of a batch, as they have paid."""
        wins, tries = ctx.state.get("record", np.zeros((2, 2))).T
        rates = np.square((wins + 0.1) / (tries + 1))
        share = min(max(rates[0] / rates.sum(), 0.1), 0.75)
        if not (count := int(share * self.batch + ctx.rng.random())):
            return known.genes[:0]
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


def _model(known: Population, cube: UnitCube, ctx: Context) -> Callable[[Genes], Population]:
    """A function that estimates individuals. Its scores keep the true order, but not the units."""
    values, objectives = known.scores / 2 - known.scores.max(axis=0) / 2, known.scores.shape[1]
    if known.constraints is not None:
        inequalities = known.constraints.shape[1] - 2 * len(ctx.layout.equalities)
        values = np.hstack([values, known.constraints[:, :inequalities].clip(-1e300, 1e300)])
    largest = np.abs(values).max(axis=0)
    values = values / np.where(largest, largest, 1)
    usual = np.median(np.abs(values), axis=0)
    heavy = (usual > 1e-100) & (usual * _HEAVY_TAIL < 1)
    values[:, heavy] = np.arcsinh(values[:, heavy] / usual[heavy])
    model = Interpolant(cube.points(known.genes), values, quadratic=1)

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
