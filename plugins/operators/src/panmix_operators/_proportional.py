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
    """Spins a wheel, with slots as wide as fitness, once for each parent (Holland, 1975).

    It is the book's first method and the noisiest. Negative fitness is measured from the lowest.

    >>> Roulette().select(np.array([0.0, 2.0, 0.0]), 3, Context(None))
    array([1, 1, 1])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return spin(probabilities(fitness), n, ctx.rng)


@frozen
class StochasticUniversal:
    """Spins the wheel once, under evenly spaced pointers (Baker, 1987).

    Everyone gets their expected copies, rounded up or down: the best proportional selection.

    >>> np.bincount(StochasticUniversal().select(np.array([1.0, 3.0]), 8, Context(None)))
    array([2, 6])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return ctx.rng.permutation(spin_once(probabilities(fitness), n, ctx.rng))


def _whole_copies(fitness: Floats, n: int) -> tuple[Indices, Floats]:
    """The copies that are certain, and the fraction of one that is left to each individual."""
    fractions, whole = np.modf(n * probabilities(fitness))
    return np.arange(len(fitness)).repeat(whole.astype(np.intp)), fractions


@frozen
class DeterministicSampling:
    """Gives the whole expected copies, then one to the largest fractions (Brindle, 1981).

    Only ties are drawn by lot, so a small fraction never breeds.

    >>> fitness = np.array([169.0, 576, 64, 361])
    >>> np.bincount(DeterministicSampling().select(fitness, 4, Context(None)))
    array([1, 2, 0, 1])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        certain, fractions = _whole_copies(fitness, n)
        order = ctx.rng.permutation(len(fitness))
        rest = order[np.argsort(-fractions[order])[: n - len(certain)]]
        return ctx.rng.permutation(np.concatenate([certain, rest]))


@frozen
class StochasticRemainder:
    """Gives the whole part of the expected copies, and draws for the fractions (Brindle, 1981).

    Without `replacement`, the book's favourite, each fraction is exactly the chance of one more
    copy, whatever the row. With it, the fractions make a roulette wheel.

    >>> np.bincount(StochasticRemainder().select(np.array([1.0, 3.0]), 4, Context(None)))
    array([1, 3])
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
    """Spins a wheel of expected copies, taking one off at each win (De Jong, 1975).

    Nobody gets more than their expected copies rounded up.

    >>> np.bincount(ExpectedValue().select(np.array([1.0, 3.0]), 4, Context(None)))
    array([1, 3])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        expected = n * probabilities(fitness)
        copies = np.ceil(expected - 1e-9).astype(np.intp)
        owner = np.arange(len(fitness)).repeat(copies)
        first = (copies.cumsum() - copies)[owner]
        # A race does all the spins at once: each copy follows its owner's previous one
        # after an exponential wait, at the rate of what the owner then has left.
        left = expected[owner] - (np.arange(len(owner)) - first)
        waits = np.minimum(ctx.rng.standard_exponential(len(owner)) / left, 1e3)
        clock = waits.cumsum()
        arrivals = clock - (clock - waits)[first]
        return ctx.rng.permutation(owner[np.argpartition(arrivals, n - 1)[:n]])
