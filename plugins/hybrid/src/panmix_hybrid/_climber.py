"""What climbers share: short moves, made side by side so that their trials form one batch."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Steps, together
from panmix.arrays import Genes
from panmix.draws import blocks
from panmix.fields import whole

_BATCH_BYTES = 1 << 23

T = TypeVar("T")
Asking: TypeAlias = Generator[Genes, Population, T]
"""Like `Steps`, with any return value."""

Memory: TypeAlias = dict[str, Any]
"""What one climb remembers, in the types that `ctx.state` may hold."""


def standing(population: Population, row: int = 0) -> tuple[float, float]:
    """A key that is higher for the better individual."""
    return -population.violation.item(row), population.scores.item(row, 0)


def fittest(population: Population, incumbent: Population | None = None) -> Population:
    """The best individual, or the incumbent unless it is beaten."""
    row = int(population.order()[0]) if len(population) > 1 else 0
    if incumbent is not None and standing(incumbent) >= standing(population, row):
        return incumbent
    return population.take([row]) if len(population) > 1 else population


def tallied(steps: Asking[T], tally: Memory) -> Asking[T]:
    """Pass trials on, adding their number to `tally["spent"]` and keeping `tally["best"]`.

    Scores may be infinite, so the arithmetic between trials is kept from warning of it.
    """
    reply: Any = None
    while True:
        try:
            with np.errstate(all="ignore"):
                genes = steps.send(reply)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        reply = yield genes
        tally["spent"] += len(genes)
        tally["best"] = fittest(reply, tally["best"])


@frozen
class Climber:
    """An improver that climbs in short moves, so that `Polish` can pause it between any two.

    A subclass writes `move`. A climb ends at the top, or with the move that reaches `evaluations`.
    Its outcome is the best individual that it has seen.
    """

    multiobjective: ClassVar = False
    evaluations: int | None = field(default=None, validator=optional(whole(1, 10**18)))

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        """Try some individuals, and say whether to go on. `memory["best"]` is kept up to date."""
        raise NotImplementedError

    def begin(self, individual: Population) -> Memory:
        """The memory of a new climb. A failed individual has nothing to climb."""
        return {"best": individual, "spent": 0, "climbing": individual.violation.item() < np.inf}

    def advance(self, memory: Memory, ctx: Context) -> Asking[None]:
        """Make one move. `memory["climbing"]` then says whether there is another."""
        if memory["climbing"]:
            going = yield from tallied(self.move(memory, ctx), memory)
            memory["climbing"] = bool(going) and memory["spent"] < (self.evaluations or np.inf)

    def improve(self, population: Population, ctx: Context) -> Steps:
        tops, length = [population.take(np.arange(0))], math.prod(population.genes.shape[1:])
        # A move may try as many individuals as there are genes, so only so many climb at once.
        for rows in blocks(len(population), 8 * length**2, _BATCH_BYTES):
            memories = [self.begin(population.take([row])) for row in range(len(population))[rows]]
            yield from together([self._climb(memory, ctx) for memory in memories])
            tops += (memory["best"] for memory in memories)
        return Population.join(*tops)

    def _climb(self, memory: Memory, ctx: Context) -> Asking[None]:
        while memory["climbing"]:
            yield from self.advance(memory, ctx)


def relay(climbers: Sequence[Climber], climb: list[Any], ctx: Context) -> Asking[None]:
    """One move of a climb, [turn, memory], that each climber hands on to the next."""
    turn, memory = climb
    yield from climbers[turn].advance(memory, ctx.child(turn))
    if not memory["climbing"] and turn + 1 < len(climbers):
        climb[:] = turn + 1, climbers[turn + 1].begin(memory["best"])
