"""Giving idle workers something useful to evaluate."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np
from attrs import frozen

from panmix import Algorithm, Context, Nested, Operator, Population, Steps, intercept, vary
from panmix.arrays import Genes
from panmix.defaults import Plan
from panmix.draws import below
from panmix_operators._memory import Memory, keys_of

_REMEMBERED = 200_000
_MOST_DRAWS = 12
_NEAR = 4  # After so many draws of neighbours, it draws neighbours of those.


def fill_workers(algorithm: Algorithm, moves: Sequence[Operator], plan: Plan) -> Algorithm:
    """An algorithm whose batches are filled up to whole rounds of the workers.

    The added points are new neighbours of the best so far. One that is better joins the population
    as a migrant. With one worker, this is the algorithm itself.

    Args:
        algorithm: For one objective.
        moves: They make the neighbours. Those that need a mate are left out.
        plan: Says how many workers there are.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Reassign
    >>> filled = fill_workers(panmix.GA(size=3), [Reassign()], Plan(workers=8))
    >>> panmix.maximize(sum, Bits(50), filled, generations=0).evaluations
    8
    """
    alone = tuple(move for move in moves if move.arity == 1)
    return Filled(algorithm, alone, plan.workers) if plan.workers > 1 and alone else algorithm


@frozen
class Filled:
    """See `fill_workers`. It remembers the points, since those that repeat take no worker."""

    multiobjective: ClassVar = False
    algorithm: Algorithm
    moves: tuple[Operator, ...]
    workers: int

    def start(self, ctx: Context) -> Steps:
        ctx.state["best"] = None
        return self._run(Nested(self.algorithm, ctx.child("algorithm")).start(), ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        ctx.state["best"] = population.best()
        ctx.population = population
        return self._run(Nested(self.algorithm, ctx.child("algorithm")).step(population), ctx)

    def _run(self, steps: Steps, ctx: Context) -> Steps:
        population = yield from intercept(steps, partial(self._ask, ctx))
        best: Population | None = ctx.state["best"]
        if best is not None and not ctx.noise and best.beats(population.best()).item():
            return best + population.best(len(population) - 1)
        return population

    def _ask(self, ctx: Context, genes: Genes) -> Steps:
        if Memory not in ctx.scratch:
            ctx.scratch[Memory] = Memory(ctx, _REMEMBERED)
        memory: Memory = ctx.scratch[Memory]
        keys = keys_of(genes, ctx.genome)
        new = {key: row for row, key in enumerate(keys) if key not in memory.index}
        idle = -len(genes if ctx.noise else new) % self.workers
        added = self._neighbours(idle, {*new}, memory, ctx)
        new |= {key: len(genes) + row for row, key in enumerate(added)}
        scored = yield np.concatenate([genes, *added.values()])
        if new:
            memory.add(list(new), scored.take(list(new.values())))
            known = ctx.state["best"]
            ctx.state["best"] = (scored if known is None else known + scored).best()
        return scored.take(np.arange(len(genes)))

    def _neighbours(
        self, count: int, taken: set[bytes], memory: Memory, ctx: Context
    ) -> dict[bytes, Genes]:
        """Up to so many unknown points near the best, or anywhere before there is a population."""
        found: dict[bytes, Genes] = {}
        made = best = ctx.state["best"].genes if ctx.state["best"] else None
        for draw in range(_MOST_DRAWS if count else 0):
            if made is None or best is None or not ctx.breeding:
                made = ctx.genome.sample(count, ctx.rng)
            else:
                starts = made if draw >= _NEAR else best
                starts = starts[below(ctx.rng, len(starts), 2 * count), None]
                move = int(ctx.rng.integers(len(self.moves)))
                made = vary(self.moves[move], starts, ctx.child(move))[:, 0]
            for row, key in enumerate(keys_of(made, ctx.genome)):
                if key not in taken and key not in memory.index:
                    found[key] = made[row : row + 1]
                    if len(found) == count:
                        return found
        return found
