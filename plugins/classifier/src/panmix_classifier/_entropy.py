"""Control of the crossover rate by the diversity of the population."""

from __future__ import annotations

import math

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context, Operator
from panmix.arrays import Genes
from panmix.fields import component, probability
from panmix_operators import OnePoint, probabilities


def population_entropy(genes: Genes, strengths: ArrayLike) -> float:
    """Normalised entropy: of the shares of strength that distinct individuals hold (Wilson, 1987).

    It is 0 for clones, and 1 where all differ and are equally strong.

    Args:
        genes: One individual along axis 0.
        strengths: One for each. If any is negative, all count from the lowest.

    >>> population_entropy(np.array([[0], [0], [1], [1]]), [1, 3, 2, 2])
    0.5
    """
    seen: dict[bytes, int] = {}
    kinds = [seen.setdefault(row.tobytes(), len(seen)) for row in genes]
    if len(seen) < 2:
        return 0.0
    shares = np.bincount(kinds, probabilities(np.asarray(strengths, float)))
    shares = shares[shares > 0]
    return float((shares * np.log(1 / shares)).sum() / math.log(len(genes)))


@frozen
class EntropyControl:
    """Entropy-controlled crossover: crosses more often as diversity falls (Wilson, 1987).

    In each generation, a rise in `population_entropy` beyond a dead band lowers the rate, and a
    fall raises it. It serves a `GA` on any genome, as well as `BOOLE`. In a classifier system the
    rate starts afresh with each call of `train`.

    Args:
        crossover: Is applied to the chosen share of the families. Give it a rate of 1.
        rate: That share at first.
        band: The change of entropy that is ignored.
        gain: The fraction by which the rate changes.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=200, operators=EntropyControl(rate=0.2))
    >>> halves = ["11110000", "00001111"] * 100
    >>> panmix.maximize(sum, Bits(8), ga, start=halves, generations=20, seed=1).value
    8.0
    """

    crossover: Operator = field(default=OnePoint(rate=1.0), validator=component("arity", "vary"))
    rate: float = field(default=0.5, validator=probability)
    band: float = field(default=0.005, validator=probability)
    gain: float = field(default=0.1, validator=probability)

    @property
    def arity(self) -> int:
        return self.crossover.arity

    def vary(self, families: Genes, ctx: Context) -> Genes:
        rate = ctx.state.get("rate", self.rate)
        if ctx.breeding:
            entropy = population_entropy(ctx.population.genes, ctx.fitness(ctx.population))
            if abs(change := entropy - ctx.state.get("entropy", entropy)) > self.band:
                rate = min(rate * (1 - math.copysign(self.gain, change)), 1.0)
            ctx.state.update(entropy=entropy, rate=rate)
        if (chosen := ctx.rng.random(len(families)) < rate).any():
            families[chosen] = self.crossover.vary(families[chosen], ctx.child("crossover"))
        return families
