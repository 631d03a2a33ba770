"""Selections that give copies in proportion to fitness. They differ in their sampling error."""

from __future__ import annotations

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Indices
from panmix.fields import flag
from panmix_operators._wheel import probabilities, spin, spin_once


@frozen
class Roulette:
    """Roulette-wheel selection: draws each parent in proportion to fitness (Holland, 1975).

    It is the book's first method, and has the most sampling error. Negative fitness is measured
    from the lowest.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=Roulette(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return spin(probabilities(fitness), n, ctx.rng)


@frozen
class StochasticUniversal:
    """Stochastic universal sampling: one spin of the wheel, under even pointers (Baker, 1987).

    Everyone gets their expected copies, rounded up or down. Choose it first among the
    proportional selections.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=StochasticUniversal(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return ctx.rng.permutation(spin_once(probabilities(fitness), n, ctx.rng))


def _whole_copies(fitness: Floats, n: int) -> tuple[Indices, Floats]:
    """The copies that are certain, and the fraction of one that is left to each individual."""
    fractions, whole = np.modf(n * probabilities(fitness))
    return np.arange(len(fitness)).repeat(whole.astype(np.intp)), fractions


@frozen
class DeterministicSampling:
    """Deterministic sampling: whole expected copies, then the largest fractions (Brindle, 1981).

    Only ties are drawn by lot, so a small fraction never breeds.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=DeterministicSampling(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        certain, fractions = _whole_copies(fitness, n)
        order = ctx.rng.permutation(len(fitness))
        rest = order[np.argsort(-fractions[order], kind="stable")[: n - len(certain)]]
        return ctx.rng.permutation(np.concatenate([certain, rest]))


@frozen
class StochasticRemainder:
    """Stochastic remainder selection: whole expected copies, then a draw (Brindle, 1981).

    Args:
        replacement: If False, the book's favourite, the fraction of a copy that is left to each
            individual is exactly its chance of one more. If True, the fractions make a wheel.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=StochasticRemainder(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    replacement: bool = field(default=False, validator=flag)

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        certain, fractions = _whole_copies(fitness, n)
        order = ctx.rng.permutation(len(fitness))
        draw = spin if self.replacement else spin_once
        rest = order[draw(fractions[order], n - len(certain), ctx.rng)]
        return ctx.rng.permutation(np.concatenate([certain, rest]))


@frozen
class ExpectedValue:
    """Expected-value selection: roulette with a limit on each one's copies (De Jong, 1975).

    The wheel is fixed, and an individual is barred once it has its expected copies, rounded up.
    Choose it to repeat De Jong's study: `StochasticUniversal` has less error and no bias.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=ExpectedValue(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        expected = n * probabilities(fitness)
        copies = np.ceil(expected - 1e-9).astype(np.intp)
        owner = np.arange(len(fitness)).repeat(copies)
        first = (copies.cumsum() - copies)[owner]
        # A race does all the spins at once: each copy follows its owner's previous one
        # after an exponential wait, at the rate of the owner's share of the wheel.
        waits = np.minimum(ctx.rng.standard_exponential(len(owner)) / expected[owner], 1e3)
        clock = waits.cumsum()
        arrivals = clock - (clock - waits)[first]
        return ctx.rng.permutation(owner[arrivals.argsort(kind="stable")[:n]])
