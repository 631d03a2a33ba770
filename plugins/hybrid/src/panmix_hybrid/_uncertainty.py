"""Enlarging an evolution strategy's population while noise decides its ranks."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps
from panmix.fields import component, number
from panmix_hybrid._rounds import enlarged

_REPEATED = 0.05  # The share of a generation that is evaluated again.
_SPEED = 3.0  # Of the size's logarithm, for each unit of excess change of rank.
_MOST_OF_REST = 0.5  # The share of the remaining budget that one generation may take.
_LARGEST = 2000


@frozen
class UncertaintyHandling:
    """Uncertainty handling: a CMA-ES breeds more children while noise shuffles their ranks.

    Under noise it evaluates a few children of each generation again, and sees how far they move in
    the ranking (after Hansen et al., 2009). A larger population averages the noise away, and keeps
    the step size from collapsing. On an exact objective it does nothing.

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
    >>> bool(result.x @ result.x < 0.1)
    True
    """

    multiobjective: ClassVar = False
    algorithm: Algorithm = field(validator=component("start", "step"))
    tolerance: float = field(default=0.06, validator=number(0, 1))

    def start(self, ctx: Context) -> Steps:
        ctx.state["size"] = 0.0
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context) -> Steps:
        steps = Nested(self.algorithm, ctx.child("algorithm")).step(population)
        return self._measured(steps, ctx) if ctx.noise else steps

    def _measured(self, steps: Steps, ctx: Context) -> Steps:
        left = (ctx.budget or math.inf) - ctx.evaluations
        size = min(ctx.state["size"], _MOST_OF_REST * left, _LARGEST)
        children = yield from enlarged(steps, round(size), ctx)
        rows = ctx.rng.permutation(count := len(children))[: math.ceil(_REPEATED * count)]
        ranks = (children + (yield children.genes[rows])).order().argsort()
        change = (np.abs(ranks[rows] - ranks[count:]).mean() - 1) / len(ranks)
        weight = min(math.sqrt(len(rows) / 4), 1)  # Fewer than four repeats say little.
        ctx.state["size"] = count * math.exp(_SPEED * weight * (change - self.tolerance))
        return children
