"""What each kind of component must provide. None of them needs to inherit from anything.

Any component may also have:

- `needs`: a trait, or a tuple of which one is enough, that the genome's `traits` must hold.
- `multiobjective`: False if it cannot serve several objectives.
- `check(ctx)`: raises ValueError if it cannot serve this run. It then answers for its own parts.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from panmix._population import Population
from panmix.arrays import Floats, Genes, Indices, Rows

if TYPE_CHECKING:
    from numpy.random import Generator as Random

    from panmix._context import Context

Steps: TypeAlias = Generator[Genes, Population, Population]
"""Yields genes to be evaluated, is sent them back with their scores, returns a population."""


class Genome(Protocol):
    """A search space and its coding.

    Optional: `traits`, the names that operators' `needs` are matched against;
    `confine(genes)`, which brings genes made by a user's function back into the space or raises;
    and `operators()`, those that a default algorithm should use on it.
    """

    def sample(self, n: int, rng: Random, /) -> Genes:
        """Draw `n` individuals."""

    def decode(self, genes: Genes, /) -> Any:
        """Give what the objective sees: a sequence of individuals, or a dict of columns."""

    def encode(self, x: Any, /) -> Genes:
        """Code a sequence of individuals. Raise ValueError for one outside the space."""


class Operator(Protocol):
    """Crossover, mutation or repair.

    Optional: `learn(population, children, parents, ctx)`, called once the children are scored.
    They are the first rows of what `vary` returned, and `parents` is as for `Replacement`.
    """

    @property
    def arity(self) -> int:
        """How many individuals make a family."""

    def vary(self, families: Genes, ctx: Context, /) -> Genes:
        """Turn parents (matings, arity, ...), a contiguous copy to edit, into as many children."""


class Selection(Protocol):
    """Chooses who breeds."""

    def select(self, fitness: Floats, n: int, ctx: Context, /) -> Indices:
        """Give `n` indices in random order. Fitness is finite, and higher is better."""


class Replacement(Protocol):
    """Chooses who lives on. `ctx.fitness(anyone)` rates individuals as selection would.

    Optional: `offspring(size)`, the number of children it wants, if that is not `size`.
    One that keeps every child runs faster as a `Succession`.
    """

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context, /
    ) -> Indices:
        """Give indices into `population + children`.

        Row i of `parents` indexes `population`: the one that child i began as, then its mates.
        """


class Evaluator(Protocol):
    """Calls the objective. If it is a context manager, it is entered for the whole run."""

    def evaluate(self, x: Any, ctx: Context, /) -> Iterable[tuple[Rows, Any]]:
        """Give (rows, their scores) as they finish. A score is numbers, a Score or a Failure.

        One that waits may give no rows at `ctx.deadline`, so that the run can end on time.
        """


class Fitness(Protocol):
    """Reshapes fitness, which starts as `population.fitness()`.

    Optional: `multiobjective = True` if it ranks by several objectives, and `raw = True` if it
    ignores the fitness that it is given, so that it must come first.
    """

    def transform(self, fitness: Floats, population: Population, ctx: Context, /) -> Floats:
        """Give a new, finite fitness for each individual."""


class Mating(Protocol):
    """Forms families."""

    def pair(self, pool: Indices, population: Population, arity: int, ctx: Context, /) -> Indices:
        """Give (len(pool) // arity, arity) indices into the population."""


class Improver(Protocol):
    """Local search."""

    def improve(self, population: Population, ctx: Context, /) -> Steps:
        """Return the same individuals in the same order, improved."""


class Algorithm(Protocol):
    """A search method. What it remembers between steps belongs in `ctx.state`.

    Optional: `eager = True`. It may then be sent only those of a batch that finished first,
    and yields the others again if it still wants them. `finished(ctx)` tells an algorithm that
    nests this one, between steps, that it has converged.
    """

    def start(self, ctx: Context, /) -> Steps:
        """Make the first population."""

    def step(self, population: Population, ctx: Context, /) -> Steps:
        """Make the next one."""
