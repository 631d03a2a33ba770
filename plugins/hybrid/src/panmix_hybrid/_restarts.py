"""Starting afresh when a search has converged."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs
import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix import Algorithm, Context, Population, Steps
from panmix.arrays import Genes
from panmix.fields import as_tuple, component, number, rule, whole
from panmix_hybrid._climber import Memory, fittest, standing, through

_PATIENCE = 40
_MOST_GROWN = 2000
_LEADER_BONUS = 3
_RECENT = 4
_HOPE = 0.05


def is_finished(algorithm: Any, population: Population, ctx: Context, watch: Memory) -> bool:
    """What the algorithm's `finished` says, or else whether its best has long stood still."""
    if hasattr(algorithm, "finished"):
        return bool(algorithm.finished(ctx))
    best = standing(population, int(population.order()[0]))
    watch["age"] = watch.get("age", 0) + 1
    if "record" not in watch or best > watch["record"]:
        watch["record"], watch["set at"] = best, watch["age"]
    return bool(watch["age"] - watch["set at"] >= _PATIENCE + watch["set at"] // 4)


@frozen
class Restarts:
    """Starts afresh when a search is over, with one of the `algorithms` (Auger and Hansen, 2005).

    A search is over when its `finished(ctx)` says so, or, without that method, when its best has
    stood for 40 generations or more; also when it is settling on a lower hill than an earlier one.
    The population is that of the current search, and then the best of the earlier ones. Time and
    memory are those of the algorithms, and so quadratic in the variables where they climb.

    Attributes:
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
    algorithms: tuple[Algorithm, ...] = field(
        converter=as_tuple, validator=[component("start", "step"), rule(len, "one or more")]
    )
    shares: tuple[float, ...] = field(
        default=(), converter=as_tuple, validator=deep_iterable(number(0))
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
        count = len(self.algorithms)
        ctx.state |= {"spent": [0] * count, "last": [None] * count, "best": None}
        ctx.state["guided"] = bool(ctx.starts)
        return self._begin(0, ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        state = ctx.state
        if state["best"] and len(population) > 1:
            population = population.take(np.arange(len(population) - 1))
        goal = sum(state["spent"]) + self.stride
        for _ in range(self.stride):
            algorithm, slot = self._member(ctx), ctx.child(state["turn"])
            over = is_finished(algorithm, population, slot, state["watch"])
            if over or _is_hopeless(population, state):
                population = yield from self._begin(self._retire(population, state), ctx)
            else:
                population = yield from _counted(algorithm.step(population, slot), state)
            if sum(state["spent"]) >= goal:
                break
        return population + state["best"] if state["best"] else population

    def finished(self, ctx: Context) -> bool:
        """Whether going on is of no use."""
        return False

    def _begin(self, turn: int, ctx: Context) -> Steps:
        state, slot = ctx.state, ctx.child(turn)
        slot.forget()
        state |= {"turn": turn, "watch": {}, "recent": [], "size": None}
        state["began"] = state["spent"][turn]
        if state["last"][turn] and self.growth > 1:
            size, cost = state["last"][turn]
            left = (ctx.budget or np.inf) - sum(state["spent"])
            grown = min(size * min(self.growth, left / max(cost, 1)), _MOST_GROWN)
            state["size"] = round(grown)
        if state["guided"] and state["best"] and not state["last"][turn]:
            ctx.starts.extend(state["best"].genes)
        ctx.scratch.clear()
        return _counted(self._member(ctx).start(slot), state)

    def _member(self, ctx: Context) -> Algorithm:
        """The algorithm whose turn it is, grown if it has a size."""
        if "member" not in ctx.scratch:
            member: Any = self.algorithms[ctx.state["turn"]]
            sized = attrs.has(type(member)) and "size" in attrs.fields_dict(type(member))
            if sized and (ctx.state["size"] or 0) > (member.size or 4):
                member = attrs.evolve(member, size=ctx.state["size"])
            ctx.scratch["member"] = member
        algorithm: Algorithm = ctx.scratch["member"]
        return algorithm

    def _retire(self, population: Population, state: Memory) -> int:
        """Note how a search went, and choose the algorithm that is furthest behind its share."""
        turn, best = state["turn"], fittest(population, state["best"])
        state["last"][turn] = len(population), state["spent"][turn] - state["began"]
        if best is not state["best"]:
            state["best"], state["leader"] = best, turn
        shares = list(self.shares or [1] * len(self.algorithms))
        shares[state["leader"]] *= _LEADER_BONUS
        turns = [turn for turn, share in enumerate(shares) if share]
        return min(turns, key=lambda turn: state["spent"][turn] / shares[turn])


def _is_hopeless(population: Population, state: Memory) -> bool:
    """Whether the better half's recent scores differ far less than they lag the best so far."""
    if state["best"] is None or state["best"].violation.item() > 0:
        return False
    order, recent = population.order(), state["recent"]
    if population.violation.item(middle := order[len(order) // 2]) > 0:
        return False
    recent += population.scores.item(order[0]), population.scores.item(middle)
    del recent[: -2 * _RECENT]
    lag = state["best"].scores.item() - max(recent)
    return bool(len(recent) == 2 * _RECENT and max(recent) - min(recent) < _HOPE * lag)


def _counted(steps: Steps, state: Memory) -> Steps:
    def ask(genes: Genes) -> Steps:
        state["spent"][state["turn"]] += len(genes)
        return (yield genes)

    return through(steps, ask)
