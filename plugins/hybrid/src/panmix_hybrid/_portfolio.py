"""Sharing a budget among algorithms."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from panmix import Algorithm, Context, Nested, Population, Steps, intercept
from panmix.arrays import Floats, Genes
from panmix_hybrid._climber import fittest


class Portfolio:
    """The accounts of algorithms that take turns: what each has spent, and who found the best.

    It keeps them in `ctx.state`, so make one wherever you need it. None in place of an algorithm
    is an account for work that the owner does itself.
    """

    def __init__(self, algorithms: Iterable[Algorithm | None], ctx: Context) -> None:
        self.algorithms, self.ctx = list(algorithms), ctx
        if "spent" not in ctx.state:
            ctx.state |= {"spent": np.zeros(len(self.algorithms), int), "leader": None}

    @property
    def best(self) -> Population | None:
        """The best individual that has been recorded."""
        return self.ctx.archive

    @property
    def leader(self) -> int | None:
        """The member that found it."""
        leader: int | None = self.ctx.state["leader"]
        return leader

    @property
    def spent(self) -> Floats:
        """The evaluations of each member."""
        spent: Floats = self.ctx.state["spent"]
        return spent

    def member(self, index: int) -> Nested:
        """One of the algorithms, in its slot."""
        algorithm = self.algorithms[index]
        assert algorithm is not None
        return Nested(algorithm, self.ctx.child(index))

    def run(self, index: int, population: Population | None = None) -> Steps:
        """One step of a member, or without a population a fresh start."""

        def counted(genes: Genes) -> Steps:
            scored = yield genes
            self.spent[index] += len(scored)
            return scored

        member = self.member(index)
        return intercept(member.start() if population is None else member.step(population), counted)

    def record(self, population: Population, index: int | None) -> bool:
        """Take note of a member's population, and say whether it improves on the best."""
        best = fittest(population, self.best)
        if improves := best is not self.best:
            self.ctx.archive, self.ctx.state["leader"] = best, index
        return improves


def furthest_behind(used: Floats, shares: Floats) -> int:
    """The member that has had least for its share. One without a share is never chosen.

    >>> furthest_behind(np.array([0, 10, 15]), np.array([0, 1, 2]))
    2
    """
    return int(np.divide(used, shares, np.full(len(used), np.inf), where=shares > 0).argmin())
