"""Several algorithms that take turns and hand each other the best so far."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, min_len

from panmix import Algorithm, Context, Population, Steps
from panmix.fields import as_tuple, component, positive
from panmix_linkage._mixing import standings


@frozen
class Relay:
    """Gives each generation to whichever of several algorithms has lately improved on the best.

    A portfolio (Huberman, Lukose and Hogg, 1997), for when nobody knows which method suits. One
    that improves the best goes again, and the others get that individual in place of their worst.
    Otherwise turns are shared in proportion to recent improvements plus `weights`, by default 1
    each, so give the algorithms generations of a like cost. The first gets the starting points.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Pyramid
    >>> both = Relay([Pyramid(batch=4), Pyramid(batch=32)])
    >>> panmix.maximize(sum, Bits(20), both, generations=2, seed=1).value
    20.0
    """

    multiobjective: ClassVar = False
    algorithms: tuple[Algorithm, ...] = field(
        converter=as_tuple, validator=[min_len(1), component("start", "step")]
    )
    weights: tuple[float, ...] = field(
        default=(), converter=as_tuple, validator=deep_iterable(positive)
    )

    def __attrs_post_init__(self) -> None:
        if len(self.weights) not in (0, len(self.algorithms)):
            raise ValueError(
                f"Relay needs a weight for each of its {len(self.algorithms)} algorithms, or none, "
                f"got weights={self.weights}"
            )

    def start(self, ctx: Context) -> Steps:
        teams = []
        for slot, algorithm in enumerate(self.algorithms):
            teams.append((yield from algorithm.start(ctx.child(slot))))
        population, count = Population.join(*teams), len(teams)
        ctx.state.update(teams=teams, best=population.best(), owed=[True] * count, leader=0)
        ctx.state.update(wins=np.zeros(count), turns=np.zeros(count), steps=0)
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        state, teams = ctx.state, ctx.state["teams"]
        _improves(population, ctx)  # Migrants may have arrived.
        if (slot := state["leader"]) is None:
            slot = int((state["turns"] / (state["wins"] + (self.weights or 1))).argmin())
        team = teams[slot]
        if state["owed"][slot] and standings(state["best"])[0] > max(standings(team)):
            team = state["best"] + team.best(len(team) - 1)
        teams[slot] = yield from self.algorithms[slot].step(team, ctx.child(slot))
        won = _improves(teams[slot], ctx)
        state["owed"][slot], state["leader"] = False, slot if won else None
        state["steps"] += 1
        fading = (1 - 1 / state["steps"]) ** 2  # What happened at half the run's age counts 1/4.
        for tally, news in (state["wins"], won), (state["turns"], 1):
            tally *= fading
            tally[slot] += news
        return Population.join(*teams)


def _improves(population: Population, ctx: Context) -> bool:
    """Take note of a new best, which is then owed to every algorithm."""
    if improves := max(standings(population)) > standings(ctx.state["best"])[0]:
        ctx.state.update(best=population.best(), owed=[True] * len(ctx.state["teams"]))
    return improves
