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
    """Adaptive operator selection: favours those whose children beat their parents (Davis, 1989).

    Each operator's share of the families follows its recent rate of success.

    Args:
        operators: Those to choose from.
        weights: Their first shares, in proportion. Equal by default.
        floor: The fraction of all families that is divided equally, so that none is written off.
        fading: The fraction of the record of successes that is forgotten in each generation.

    >>> import panmix
    >>> from panmix_real import Real
    >>> up, down = panmix.Mutation(lambda x, rng: x + 1), panmix.Mutation(lambda x, rng: x - 1)
    >>> ga = panmix.GA(size=1, operators=Adaptive([down, up]))
    >>> result = panmix.maximize(sum, Real([(0, 200)]), ga, start=[0], generations=200, seed=1)
    >>> result.value > 140  # Equal shares would reach about 100.
    True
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
