"""Local search at the ends of a front."""

from __future__ import annotations

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import deep_iterable

from panmix import (
    Algorithm,
    Context,
    Improver,
    Nested,
    Population,
    Steps,
    check_fit,
    intercept,
    together,
)
from panmix.arrays import Floats, Genes
from panmix.fields import as_floats, component, probability

_OTHERS = 1e-3  # The weight of the other objectives, which keeps an end from being dominated.
_FIRST_GENERATION = 64


@frozen
class PolishedEnds:
    """Local search at the ends of a front: improves the best individual on each objective.

    Choose it when the extremes matter, since a population reaches them last (Sindhya et al., 2013).
    Each improved individual takes the place of the one that it came from.

    Args:
        algorithm: The search.
        improver: A local search for one objective, with a limit on its evaluations.
        at: The shares of the run at which to polish. In a run with no end in sight, it polishes in
            generation 64, 128, 256 and so on.

    >>> import panmix
    >>> from panmix_hybrid import QuasiNewton
    >>> from panmix_multiobjective import nsga2
    >>> from panmix_real import SBX, Real
    >>> f = lambda x: (x @ x, (x - 1) @ (x - 1))
    >>> both = PolishedEnds(nsga2(10, [SBX()]), QuasiNewton(evaluations=100))
    >>> box = Real([(-5, 5)] * 8)
    >>> result = panmix.minimize(f, box, both, objectives=2, evaluations=900, seed=1)
    >>> result.front.values.min(axis=0).round(2)
    array([0., 0.])
    """

    algorithm: Algorithm = field(validator=component("start", "step"))
    improver: Improver = field(validator=component("improve"))
    at: tuple[float, ...] = field(
        default=(0.3, 0.8), converter=as_floats, validator=deep_iterable(probability)
    )

    def check(self, ctx: Context) -> None:
        check_fit(self.algorithm, ctx)
        check_fit(self.improver, _for_one_objective(ctx, 0))

    def start(self, ctx: Context) -> Steps:
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context) -> Steps:
        population = yield from Nested(self.algorithm, ctx.child("algorithm")).step(population)
        if not self._is_due(ctx) or ctx.noise or population.violation.min() == np.inf:
            return population
        leaders = np.flatnonzero(population.violation == population.violation.min())
        scores = population.scores[leaders] / 2  # The difference of any two halves is finite.
        extent = np.ptp(scores, axis=0)
        extent = np.where(extent, extent, np.abs(scores[0]))
        weights = np.maximum(np.eye(ctx.objectives), _OTHERS) / np.where(extent > 1e-300, extent, 1)
        rows = leaders[[_blend(scores, own).argmax() for own in weights]]
        ends = yield from together([
            self._polish(population.take([row]), own, _for_one_objective(ctx, objective))
            for objective, (row, own) in enumerate(zip(rows, weights, strict=True))
        ])  # fmt: skip
        keep = np.arange(len(population))
        keep[rows] = len(population) + np.arange(len(rows))
        return population.take_with(Population.join(*ends), keep)

    def _is_due(self, ctx: Context) -> bool:
        if not ctx.progress:
            return ctx.generation >= _FIRST_GENERATION and ctx.generation.bit_count() == 1
        before = ctx.state.get("passed", 0)
        ctx.state["passed"] = passed = sum(share <= ctx.progress for share in self.at)
        return bool(passed > before)

    def _polish(self, individual: Population, weights: Floats, ctx: Context) -> Steps:
        best = individual

        def blended(population: Population) -> Population:
            return evolve(population, scores=_blend(population.scores, weights)[:, None])

        def ask(genes: Genes) -> Steps:
            nonlocal best
            scored = yield genes
            pool = best + scored
            best = pool.take(blended(pool).order()[:1])
            return blended(scored)

        yield from intercept(self.improver.improve(blended(individual), ctx), ask)
        return best


def _blend(scores: Floats, weights: Floats) -> Floats:
    blend: Floats = np.einsum("ij,j->i", scores, weights)
    return blend


def _for_one_objective(ctx: Context, objective: int) -> Context:
    slot = ctx.child(objective)
    slot.objectives = 1
    return slot
