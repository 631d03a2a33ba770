"""Evaluating no point twice."""

from __future__ import annotations

from functools import partial
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, intercept, measure_noise
from panmix.arrays import Genes
from panmix.fields import component, whole
from panmix_operators._memory import Memory, keys_of

_REPEATS_FOR_EACH = 3  # How many repeats an algorithm may propose for each new point.
_GRACE = 200  # How many more it may propose before random points are added.
_DRAWS_FOR_EACH = 20  # So many samples for each known point miss another with a chance of e⁻²⁰.
_MOST_BYTES = 1 << 22


@frozen
class Unrepeated:
    """Duplicate elimination: answers the points that an algorithm has tried before from memory.

    A run puts it around its default algorithm. It checks for noise after the first batch, and does
    nothing if there is any. While the algorithm mostly repeats itself, it adds random new points,
    so a small space is enumerated and the run ends as "exhausted".

    Args:
        algorithm: The search.
        size: How many of the latest points it remembers at least, in about 200 bytes each.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.maximize(sum, Bits(5), Unrepeated(panmix.GA(size=4)), noisy=False)
    >>> result.evaluations, result.stop_reason
    (32, 'exhausted')
    """

    revision: ClassVar = 1
    algorithm: Algorithm = field(validator=component("start", "step"))
    size: int = field(default=200_000, validator=whole())

    def start(self, ctx: Context) -> Steps:
        ctx.state["surplus"] = 0
        steps = Nested(self.algorithm, ctx.child("algorithm")).start()
        return intercept(steps, partial(self._ask, ctx))

    def step(self, population: Population, ctx: Context) -> Steps:
        steps = Nested(self.algorithm, ctx.child("algorithm")).step(population)
        if ctx.noise:
            return (yield from steps)
        population = yield from intercept(steps, partial(self._ask, ctx))
        ctx.state["surplus"] += 1  # Also for an algorithm that has stopped proposing anything.
        if (surplus := ctx.state["surplus"]) > _GRACE:
            ctx.state["surplus"] = 0
            if len(genes := self._unseen(surplus // _REPEATS_FOR_EACH, ctx)):
                found = yield from self._ask(ctx, genes)
                ctx.archive = (found if ctx.archive is None else ctx.archive + found).front()
            else:
                ctx.end_run("exhausted")
        return population

    def _ask(self, ctx: Context, genes: Genes) -> Steps:
        if ctx.noise or not len(genes):
            return (yield genes)
        memory, keys = self._memory(ctx), keys_of(genes, ctx.genome)
        new = _first_rows(keys, memory)
        surplus = ctx.state["surplus"] + len(keys) - (1 + _REPEATS_FOR_EACH) * len(new)
        ctx.state["surplus"] = max(surplus, 0)
        if not new:
            return memory.recall(keys, genes)
        scored = yield genes if len(new) == len(keys) else genes[list(new.values())]
        # An eager algorithm may be sent only some of them.
        memory.add(
            list(new) if len(scored) == len(new) else keys_of(scored.genes, ctx.genome), scored
        )
        if ctx.noise is None:
            yield from measure_noise(scored, ctx)
        return scored if len(new) == len(keys) else memory.recall(keys, genes)

    def _unseen(self, wanted: int, ctx: Context) -> Genes:
        """Random individuals that are not known. There are none only if none seems to be left."""
        memory, genes = self._memory(ctx), ctx.genome.sample(1, ctx.rng)
        most, count, drawn = max(_MOST_BYTES // genes.nbytes, 1), wanted, 0
        while drawn < _DRAWS_FOR_EACH * (len(memory.index) + wanted):
            genes = ctx.genome.sample(min(count, most), ctx.rng)
            if new := _first_rows(keys_of(genes, ctx.genome), memory):
                return genes[list(new.values())[:wanted]]
            count, drawn = 4 * count, drawn + len(genes)
        return genes[np.arange(0)]

    def _memory(self, ctx: Context) -> Memory:
        if Memory not in ctx.scratch:
            ctx.scratch[Memory] = Memory(ctx, self.size)
        memory: Memory = ctx.scratch[Memory]
        return memory


def _first_rows(keys: list[bytes], memory: Memory) -> dict[bytes, int]:
    """The first row of each key that is not known."""
    new: dict[bytes, int] = {}
    for row, key in enumerate(keys):
        if key not in memory.index:
            new.setdefault(key, row)
    return new
