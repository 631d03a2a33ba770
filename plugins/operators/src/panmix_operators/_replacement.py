"""Who lives on into the next generation."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, Succession
from panmix.arrays import Floats, Indices, stable_order
from panmix.fields import number, whole

_NOBODY = np.empty(0, np.intp)


def _fittest(fitness: Floats, n: int) -> Indices:
    """The best `n`, best first. Of equals the later rows win, so children cross plateaus."""
    if n == 1:  # The usual elite needs no sort.
        return np.array([len(fitness) - 1 - fitness[::-1].argmax()])
    return stable_order(fitness)[::-1][:n]


@frozen
class Generational(Succession):
    """Generational replacement, with elitism: children replace their parents (De Jong, 1975).

    Choose it under noise, since no lucky score stays.

    Args:
        elites: How many of the best parents live on. With 0 it is the book's simple GA, whose
            population can lose its best.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=50, replacement=Generational(elites=2))
    >>> panmix.maximize(sum, Bits(20), ga, generations=10).evaluations  # 50 + 10 × 48
    530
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
    """Generation gap: children replace a part of the population, at random (De Jong, 1975).

    Args:
        gap: The fraction that is replaced in each generation. At least one individual is.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=50, replacement=GenerationGap(gap=0.1))
    >>> panmix.maximize(sum, Bits(20), ga, generations=10).evaluations  # 50 + 10 × 5
    100
    """

    gap: float = field(default=0.5, validator=number(0, 1))

    def offspring(self, size: int) -> int:
        return max(1, round(self.gap * size))

    def survivors(self, population: Population, children: Population, ctx: Context) -> Indices:
        return ctx.rng.permutation(len(population))[len(children) :]


@frozen
class SteadyState(Succession):
    """Steady-state replacement: a few children at a time replace the worst (Whitley, 1989).

    Good children breed at once, which saves evaluations, but batches are small and slow. Each
    step ranks and copies everyone, so the time to renew a population is quadratic in its size.

    Args:
        children: How many are bred in each step.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=50, replacement=SteadyState(children=2))
    >>> panmix.maximize(sum, Bits(20), ga, generations=10).evaluations  # 50 + 10 × 2
    70
    """

    children: int = field(default=2, validator=whole())

    def offspring(self, size: int) -> int:
        return max(1, min(self.children, size - 1))

    def survivors(self, population: Population, children: Population, ctx: Context) -> Indices:
        return _fittest(ctx.fitness(population), max(len(population) - len(children), 0))


@frozen
class Truncation:
    """(μ + λ) survival: keeps the best of parents and children together (Schwefel, 1977).

    Nothing good is lost, so it suits objectives without noise.

    Args:
        children: λ, the number bred in each generation. None is as many as there are parents.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=10, replacement=Truncation(children=30))
    >>> result = panmix.maximize(sum, Bits(12), ga, generations=40, seed=1)
    >>> int(result.population.x.sum(axis=1).min())
    12
    """

    children: int | None = field(default=None, validator=optional(whole()))

    def offspring(self, size: int) -> int:
        return self.children or size

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        return _fittest(ctx.fitness(population + children), len(population))
