"""Enlarging an evolution strategy's population while noise decides its ranks."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps
from panmix.fields import component, number
from panmix_hybrid._rounds import enlarged, widened

_REPEATED = 0.05  # The share of a generation that is evaluated again.
_SPEED = 3.0  # Of the size's logarithm, for each unit of excess change of rank.
# A generation grows to no more than a few and a share of the evaluations so far, since following a
# valley takes many generations.
_SMALL, _MOST_OF_SPENT, _LARGEST = 15, 0.07, 2000
_WIDENING = 5.0  # Of the step size's logarithm, for each unit of excess change of rank.
_SLACK = 0.04  # The further change of rank that is tolerated before the steps widen.
_WIDENS_UNTIL = 0.5  # Of the run. Wide steps bias the mean, so they then have time to shrink.
_PERSISTING = 0.8  # The least ratio of the roots of later and earlier noise.
_MOST_REPEATS = 1000  # That are remembered for it.


@frozen
class UncertaintyHandling:
    """Uncertainty handling: a CMA-ES breeds more children while noise shuffles their ranks.

    Under noise it evaluates a few children of each generation again, and sees how far they move in
    the ranking (after Hansen et al., 2009). A larger population averages the noise away. In the
    first half of a run the steps also widen, so that slopes show above the noise, unless that fades
    as the scores improve. On an exact objective it does nothing.

    Args:
        algorithm: A `CMA` or `SurrogateCMA`, or an algorithm that nests them.
        tolerance: The mean change of rank, as a share of the population, above which that grows
            and below which it shrinks again. Ranks that are all noise change by a third.

    >>> import panmix
    >>> from panmix_hybrid import CMA
    >>> from panmix_real import Real
    >>> rng, search = np.random.default_rng(1), UncertaintyHandling(CMA(size=8))
    >>> f, box = lambda x: x @ x + rng.normal(), Real([(-5, 5)] * 3)
    >>> result = panmix.minimize(f, box, search, noisy=True, evaluations=1500, seed=1)
    >>> bool(result.x @ result.x < 0.2)
    True
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1
    algorithm: Algorithm = field(validator=component("start", "step"))
    tolerance: float = field(default=0.06, validator=number(0, 1))

    def start(self, ctx: Context) -> Steps:
        ctx.state.update(size=0.0, widening=0.0, roots=np.zeros(0))
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context) -> Steps:
        steps = Nested(self.algorithm, ctx.child("algorithm")).step(population)
        return self._measured(steps, ctx) if ctx.noise else steps

    def _measured(self, steps: Steps, ctx: Context) -> Steps:
        state, left = ctx.state, (ctx.budget or math.inf) - ctx.evaluations
        size = min(state["size"], _SMALL + _MOST_OF_SPENT * ctx.evaluations, left, _LARGEST)
        children = yield from enlarged(widened(steps, state["widening"], ctx), round(size), ctx)
        rows = ctx.rng.permutation(count := len(children))[: math.ceil(_REPEATED * count)]
        again = yield children.genes[rows]
        ranks = (children + again).order().argsort()
        change = (np.abs(ranks[rows] - ranks[count:]).mean() - 1) / len(ranks)
        weight = min(math.sqrt(len(rows) / 4), 1)  # Fewer than four repeats say little.
        state["size"] = count * math.exp(_SPEED * weight * (change - self.tolerance))
        state["widening"] = 0.0
        if 0 < ctx.progress < _WIDENS_UNTIL and _persists(children.take(rows), again, ctx):
            excess, early = change - _SLACK - self.tolerance, 1 - ctx.progress / _WIDENS_UNTIL
            state["widening"] = float(_WIDENING * weight * early * max(excess, 0))
        return children


def _persists(first: Population, again: Population, ctx: Context) -> bool:
    """Whether the noise is about as large as it was. If it fades, narrower steps are the cure."""
    sound = np.maximum(first.violation, again.violation) < np.inf
    roots = np.sqrt(np.abs(first.scores[sound, 0] / 2 - again.scores[sound, 0] / 2))
    roots = ctx.state["roots"] = np.concatenate([ctx.state["roots"], roots])[-_MOST_REPEATS:]
    earlier, later = roots[len(roots) // 4 : len(roots) // 2], roots[len(roots) // 2 :]
    return len(later) > 3 and bool(later.mean() > _PERSISTING * earlier.mean())
