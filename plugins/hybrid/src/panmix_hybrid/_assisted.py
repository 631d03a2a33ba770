"""What the searches share that use cheap knowledge of the objective."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from panmix import Algorithm, Context, Nested, Population, Steps, walk
from panmix.arrays import Genes
from panmix.defaults import Plan, algorithm_for
from panmix_operators import Racing, Unrepeated

_AMPLE = Plan(evaluations=10**8)  # A default for this spends no time on models of the function.


class _Methods:
    """An algorithm made of two methods."""

    def __init__(self, owner: Assisted) -> None:
        self._owner = owner

    def start(self, ctx: Context[Any]) -> Steps:
        return self._owner._begin(ctx)

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        return self._owner._advance(population, ctx)


class Assisted(Racing):
    """A search that stands in for the default, so it too repeats nothing and races under noise.

    It is a `Racing` itself, so a run with `noisy=True` adds none, whose points it would not see.
    """

    algorithm: Algorithm | None  # type: ignore[assignment]

    def __attrs_post_init__(self) -> None:
        for part in walk(self.algorithm):
            if isinstance(part, Racing):  # It would report what it was told, estimates included.
                outer, inner = type(self).__name__, type(part).__name__
                raise ValueError(f"{outer} cannot have {inner} inside it: use one of the two")

    def start(self, ctx: Context[Any]) -> Steps:
        return self._wrapped(ctx).start()

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        return self._wrapped(ctx).step(population)

    def _wrapped(self, ctx: Context[Any]) -> Nested:
        return Nested(Racing(Unrepeated(_Methods(self))), ctx.child("search"))

    def _workers(self, ctx: Context[Any]) -> int:
        """How many to plan for. With a named algorithm, the result must not depend on them."""
        return ctx.workers if self.algorithm is None else 1

    def _begin(self, ctx: Context[Any]) -> Steps:
        raise NotImplementedError

    def _advance(self, population: Population, ctx: Context[Any]) -> Steps:
        raise NotImplementedError


def or_default(algorithm: Algorithm | None, ctx: Context[Any]) -> Algorithm:
    """The algorithm, or else the default for the budget and the workers that the run began with."""
    if algorithm is None and Plan not in ctx.scratch:
        plan = ctx.state.setdefault("plan", (ctx.objectives, ctx.budget, ctx.workers))
        ctx.scratch[Plan] = algorithm_for(ctx.genome, Plan(*plan))
    return algorithm or ctx.scratch[Plan]


def search_for_free(
    algorithm: Algorithm | None,
    score: Callable[[Genes], Population],
    starts: list[Genes],
    budget: int,
    ctx: Context[Any],
    until_finished: bool = False,
) -> Iterator[Population]:
    """Run an algorithm or a default on a cheap function, and give each batch that it scores."""
    algorithm = algorithm or algorithm_for(ctx.genome, _AMPLE)
    own = Context(ctx.genome, ctx.rng.integers(2**63))
    own.budget, own.starts = budget, starts
    inner, population = Nested(algorithm, own.child("algorithm")), None
    while own.generation < budget:
        steps, reply = inner.start() if population is None else inner.step(population), None
        try:
            while own.evaluations < budget:
                genes = next(steps) if reply is None else steps.send(reply)
                yield (reply := score(genes))
                own.evaluations += len(genes)
            return
        except StopIteration as end:
            population = end.value
        if until_finished and own.generation and inner.finished(population):
            return
        own.generation, own.progress = own.generation + 1, own.evaluations / budget
