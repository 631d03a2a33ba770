"""Replacement in which a child meets its own parent, and may win though it is worse."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.fields import number, whole

_MEMORY = 1000  # The typical loss is a mean over about this many.
_STALL = 20  # Generations with no new best, after which a run with no known end is heated.


@frozen
class Annealing:
    """Simulated annealing as a replacement: a child meets its parent (Mahfoud and Goldberg, 1995).

    A child that is worse by d wins with the probability exp(-d / T), which is Metropolis's rule.
    Lineages never take each other over, so pair it with `Everyone`. A run with no known end stays
    cool while it gains, and is heated when it stalls.

    Args:
        heat: The first temperature T, as a multiple of the typical d, so that the objective's
            scale does not matter. With 0, a child must be at least as good as its parent.
        cooled: The last temperature, as a fraction of the first.
        children: How many are bred in each generation, by default one for each parent. Of several
            that beat one parent, the one that does so by most wins.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone
    >>> def valley(x):
    ...     return [1, 0, 0, 2][x.sum()]
    >>> step = panmix.Mutation(lambda x, rng: x ^ (np.arange(3) == rng.integers(3)))
    >>> ga = panmix.GA(size=1, selection=Everyone(), operators=step, replacement=Annealing(heat=2))
    >>> panmix.maximize(valley, Bits(3), ga, start="000", generations=500, seed=1).value
    2.0
    """

    multiobjective: ClassVar = False
    heat: float = field(default=0.2, validator=number(0, 1000))
    cooled: float = field(default=0.1, validator=number(0, 1))
    children: int | None = field(default=None, validator=optional(whole()))

    def offspring(self, size: int) -> int:
        return self.children or size

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        size, own = len(population), parents[:, 0]
        fitness = ctx.fitness(population + children) / 4  # So that no difference overflows.
        margin = fitness[size:] - fitness[own]
        if self.heat:
            temperature = self._temperature(-margin, _progress(population, ctx), ctx)
            margin += temperature * ctx.rng.standard_exponential(len(own))
        ranked = margin.argsort(kind="stable")
        winners = ranked[margin[ranked] >= 0]
        keep = np.arange(size)
        keep.put(own[winners], size + winners)  # The last one put in a place stays.
        return keep

    def _temperature(self, losses: Floats, progress: float, ctx: Context) -> float:
        """The typical loss is a geometric mean, which a few huge penalties do not sway."""
        count, mean = ctx.state.get("losses", (0, 0.0))
        if len(logs := np.log(losses[losses > 0])):
            count = max(min(count + len(logs), _MEMORY), len(logs))
            mean += (float(logs.sum()) - len(logs) * mean) / count
            ctx.state["losses"] = count, mean
        return float(min(self.heat * self.cooled**progress * math.exp(mean), 1e300) * bool(count))


def _progress(population: Population, ctx: Context) -> float:
    """How far the cooling has got. With no known end, each round of it is twice the last."""
    if ctx.progress or ctx.generation <= 1:
        return ctx.progress
    best, state = population.best(), ctx.state
    if "best" not in state or best.beats(state["best"])[0]:
        state["best"], state["found"] = best, ctx.generation
    stalled = (ctx.generation - state["found"]) / _STALL
    return math.log2(stalled) % 1 if stalled >= 1 else 1.0
