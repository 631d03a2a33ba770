"""Running one algorithm inside another."""

from __future__ import annotations

from typing import Any

from panmix._components import Algorithm, Steps
from panmix._context import Context
from panmix._population import Population
from panmix._steps import intercept
from panmix.arrays import Genes
from panmix.protocols import Eager, Finishing, provides

_PATIENCE = 40


class Nested:
    """An algorithm in its slot, as another algorithm runs it. Make one wherever you need it.

    The outer algorithm has nothing to forward. A batch of an eager algorithm stays eager if it is
    passed on as it is, and without a `finished` of its own the outer algorithm is finished when
    all those that it nests are.

    Args:
        algorithm: The inner algorithm.
        ctx: Its slot, such as `ctx.child("inner")`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> class Again:
    ...     def __init__(self, algorithm):
    ...         self.algorithm = algorithm
    ...     def start(self, ctx):
    ...         return Nested(self.algorithm, ctx.child("inner")).start()
    ...     def step(self, population, ctx):
    ...         inner = Nested(self.algorithm, ctx.child("inner"))
    ...         return inner.start() if inner.finished(population) else inner.step(population)
    >>> stuck = panmix.GA(size=2, operators=[])
    >>> panmix.maximize(sum, Bits(4), Again(stuck), generations=2000, seed=1).value
    4.0
    """

    def __init__(self, algorithm: Algorithm, ctx: Context[Any]) -> None:
        self.algorithm, self.ctx = algorithm, ctx
        self._eager = provides(algorithm, Eager) and algorithm.eager
        self._finishing = algorithm if provides(algorithm, Finishing) else None

    def start(self) -> Steps:
        """Forget any earlier search in this slot, and make a first population."""
        self.ctx.forget()
        if (outer := self.ctx._parent) is not None:
            outer._notes["nests"] = True
        return self._watched(self.algorithm.start(self.ctx))

    def step(self, population: Population) -> Steps:
        """Make the next population.

        Args:
            population: The last one.
        """
        return self._watched(self.algorithm.step(population, self.ctx))

    def finished(self, population: Population) -> bool:
        """Whether it has converged. Ask once after each step.

        One that cannot tell has converged when its best has stood for 40 steps or more.

        Args:
            population: The last one.
        """
        notes = self.ctx._notes
        if (finished := notes.get("finished")) is not None:
            return bool(finished)
        best = population.standing(population.order()[0])
        notes["age"] = age = notes.get("age", 0) + 1
        if "record" not in notes or best > notes["record"]:
            notes["record"], notes["set at"] = best, age
        return bool(age - notes["set at"] >= _PATIENCE + notes["set at"] // 4)

    def _watched(self, steps: Steps) -> Steps:
        population = yield from intercept(steps, self._ask_eagerly) if self._eager else steps
        if not isinstance(population, Population):
            name = type(self.algorithm).__name__
            raise TypeError(f"{name} must return a Population from each step, got {population!r}")
        self.ctx._notes["finished"] = self._verdict()
        return population

    def _ask_eagerly(self, genes: Genes) -> Steps:
        self.ctx.shared[Eager] = genes  # The run knows this very array when it arrives.
        return (yield genes)

    def _verdict(self) -> bool | None:
        """Whether it has converged, or None if it cannot tell."""
        if self._finishing is not None:
            return bool(self._finishing.finished(self.ctx))
        if "nests" not in self.ctx._notes:
            return None
        slots = self.ctx._children.values()
        inner = [c._notes["finished"] for c in slots if "finished" in c._notes]
        return all(inner) if inner and None not in inner else None
