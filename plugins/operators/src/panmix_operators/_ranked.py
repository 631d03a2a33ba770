"""Selections that compare individuals with one another."""

from __future__ import annotations

import math

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import number, probability, whole
from panmix_operators._ahead import drawn_ahead
from panmix_operators._wheel import probabilities, rescaled, spin, spin_once


def _contestants(rng: np.random.Generator, rows: int, among: int, size: int, n: int) -> Indices:
    return below(rng, among, (rows, size, n))


def _winners(fitness: Floats, contestants: Indices) -> Indices:
    """The fittest of each column; of equals, the first. The contestants are overwritten."""
    winners: Indices = contestants[0]
    for row in range(1, len(contestants)):
        rivals = contestants[row]
        np.putmask(winners, fitness[rivals] > fitness[winners], rivals)
    return winners


@frozen
class Tournament:
    """Tournament selection: picks the fittest of a few drawn at random (Goldberg and Deb, 1991).

    It needs no scaling, and is the one to try first.

    Args:
        size: How many compete. More select harder.
        win: The probability that the fittest wins. Else the next fittest wins with the same
            probability, and so on.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=Tournament(size=3), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    size: int = field(default=2, validator=whole(1, 10_000))
    win: float = field(default=1.0, validator=probability)

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        contestants = drawn_ahead(ctx, _contestants, (len(fitness), self.size, n))
        if self.win == 1:
            return _winners(fitness, contestants)
        wins = ctx.rng.random(contestants.shape) < self.win
        wins[-1] = True
        column = np.arange(n)
        ranking = np.argsort(-fitness.take(contestants), axis=0, kind="stable")
        chosen: Indices = contestants[ranking[wins.argmax(axis=0), column], column]
        return chosen


@frozen
class Wetzel:
    """Wetzel's ranking selection: picks the fitter of two drawn by roulette (Wetzel, 1983).

    It selects harder than either roulette or a tournament of two.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=Wetzel(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return _winners(fitness, spin(probabilities(fitness), 2 * n, ctx.rng).reshape(2, n))


def _in_turn(rows: Indices, n: int, rng: np.random.Generator) -> Indices:
    """`n` of the rows, none more than once oftener than another."""
    chosen = rng.permutation(rows)
    return chosen[:n] if n <= len(rows) else rng.permutation(np.resize(chosen, n))


@frozen
class TruncationSelection:
    """Truncation selection: the best breed, all equally (Mühlenbein and Schlierkamp-Voosen, 1993).

    It converges fast, and loses diversity as fast.

    Args:
        share: The fraction of the population that breeds. At least one individual does.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=TruncationSelection(0.3), replacement=Generational(elites=0))
    >>> result = panmix.maximize(lambda x: 2.0 ** x.sum(), Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    share: float = field(default=0.5, validator=number(0, 1))

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        order = ctx.rng.permutation(len(fitness))
        count = max(1, math.ceil(self.share * len(fitness) - 1e-9))
        return _in_turn(order[np.argsort(-fitness[order], kind="stable")[:count]], n, ctx.rng)


@frozen
class Everyone:
    """No selection: all breed equally, for a GA whose replacement selects (Mahfoud, 1992).

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(size=3, selection=Everyone(), operators=[], replacement=Generational(0))
    >>> result = panmix.maximize(sum, Bits(2), ga, start=["00", "01", "11"], generations=50)
    >>> sorted(result.population.x.sum(axis=1).tolist())  # The worst is never lost.
    [0, 1, 2]
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return _in_turn(np.arange(len(fitness)), n, ctx.rng)


@frozen
class SigmaRule:
    """Axelrod's sigma rule: two matings to the good, one to the average, none to the poor (1987).

    Good and poor are a standard deviation from the mean. It suits scores that are relative, as in
    a game.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational
    >>> ga = panmix.GA(selection=SigmaRule(), replacement=Generational(elites=0))
    >>> result = panmix.maximize(sum, Bits(20), ga, generations=30, seed=1)
    >>> bool(result.population.x.mean() > 0.75)  # Half the bits are ones at the start.
    True
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        above = rescaled(fitness) - rescaled(fitness).min()
        above -= above.mean()
        sigma = float(above.std()) * (1 - 1e-12)
        matings = 1.0 + (above >= sigma) - (above <= -sigma)
        return ctx.rng.permutation(spin_once(matings, n, ctx.rng))
