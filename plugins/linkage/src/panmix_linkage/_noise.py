"""Choosing between two algorithms by whether the objective repeats its scores."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Population, Steps
from panmix.fields import component

_SLIGHT = 1e-3  # A change of this share of the scores' range is not worth a change of method.


@frozen
class IfNoisy:
    """Runs one algorithm if the objective is `noisy`, and `otherwise` another.

    It starts the second, and evaluates the best two individuals again. If their scores have
    changed, it starts the first from them. A method that trusts every comparison is then safe
    to use on an unknown objective.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Pyramid
    >>> either = IfNoisy(Pyramid(batch=4), otherwise=Pyramid())
    >>> panmix.maximize(sum, Bits(20), either, generations=2, seed=1).value
    20.0
    """

    multiobjective: ClassVar = False
    noisy: Algorithm = field(validator=component("start", "step"))
    otherwise: Algorithm = field(validator=component("start", "step"))

    def start(self, ctx: Context) -> Steps:
        population = yield from self.otherwise.start(ctx.child("otherwise"))
        best = population.best(2)
        ctx.state["noisy"] = _differ(best, (yield best.genes), population)
        if not ctx.state["noisy"]:
            return population
        ctx.child("otherwise").forget()
        ctx.starts.extend(best.genes)
        return (yield from self.noisy.start(ctx.child("noisy")))

    def step(self, population: Population, ctx: Context) -> Steps:
        if ctx.state["noisy"]:
            return self.noisy.step(population, ctx.child("noisy"))
        return self.otherwise.step(population, ctx.child("otherwise"))


def _differ(first: Population, second: Population, among: Population) -> bool:
    """Whether scores moved by more than a slight share of their range. Failures do not count."""
    scored = (first.violation < np.inf) & (second.violation < np.inf)
    if not scored.any():
        return False
    changes = np.abs(first.scores[scored] / 2 - second.scores[scored] / 2)  # Halves stay finite.
    return bool(changes.max() > _SLIGHT * np.ptp(among.scores[among.violation < np.inf] / 2))
