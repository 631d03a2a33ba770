"""What each kind of component must provide. None of them needs to inherit from anything.

`panmix.protocols` has what else a component can declare.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import Any, Protocol, TypeAlias, TypeVar

from panmix._context import Context
from panmix._population import Population
from panmix.arrays import Floats, Genes, Indices, Rows

T = TypeVar("T")

Asking: TypeAlias = Generator[Genes, Population, T]
"""A generator that yields genes to be evaluated, and is sent them back with their scores."""

Steps: TypeAlias = Asking[Population]
"""An `Asking` generator that returns a population."""


class Operator(Protocol):
    """Variation operator: a crossover, a mutation or a repair."""

    @property
    def arity(self) -> int:
        """How many individuals make a family."""

    def vary(self, families: Genes, ctx: Context[Any], /) -> Genes:
        """Turn parents into as many children.

        Args:
            families: The parents' genes (matings, arity, ...), a contiguous copy to edit.
            ctx: This component's slot.
        """


class Selection(Protocol):
    """Parent selection: chooses who breeds."""

    def select(self, fitness: Floats, n: int, ctx: Context[Any], /) -> Indices:
        """Give indices of parents, in random order.

        Args:
            fitness: Finite, and higher is better.
            n: How many to give.
            ctx: This component's slot.
        """


class Replacement(Protocol):
    """Replacement, or survivor selection: chooses who lives on."""

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Any], /
    ) -> Indices:
        """Give indices into `population + children`.

        Args:
            population: The last generation.
            children: Its offspring, with their scores.
            parents: Row i indexes `population`: the one that child i began as, then its mates.
            ctx: This component's slot. `ctx.fitness(anyone)` rates as selection would.
        """


class Evaluator(Protocol):
    """Evaluator: calls the objective. If it is a context manager, it is entered for the run."""

    def evaluate(self, x: Any, ctx: Context[Any], /) -> Iterable[tuple[Rows, Any]]:
        """Give (rows, their scores) as they finish. A score is numbers, a Score or a Failure.

        One that waits may give no rows at `ctx.deadline`, so that the run can end on time. If a
        score is unreadable, an ObjectiveError is thrown in; it may still give those under way.

        Args:
            x: A decoded batch.
            ctx: This component's slot.
        """


class Fitness(Protocol):
    """Fitness transform: scaling, a penalty, sharing or a ranking."""

    def transform(self, fitness: Floats, population: Population, ctx: Context[Any], /) -> Floats:
        """Give a new, finite fitness for each individual.

        Args:
            fitness: What the transform before gave, or `population.fitness()` for the first.
            population: Those who are rated.
            ctx: This component's slot.
        """


class Mating(Protocol):
    """Mating scheme: forms families from the mating pool."""

    def pair(
        self, pool: Indices, population: Population, arity: int, ctx: Context[Any], /
    ) -> Indices:
        """Give (len(pool) // arity, arity) indices into the population.

        Args:
            pool: The indices that selection gave.
            population: Those whom they index.
            arity: How many make a family.
            ctx: This component's slot.
        """


class Improver(Protocol):
    """Local search: improves individuals, and may ask for evaluations."""

    def improve(self, population: Population, ctx: Context[Any], /) -> Steps:
        """Return the same individuals in the same order, improved.

        Args:
            population: Those to improve.
            ctx: This component's slot.
        """


class Algorithm(Protocol):
    """Search algorithm: yields batches of genes, and never calls the objective itself."""

    def start(self, ctx: Context[Any], /) -> Steps:
        """Make the first population.

        Args:
            ctx: This component's slot. What it remembers belongs in `ctx.state`.
        """

    def step(self, population: Population, ctx: Context[Any], /) -> Steps:
        """Make the next population.

        Args:
            population: The last one, in which migrants may have replaced some rows.
            ctx: This component's slot.
        """
