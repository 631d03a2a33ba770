"""Pieces for algorithms and improvers, to use with `yield from`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from panmix._components import Asking, Steps
from panmix._context import Context
from panmix._population import Population
from panmix.arrays import Genes

T = TypeVar("T")

_WITNESSES = 3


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
    Later calls, by any component, cost nothing; it is then also `ctx.noise`.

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
    if ctx.noise is None:
        first = population.best(min(_WITNESSES, int((population.violation < np.inf).sum())))
        second = (yield first.genes) if len(first) else first
        if (scored := second.violation < np.inf).any():
            gaps = first.scores[scored] / 2 - second.scores[scored] / 2  # Halves stay finite.
            deviations = np.hypot.reduce(np.abs(gaps), axis=0) * np.sqrt(2 / len(gaps))
            ctx._root._notes["noise"] = float(deviations.max())
    return ctx.noise or 0.0
