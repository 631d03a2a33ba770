"""What a component can declare beyond its kind. Each is optional, and `provides` asks for it.

This operator declares that it learns:

>>> class Counting:
...     arity = 1
...     def vary(self, families, ctx):
...         return families
...     def learn(self, population, children, parents, ctx):
...         ctx.state["children"] = ctx.state.get("children", 0) + len(children)
>>> provides(Counting(), Learning), provides(Counting(), Finishing)
(True, False)
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol, TypeGuard, TypeVar

from typing_extensions import get_protocol_members

from panmix._components import Algorithm, Operator
from panmix._context import Context
from panmix._population import Population
from panmix.arrays import Indices

P = TypeVar("P")


class Needing(Protocol):
    """Any component that suits only some genomes, as with `needs = "bits"`."""

    @property
    def needs(self) -> str | Sequence[str]:
        """A trait that the genome must have, or several of which one is enough."""


class ObjectiveAware(Protocol):
    """Any component that says whether it serves several objectives: `multiobjective = False`."""

    @property
    def multiobjective(self) -> bool:
        """False refuses them. A GA with several needs a fitness transform that says True."""


class Checking(Protocol):
    """Any component that checks for itself whether it, and its parts, can serve a run."""

    def check(self, ctx: Context[Any], /) -> None:
        """Raise ValueError if it cannot. Call `check_fit` on each part.

        Args:
            ctx: Has the genome and the number of objectives.
        """


class Revised(Protocol):
    """Any component whose saved state has changed its form, as with `revision = 1`."""

    @property
    def revision(self) -> int:
        """A run that was saved under another goes on from its best individuals instead."""


class Learning(Protocol):
    """An operator that hears how its children did."""

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Any], /
    ) -> None:
        """Take note of the scored children.

        Args:
            population: Those from whom the parents came.
            children: The first rows of what `vary` returned.
            parents: Row i indexes `population`: the one that child i began as, then its mates.
            ctx: The slot that `vary` had.
        """


class CountingOffspring(Protocol):
    """A replacement that wants another number of children than there are parents."""

    def offspring(self, size: int, /) -> int:
        """How many children it wants.

        Args:
            size: That of the population.
        """


class RawFitness(Protocol):
    """A fitness transform that starts from the scores, as with `raw = True`."""

    @property
    def raw(self) -> bool:
        """True if it ignores the fitness that it is given, so that it must come first."""


class Sized(Protocol):
    """An algorithm with a population size, which restarts may raise."""

    @property
    def size(self) -> int | None:
        """The number of individuals, or None if it chooses for itself."""


class Admitting(Protocol):
    """An algorithm that rules out some individuals. A run leaves them out of its `known` ones."""

    def admits(self, x: Any, /) -> bool:
        """Whether an individual may be the answer.

        Args:
            x: As the objective would get it.
        """


class Eager(Protocol):
    """An algorithm that does not wait for a whole batch, as with `eager = True`."""

    @property
    def eager(self) -> bool:
        """True if it may be sent only those that finished first. It yields the others again."""


class Finishing(Protocol):
    """An algorithm that knows when it has converged."""

    def finished(self, ctx: Context[Any], /) -> bool:
        """Whether going on is of no use. It is asked after each step, and changes nothing.

        Args:
            ctx: The slot that `step` had.
        """


class Reevaluating(Protocol):
    """An algorithm that scores the same points again on purpose, as with `reevaluate = True`."""

    @property
    def reevaluate(self) -> bool:
        """True refuses a cache."""


class Concurrent(Protocol):
    """An evaluator that scores several candidates at once, as with `capacity = 8`."""

    @property
    def capacity(self) -> int:
        """How many evaluations can run at once."""


class Scheduling(Protocol):
    """An evaluator that has a say in when candidates are bred, so that its workers do not wait."""

    def schedule(self, algorithm: Algorithm, /) -> Algorithm:
        """Give what the run is to step: the algorithm itself, or another around it.

        If that is `Eager`, a run that ends between generations waits for its last candidates.

        Args:
            algorithm: The run's, with all else that the run puts around it.
        """


class Wrapping(Protocol):
    """An evaluator that calls a user's function."""

    @property
    def function(self) -> Any:
        """That function, or another evaluator around it."""


class Evaluated(Protocol):
    """A source of points with scores, which a run takes as `known`."""

    def evaluated(self) -> tuple[Any, Any]:
        """The individuals, and a score for each."""


class SuggestingOperators(Protocol):
    """A genome that names the operators for a default algorithm to use on it."""

    def operators(self) -> Sequence[Operator]:
        """Usually a crossover and a mutation, to be applied in turn."""


def provides(component: object, protocol: Callable[..., P]) -> TypeGuard[P]:
    """Whether a component has every member of a protocol. Type checkers then know them.

    Args:
        component: Any object.
        protocol: One of this module, of `panmix.traits`, or your own.

    >>> from panmix.traits import Bounded
    >>> from panmix_real import Real
    >>> provides(Real([(0, 1)]), Bounded)
    True
    """
    for name in _members(protocol):  # noqa: SIM110  This is quicker than `all`.
        if not hasattr(component, name):
            return False
    return True


def lacks(component: object, protocol: type) -> list[str]:
    """The members of a protocol that a component does not have.

    Args:
        component: Any object.
        protocol: As for `provides`.

    >>> from panmix.traits import Mixed
    >>> from panmix_binary import Bits
    >>> lacks(Bits(8), Mixed)
    ['bounds', 'categories', 'integers']
    """
    return [name for name in _members(protocol) if not hasattr(component, name)]


@cache
def _members(protocol: type) -> list[str]:
    return sorted(get_protocol_members(protocol))


__all__ = [
    "Checking", "Concurrent", "CountingOffspring", "Eager", "Evaluated", "Finishing", "Learning",
    "Needing", "ObjectiveAware", "RawFitness", "Reevaluating", "Revised", "Scheduling", "Sized",
    "SuggestingOperators", "Wrapping", "lacks", "provides",
]  # fmt: skip
