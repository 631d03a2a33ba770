"""Who lives on into the next generation."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Succession
from panmix.arrays import Floats, Indices
from panmix.fields import number, whole

_NOBODY = np.empty(0, np.intp)


def _fittest(fitness: Floats, n: int) -> Indices:
    """The best `n`, best first. Of equals the later rows win, so children cross plateaus."""
    if n == 1:  # The usual elite needs no sort.
        return np.array([len(fitness) - 1 - fitness[::-1].argmax()])
    return fitness.argsort(kind="stable")[::-1][:n]


@frozen
class Generational(Succession):
    """Replaces everyone but the best few `elites` (Holland, 1975; De Jong, 1975).

    With none it is the book's simple GA, whose population can lose its best.

    >>> three = Population(np.eye(3), np.array([[1.0], [9.0], [5.0]]), np.zeros(3))
    >>> Generational(elites=1).replace(three, three.take([0, 0]), None, Context(None))
    array([1, 3, 4])
    """

    elites: int = field(default=1, validator=whole(0))

    def offspring(self, size: int) -> int:
        if self.elites >= size:
            raise ValueError(
                f"elites={self.elites} leaves no room for children in a size of {size}"
            )
        return size - self.elites

    def survivors(self, population: Population, children: Population, ctx: Context) -> Indices:
        return _fittest(ctx.fitness(population), self.elites) if self.elites else _NOBODY


@frozen
class GenerationGap(Succession):
    """Replaces a share, `gap`, chosen at random, so that generations overlap (De Jong, 1975).

    >>> GenerationGap(gap=0.1).offspring(50)
    5
    """

    gap: float = field(default=0.5, validator=number(0, 1))

    def offspring(self, size: int) -> int:
        return max(1, round(self.gap * size))

    def survivors(self, population: Population, children: Population, ctx: Context) -> Indices:
        return ctx.rng.permutation(len(population))[len(children) :]


@frozen
class SteadyState(Succession):
    """Breeds a few `children` at a time, who replace the worst (Whitley, 1989).

    Good children breed at once, which saves evaluations, but batches are small and slow.
    Each small brood ranks and copies everyone, so the time for a turnover is quadratic in the size.

    >>> three = Population(np.eye(3), np.array([[1.0], [9.0], [5.0]]), np.zeros(3))
    >>> SteadyState(children=1).replace(three, three.take([0]), None, Context(None))
    array([1, 2, 3])
    """

    children: int = field(default=2, validator=whole())

    def offspring(self, size: int) -> int:
        return max(1, min(self.children, size - 1))

    def survivors(self, population: Population, children: Population, ctx: Context) -> Indices:
        return _fittest(ctx.fitness(population), max(len(population) - len(children), 0))


@frozen
class Truncation:
    """Keeps the best of parents and children together: (μ + λ) survival (Schwefel, 1977).

    Nothing good is lost, so it suits objectives without noise. There are as many `children`
    as parents unless a number is given.

    >>> three = Population(np.eye(3), np.array([[1.0], [9.0], [5.0]]), np.zeros(3))
    >>> Truncation().replace(three, three.take([2]), None, Context(None))
    array([1, 3, 2])
    """

    children: int | None = field(default=None, validator=optional(whole()))

    def offspring(self, size: int) -> int:
        return self.children or size

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        return _fittest(ctx.fitness(population + children), len(population))
