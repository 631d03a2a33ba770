"""Adaptive operator selection."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import field, frozen

from panmix import Context, OneOf, Population
from panmix.arrays import Indices
from panmix.fields import probability


@frozen
class Adaptive(OneOf):
    """Gives more families to the operators whose children beat their parents (Davis, 1989).

    Each operator's share follows its recent rate of success, which forgets by `fading` in each
    generation. A `floor` of all families is divided equally, so that none is written off.
    `weights` are the first shares.

    >>> from panmix_real import Gaussian
    >>> Adaptive([Gaussian(sigma=0.1), Gaussian(sigma=0.001)]).floor
    0.1
    """

    floor: float = field(default=0.1, validator=probability)
    fading: float = field(default=0.2, validator=probability)

    def shares(self, ctx: Context) -> Sequence[float]:
        weights: Sequence[float] = ctx.state.get("weights", super().shares(ctx))
        return weights

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> None:
        super().learn(population, children, parents, ctx)
        state, count = ctx.state, len(self.operators)
        fitness = ctx.fitness(population + children)
        won = fitness[len(population) :] > fitness[parents].max(axis=1)
        makers = self.makers(ctx)[: len(children)]
        latest = np.array([np.bincount(makers, won, count), np.bincount(makers, None, count)])
        wins, tries = state["record"] = (1 - self.fading) * state.get("record", 0) + latest
        if (success := wins / np.maximum(tries, 1)).any():
            state["weights"] = self.floor / count + (1 - self.floor) * success / success.sum()
