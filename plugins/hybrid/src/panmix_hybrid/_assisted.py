"""What the searches share that use cheap knowledge of the objective."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from panmix import Algorithm, Context, Nested, Population, Steps, describe, walk
from panmix.arrays import Floats, Genes, Mask
from panmix.defaults import Plan, algorithm_for
from panmix.protocols import Revised, provides
from panmix_operators import Racing, Unrepeated

_AMPLE = Plan(evaluations=10**8)  # A default for this spends no time on models of the function.


class Check(NamedTuple):
    """What a `Prechecked` tells the searches inside it: its limits, and how far inside to aim."""

    limits: Callable[[Genes], Floats]
    margins: Floats

    @staticmethod
    def of(ctx: Context[Any]) -> Check:
        """That around a slot. If there is none, it has no limits."""
        check: Check = ctx.scratch.get(Check, _NO_CHECK)
        return check

    def constraints(self, genes: Genes) -> Floats:
        """The columns that come before the objective's own constraints."""
        return self.limits(genes) + self.margins

    def refuses(self, genes: Genes) -> Mask:
        return np.asarray((self.limits(genes) > 0).any(axis=1))


_NO_CHECK = Check(lambda genes: np.empty((len(genes), 0)), np.empty(0))


class _Methods:
    """An algorithm made of two methods, which are told of the check that is around them."""

    def __init__(self, owner: Assisted, check: Check = _NO_CHECK) -> None:
        self._owner, self._check = owner, check

    def start(self, ctx: Context[Any]) -> Steps:
        ctx.scratch[Check] = self._check
        return self._owner._begin(ctx)

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        ctx.scratch[Check] = self._check
        return self._owner._advance(population, ctx)


class Assisted(Racing):
    """A search that stands in for the default, so it too repeats nothing and races under noise.

    It is a `Racing` itself, so a run with `noisy=True` adds none, whose points it would not see.
    Of several that are directly inside one another, only the outermost races.
    """

    algorithm: Algorithm | None  # type: ignore[assignment]
    _outermost: ClassVar = False  # Whether it must see every point, those of the races too.

    def __attrs_post_init__(self) -> None:
        if isinstance(self.algorithm, Assisted) and not self.algorithm._outermost:
            return
        for part in walk(self.algorithm):
            if isinstance(part, Racing):  # It would report what it was told, estimates included.
                outer, inner = type(self).__name__, type(part).__name__
                if not isinstance(part, Assisted):
                    fix = "leave it out, since it is built in"
                elif part._outermost:
                    fix = f"put a single {inner} outermost"
                else:
                    fix = f"make {inner} its algorithm, with nothing between them"
                raise ValueError(f"{outer} cannot have {inner} inside it like this: {fix}")

    def start(self, ctx: Context[Any]) -> Steps:
        self._try_out(ctx)
        return self._wrapped(ctx).start()

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        return self._wrapped(ctx).step(population)

    def _wrapped(self, ctx: Context[Any]) -> Nested:
        return Nested(Racing(Unrepeated(_Methods(self))), ctx.child("search"))

    def _workers(self, ctx: Context[Any]) -> int:
        """How many to plan for. With a named algorithm, the result must not depend on them."""
        if isinstance(self.algorithm, Assisted):
            return self.algorithm._workers(ctx)
        return ctx.workers if self.algorithm is None else 1

    def _try_out(self, ctx: Context[Any]) -> None:
        """Call the user's cheap functions, so that a fault in one shows before any cost."""
        if isinstance(self.algorithm, Assisted):
            self.algorithm._try_out(ctx)

    def _begin(self, ctx: Context[Any]) -> Steps:
        raise NotImplementedError

    def _advance(self, population: Population, ctx: Context[Any]) -> Steps:
        raise NotImplementedError


class _Default:
    """A default that is picked within a run, which therefore cannot see that it has changed.

    If another release's default left the saved state, it starts afresh from the best.
    """

    def __init__(self, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        revisions = [part.revision for part in walk(algorithm) if provides(part, Revised)]
        self._identity = describe([algorithm, revisions])

    def start(self, ctx: Context[Any]) -> Steps:
        ctx.state["identity"] = self._identity
        return Nested(self._algorithm, ctx.child("default")).start()

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        if ctx.state.get("identity") == self._identity:
            return Nested(self._algorithm, ctx.child("default")).step(population)
        logging.getLogger("panmix").warning(
            "the saved run was made with another default: the search goes on from the best"
        )
        ctx.forget()
        ctx.starts = list(population.best(len(population)).genes)
        return self.start(ctx)


def or_default(algorithm: Algorithm | None, ctx: Context[Any]) -> Algorithm:
    """The algorithm, or else the default for the budget and the workers that the run began with."""
    if isinstance(algorithm, Assisted):
        return _Methods(algorithm, Check.of(ctx))
    if algorithm is None and Plan not in ctx.scratch:
        plan = ctx.state.setdefault("plan", (ctx.objectives, ctx.budget, ctx.workers))
        ctx.scratch[Plan] = _Default(algorithm_for(ctx.genome, Plan(*plan)))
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
