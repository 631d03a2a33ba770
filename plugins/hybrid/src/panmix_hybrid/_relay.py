"""Several algorithms that take turns and hand each other the best so far."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, min_len

from panmix import Algorithm, Context, Population, Steps
from panmix.fields import as_algorithms, as_floats, component, positive
from panmix_hybrid._climber import fittest
from panmix_hybrid._portfolio import Portfolio, furthest_behind


@frozen
class Relay:
    """An algorithm portfolio that favours whichever has lately improved (Huberman et al., 1997).

    Choose it when nobody knows which method suits. One that improves the best goes again, and the
    others get that individual in place of their worst. Otherwise turns are shared in proportion
    to recent improvements plus `weights`, so give the algorithms generations of a like cost.

    Args:
        algorithms: The members. The first gets the starting points.
        weights: Each one's share of the turns while none improves, by default 1 each.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_hybrid import GBit, Polish, Sample
    >>> both = Relay([Sample(16), Polish(Sample(1), GBit())])
    >>> panmix.maximize(sum, Bits(60), both, evaluations=500, seed=1).value
    60.0
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1
    algorithms: tuple[Algorithm, ...] = field(
        converter=as_algorithms, validator=[min_len(1), component("start", "step")]
    )
    weights: tuple[float, ...] = field(
        default=(), converter=as_floats, validator=deep_iterable(positive)
    )

    def __attrs_post_init__(self) -> None:
        if len(self.weights) not in (0, len(self.algorithms)):
            raise ValueError(
                f"Relay needs a weight for each of its {len(self.algorithms)} algorithms, or none, "
                f"got weights={self.weights}"
            )

    def start(self, ctx: Context) -> Steps:
        portfolio, count, populations = Portfolio(self.algorithms, ctx), len(self.algorithms), []
        for index in range(count):
            populations.append((yield from portfolio.run(index)))
        everyone = Population.join(*populations)
        portfolio.record(everyone, None)
        ctx.state.update(populations=populations, owed=[True] * count, next=0)
        ctx.state.update(wins=np.zeros(count), turns=np.zeros(count), steps=0)
        return everyone

    def step(self, population: Population, ctx: Context) -> Steps:
        state, populations = ctx.state, ctx.state["populations"]
        portfolio = Portfolio(self.algorithms, ctx)
        if portfolio.record(population, None):  # A migrant has arrived.
            state["owed"] = [True] * len(populations)
        if (index := state["next"]) is None:
            index = furthest_behind(state["turns"], state["wins"] + (self.weights or 1))
        own, best = populations[index], portfolio.best
        if state["owed"][index] and best and fittest(best, own.best()) is best:
            own = best + own.best(len(own) - 1)
        populations[index] = yield from portfolio.run(index, own)
        if won := portfolio.record(populations[index], index):
            state["owed"] = [True] * len(populations)
        state["owed"][index], state["next"] = False, index if won else None
        state["steps"] += 1
        fading = (1 - 1 / state["steps"]) ** 2  # What happened at half the run's age counts 1/4.
        for tally, news in (state["wins"], won), (state["turns"], 1):
            tally *= fading
            tally[index] += news
        return Population.join(*populations)
