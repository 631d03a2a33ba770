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
_FIRST_CYCLE = 200  # Generations, when the run has no known end. Each cycle doubles it.


@frozen
class Annealing:
    """Lets a child replace its own parent by Metropolis's rule (Mahfoud and Goldberg, 1995).

    A child that is worse by d wins with the probability exp(-d / T). T is `heat` times the
    typical d, so the objective's scale does not matter, and over the run it falls to `cooled`
    times that. With no heat, a child must be at least as good. Lineages never take each other
    over, so pair it with `Everyone`. There are as many `children` as parents unless a number is
    given; of several that beat one parent, the one that does so by most wins.

    >>> old = Population(np.eye(2), np.array([[1.0], [9.0]]), np.zeros(2))
    >>> new = Population(np.eye(2), np.array([[5.0], [5.0]]), np.zeros(2))
    >>> Annealing(heat=0).replace(old, new, np.array([[0], [1]]), Context(None))
    array([2, 1])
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
            margin += self._temperature(-margin, ctx) * ctx.rng.standard_exponential(len(own))
        ranked = margin.argsort(kind="stable")
        winners = ranked[margin[ranked] >= 0]
        keep = np.arange(size)
        keep.put(own[winners], size + winners)  # The last one put in a place stays.
        return keep

    def _temperature(self, losses: Floats, ctx: Context) -> float:
        """The typical loss is a geometric mean, which a few huge penalties do not sway."""
        count, mean = ctx.state.get("losses", (0, 0.0))
        if len(logs := np.log(losses[losses > 0])):
            count = max(min(count + len(logs), _MEMORY), len(logs))
            mean += (float(logs.sum()) - len(logs) * mean) / count
            ctx.state["losses"] = count, mean
        progress = ctx.progress or math.log2(1 + ctx.generation / _FIRST_CYCLE) % 1
        return float(min(self.heat * self.cooled**progress * math.exp(mean), 1e300) * bool(count))
