"""Pieces for algorithms and improvers, to use with `yield from`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from panmix._components import Asking, Steps
from panmix._context import Context
from panmix._population import Population
from panmix.arrays import Floats, Genes

T = TypeVar("T")

_WITNESSES = 3
_FEW = 20  # The budget that can spare one evaluation for the check.
_ROUNDING = 1e-12


def populate(size: int, ctx: Context) -> Steps:
    """Make a first population: the starting points that are left, and random individuals.

    Args:
        size: How many individuals. Of more starting points than that, the best are kept.
        ctx: The algorithm's slot.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> class RandomSearch:
    ...     def start(self, ctx):
    ...         return (yield from populate(5, ctx))
    ...     def step(self, population, ctx):
    ...         return self.start(ctx)
    >>> panmix.maximize(sum, Bits(40), RandomSearch(), start=[1] * 40, generations=2).value
    40.0
    """
    given = ctx.starts.copy()
    ctx.starts.clear()
    if len(given) >= size:
        population = yield np.stack(given)
        return population.take(np.sort(population.order()[:size]))
    genes = ctx.genome.sample(size - len(given), ctx.rng)
    return (yield np.concatenate([np.stack(given), genes]) if given else genes)


def together(steps: Sequence[Asking[T]]) -> Asking[list[T]]:
    """Run generators side by side, with all that they ask for in one batch. Give their returns.

    Args:
        steps: The generators.

    >>> from panmix_binary import Bits
    >>> ctx = Context(Bits(8))
    >>> next(together([populate(2, ctx), populate(3, ctx)])).shape
    (5, 8)
    """
    replies: dict[int, Any] = dict.fromkeys(range(len(steps)))
    ends: dict[int, T] = {}
    while True:
        asked: dict[int, Genes] = {}
        for place, reply in replies.items():
            try:
                asked[place] = steps[place].send(reply)
            except StopIteration as end:
                ends[place] = end.value
        if not asked:
            return [ends[place] for place in range(len(steps))]
        scored = yield np.concatenate(list(asked.values()))
        replies = dict(zip(asked, scored.split(map(len, asked.values())), strict=True))


def intercept(steps: Asking[T], ask: Callable[[Genes], Steps]) -> Asking[T]:
    """Run a generator, and see or change each batch on its way out and back. Give its return.

    Args:
        steps: The generator.
        ask: A generator function that takes one of its batches, and returns it with scores.

    >>> from panmix_binary import Bits
    >>> def twice(genes):
    ...     scored = yield genes.repeat(2, axis=0)
    ...     return scored.take(np.arange(0, len(scored), 2))
    >>> next(intercept(populate(3, Context(Bits(8))), twice)).shape
    (6, 8)
    """
    reply: Any = None
    while True:
        try:
            genes = steps.send(reply)
        except StopIteration as end:
            returned: T = end.value
            return returned
        reply = yield from ask(genes)


def measure_noise(population: Population, ctx: Context[Any]) -> Asking[float]:
    """Give the standard deviation of the objective's noise, which is 0 for an exact objective.

    The first call in a run evaluates up to three individuals again, so the figure is rough.
    Later calls, by any component, cost nothing; it is then also `ctx.noise`. A run with
    `noisy=False`, or with a budget under 20, is taken to be exact.

    Args:
        population: The best of these are evaluated again.
        ctx: Any slot of the run.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> class Probe:
    ...     def start(self, ctx):
    ...         population = yield from populate(9, ctx)
    ...         print((yield from measure_noise(population, ctx)))
    ...         return population
    ...     step = start
    >>> panmix.minimize(sum, Bits(8), Probe(), generations=0).evaluations
    0.0
    12
    """
    if ctx.noise is None and (ctx.budget or _FEW) < _FEW and not ctx.noisy:
        ctx._root._notes["noise"] = 0.0
    if ctx.noise is None and (rows := _witnesses(population, ctx)):
        count = min(_WITNESSES, max((ctx.budget or 100) // _FEW, 1))
        first = population.take(np.resize(rows, count))
        second = yield first.genes
        if len(scored := np.flatnonzero(second.violation < np.inf)):
            first, second = first.take(scored), second.take(scored)
            noise = _deviation(first.scores, second.scores)
            if not noise and (ctx.noisy or _deviation(first.constraints, second.constraints)):
                noise = sys.float_info.min
            ctx._root._notes |= {"noise": noise, "given": ()}
    return ctx.noise or 0.0


def _witnesses(population: Population, ctx: Context[Any]) -> list[int]:
    """The rows, best first, that have a score which this run's objective gave."""
    given = {genes.tobytes() for genes in ctx._root._notes.get("given", ())}
    sound = (row for row in population.order().tolist() if population.violation[row] < np.inf)
    return [row for row in sound if population.genes[row].tobytes() not in given]


def _deviation(first: Floats | None, second: Floats | None) -> float:
    """The largest of any column, from pairs of values. A change in the last digits is none."""
    if first is None or second is None:
        return 0.0
    with np.errstate(invalid="ignore"):
        gaps = np.abs(first / 2 - second / 2)  # Halves stay finite.
        gaps[~(gaps > _ROUNDING * np.abs(first))] = 0
    return float(np.hypot.reduce(gaps, axis=0).max() * np.sqrt(2 / len(gaps)))
