"""What local optimisers share: short moves, made side by side so that their trials form a batch."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Asking, Context, Population, Steps, together
from panmix.arrays import Indices
from panmix.draws import blocks
from panmix.fields import as_tuple, whole

_BATCH_BYTES = 1 << 23

T = TypeVar("T")
Memory: TypeAlias = dict[str, Any]
"""What one climb remembers, in the types that `ctx.state` may hold."""


def fittest(population: Population, incumbent: Population | None = None) -> Population:
    """The best individual, or the incumbent unless it is beaten."""
    row = int(population.order()[0]) if len(population) > 1 else 0
    if incumbent is not None and incumbent.standing() >= population.standing(row):
        return incumbent
    return population.take([row]) if len(population) > 1 else population


def replaced(population: Population, rows: Indices, newcomers: Population) -> Population:
    """The population with some rows replaced."""
    keep = np.arange(len(population))
    keep[rows] = len(population) + np.arange(len(rows))
    return population.take_with(newcomers, keep)


def _recorded(steps: Asking[T], memory: Memory) -> Asking[T]:
    """Pass trials on, adding their number to `memory["spent"]` and keeping `memory["best"]`.

    Scores may be infinite, so the arithmetic between trials is kept from warning of it. That must
    not span a yield, which is why this is no `intercept`.
    """
    reply: Any = None
    while True:
        try:
            with np.errstate(all="ignore"):
                genes = steps.send(reply)
        except StopIteration as end:
            returned: T = end.value
            return returned
        reply = yield genes
        memory["spent"] += len(genes)
        memory["best"] = fittest(reply, memory["best"])


@frozen
class Climber:
    """A local optimiser that works in short moves, so that it can be paused between any two.

    To write one, subclass it and give it a `move`. A climb's outcome is the best individual that
    it has seen.

    Args:
        evaluations: A climb ends with the move that reaches this many, or else at the top.

    >>> import panmix
    >>> from panmix_hybrid import Polish, Sample
    >>> from panmix_real import Real
    >>> class Halving(Climber):
    ...     def move(self, memory, ctx):
    ...         yield memory["best"].genes / 2
    ...         return True
    >>> climb = Polish(Sample(1), Halving())
    >>> panmix.minimize(sum, Real([(0, 8)]), climb, start=[8], evaluations=4).value
    1.0
    """

    multiobjective: ClassVar = False
    evaluations: int | None = field(default=None, validator=optional(whole(1, 10**18)))

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        """Try some individuals, and say whether to go on.

        Args:
            memory: The climb's own state. Its "best" is kept up to date for you.
            ctx: The climber's slot, which climbs side by side share.
        """
        raise NotImplementedError

    def begin(self, individual: Population) -> Memory:
        """The memory of a new climb. A failed individual has nothing to climb.

        Args:
            individual: A population of one.
        """
        return {"best": individual, "spent": 0, "climbing": individual.violation.item() < np.inf}

    def advance(self, memory: Memory, ctx: Context) -> Asking[None]:
        """Make one move. `memory["climbing"]` then says whether there is another.

        Args:
            memory: What `begin` gave.
            ctx: The climber's slot.
        """
        if memory["climbing"]:
            going = yield from _recorded(self.move(memory, ctx), memory)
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


def as_climbers(value: Climber | Iterable[Climber]) -> tuple[Climber, ...]:
    """A converter for one climber or several."""
    return as_tuple(value)


def advance_in_turn(climbers: Sequence[Climber], climb: list[Any], ctx: Context) -> Asking[None]:
    """One move of a climb, [turn, memory], that each climber hands on to the next."""
    turn, memory = climb
    yield from climbers[turn].advance(memory, ctx.child(turn))
    if not memory["climbing"] and turn + 1 < len(climbers):
        climb[:] = turn + 1, climbers[turn + 1].begin(memory["best"])
