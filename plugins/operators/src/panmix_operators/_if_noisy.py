"""Choosing between two algorithms by whether the objective repeats its scores."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, measure_noise
from panmix.fields import component, number


@frozen
class IfNoisy:
    """A choice of two algorithms, by whether the objective is noisy.

    It starts the one for exact scores, and evaluates up to three of its individuals again. A
    method that trusts every comparison is so made safe to use on an unknown objective.

    Args:
        noisy: It starts from the best individuals if their scores change.
        otherwise: It goes on if they do not.
        slight: Noise up to this fraction of the range of the first scores counts as none.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> either = IfNoisy(noisy=panmix.GA(size=50), otherwise=panmix.GA(size=10))
    >>> noise = np.random.default_rng(1).normal
    >>> for f in sum, lambda x: noise(x.sum()):
    ...     print(len(panmix.maximize(f, Bits(20), either, generations=2).population))
    10
    50
    """

    multiobjective: ClassVar = False
    noisy: Algorithm = field(validator=component("start", "step"))
    otherwise: Algorithm = field(validator=component("start", "step"))
    slight: float = field(default=1e-3, validator=number(0), kw_only=True)

    def start(self, ctx: Context) -> Steps:
        ctx.state["noisy"] = False
        population = yield from self._chosen(ctx).start()
        noise = yield from measure_noise(population, ctx)
        scores = population.scores[population.violation < np.inf]
        if not noise or not len(scores) or noise / 2 <= self.slight * np.ptp(scores / 2):
            return population
        ctx.child("otherwise").forget()
        ctx.state["noisy"] = True
        ctx.starts.extend(population.best(2).genes)
        return (yield from self._chosen(ctx).start())

    def step(self, population: Population, ctx: Context) -> Steps:
        return self._chosen(ctx).step(population)

    def _chosen(self, ctx: Context) -> Nested:
        if ctx.state["noisy"]:
            return Nested(self.noisy, ctx.child("noisy"))
        return Nested(self.otherwise, ctx.child("otherwise"))
