"""Starting afresh when a search has converged."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import Algorithm, Context, Population, Steps, altered, arguments
from panmix.fields import as_algorithms, as_floats, component, number, rule, whole
from panmix_hybrid._portfolio import Portfolio, furthest_behind

_MOST_GROWN = 2000
_LEADER_BONUS = 3  # Multiplies the share of the algorithm that found the best.
_RECENT = 4  # Generations.
_HOPE = 0.05  # A search ends if its recent scores differ by less than this share of their lag.


@frozen
class Restarts:
    """Restarts: starts afresh whenever a search is over, as in IPOP (Auger and Hansen, 2005).

    A search is over when its `finished(ctx)` says so, or, without that method, when its best has
    stood for 40 generations or more; also when it is settling on a lower hill than an earlier one.
    The population is that of the current search, and the best of the earlier ones is the archive.

    Args:
        algorithms: The first has the first turn, and any starting points. If there were some, each
            of the others begins its own first turn from the best so far.
        shares: How to divide the evaluations, equally by default. The one that found the best so
            far counts threefold. A share of 0 for the first gives it only that first turn.
        growth: Multiplies an algorithm's `size` at each of its restarts, as the budget allows.
        stride: The least evaluations in a generation, which then spans several of a member's.

    >>> from panmix import minimize
    >>> from panmix_hybrid import CMA
    >>> from panmix_real import Real
    >>> ripple = lambda x: (x * x - 3 * np.cos(9 * x)).sum()
    >>> round(minimize(ripple, Real([(-4, 5)] * 2), Restarts(CMA(), growth=2), seed=1).value, 6)
    -6.0
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1
    algorithms: tuple[Algorithm, ...] = field(
        converter=as_algorithms, validator=[component("start", "step"), rule(len, "one or more")]
    )
    shares: tuple[float, ...] = field(
        default=(), converter=as_floats, validator=deep_iterable(number(0))
    )
    growth: float = field(default=1.0, validator=number(1, 100))
    stride: int = field(default=1, validator=whole())

    def __attrs_post_init__(self) -> None:
        if self.shares and (len(self.shares) != len(self.algorithms) or not any(self.shares)):
            raise ValueError(
                f"Restarts needs a share for each of its {len(self.algorithms)} algorithms, "
                f"not all 0, got {self.shares}"
            )

    def start(self, ctx: Context) -> Steps:
        ctx.state |= {"last": [None] * len(self.algorithms), "guided": bool(ctx.starts)}
        return self._begin(0, Portfolio(self.algorithms, ctx))

    def step(self, population: Population, ctx: Context) -> Steps:
        state, portfolio = ctx.state, Portfolio(self.algorithms, ctx)
        self._grow(portfolio)
        goal = portfolio.spent.sum() + self.stride
        for _ in range(self.stride):
            over = portfolio.member(state["turn"]).finished(population)
            if over or _is_hopeless(population, portfolio.best, state["recent"]):
                population = yield from self._begin(self._retire(population, portfolio), portfolio)
            else:
                population = yield from portfolio.run(state["turn"], population)
            if portfolio.spent.sum() >= goal:
                break
        return population

    def finished(self, ctx: Context) -> bool:
        return False

    def _begin(self, turn: int, portfolio: Portfolio) -> Steps:
        ctx, state = portfolio.ctx, portfolio.ctx.state
        state |= {"turn": turn, "recent": [], "size": 0, "began": int(portfolio.spent[turn])}
        if state["last"][turn] and self.growth > 1:
            size, cost = state["last"][turn]
            left = (ctx.budget or np.inf) - portfolio.spent.sum()
            state["size"] = round(min(size * min(self.growth, left / max(cost, 1)), _MOST_GROWN))
        if state["guided"] and portfolio.best and not state["last"][turn]:
            ctx.starts.extend(portfolio.best.genes)
        self._grow(portfolio)
        return portfolio.run(turn)

    def _grow(self, portfolio: Portfolio) -> None:
        """Give the algorithm whose turn it is the size of this turn, if it has a size."""
        turn, size = portfolio.ctx.state["turn"], portfolio.ctx.state["size"]
        member = self.algorithms[turn]
        if size and size > (arguments(member).get("size", size) or 4):
            member = altered(member, size=size)
        portfolio.algorithms[turn] = member

    def _retire(self, population: Population, portfolio: Portfolio) -> int:
        """Note how a search went, and choose the algorithm that is furthest behind its share."""
        state = portfolio.ctx.state
        turn = state["turn"]
        state["last"][turn] = len(population), int(portfolio.spent[turn]) - state["began"]
        portfolio.record(population, turn)
        shares = np.array(self.shares or [1] * len(self.algorithms), float)
        shares[portfolio.leader] *= _LEADER_BONUS
        return furthest_behind(portfolio.spent, shares)


def _is_hopeless(population: Population, best: Population | None, recent: list[float]) -> bool:
    """Whether the better half's recent scores differ far less than they lag the best so far."""
    if best is None or best.violation.item() > 0:
        return False
    order = population.order()
    if population.violation.item(middle := order[len(order) // 2]) > 0:
        return False
    recent += population.scores.item(order[0]), population.scores.item(middle)
    del recent[: -2 * _RECENT]
    lag = best.scores.item() - max(recent)
    return bool(len(recent) == 2 * _RECENT and max(recent) - min(recent) < _HOPE * lag)
