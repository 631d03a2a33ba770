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
from panmix_operators._wheel import probabilities, spin, spin_once, tamed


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
    """Picks the fittest of `size` drawn at random (Goldberg and Deb, 1991).

    It needs no scaling, and is the one to try first. With `win` below 1 the fittest wins with
    that probability, else the next fittest does with the same, and so on.

    >>> Tournament(size=50).select(np.array([1.0, 5.0, 3.0]), 3, Context(None, seed=1))
    array([1, 1, 1])
    """

    size: int = field(default=2, validator=whole(1, 10_000))
    win: float = field(default=1.0, validator=probability)

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        contestants = drawn_ahead(ctx, _contestants, len(fitness), self.size, n)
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
    """Picks the fitter of two drawn by roulette (Wetzel, 1983), which presses harder than either.

    >>> Wetzel().select(np.array([0.0, 2.0, 0.0]), 3, Context(None))
    array([1, 1, 1])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return _winners(fitness, spin(probabilities(fitness), 2 * n, ctx.rng).reshape(2, n))


def _in_turn(rows: Indices, n: int, rng: np.random.Generator) -> Indices:
    """`n` of the rows, none more than once oftener than another."""
    chosen = rng.permutation(rows)
    return chosen[:n] if n <= len(rows) else rng.permutation(np.resize(chosen, n))


@frozen
class TruncationSelection:
    """Lets only the best `share` breed, all equally (Mühlenbein and Schlierkamp-Voosen, 1993).

    It converges fast, and loses diversity as fast.

    >>> fitness = np.array([4.0, 1.0, 2.0, 3.0])
    >>> np.bincount(TruncationSelection(share=0.5).select(fitness, 4, Context(None)))
    array([2, 0, 0, 2])
    """

    share: float = field(default=0.5, validator=number(0, 1))

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        order = ctx.rng.permutation(len(fitness))
        count = max(1, math.ceil(self.share * len(fitness) - 1e-9))
        return _in_turn(order[np.argpartition(-fitness[order], count - 1)[:count]], n, ctx.rng)


@frozen
class Everyone:
    """Lets all breed equally, for GAs whose replacement does the selecting (Mahfoud, 1992).

    >>> np.bincount(Everyone().select(np.array([9.0, 1.0, 5.0]), 3, Context(None)))
    array([1, 1, 1])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return _in_turn(np.arange(len(fitness)), n, ctx.rng)


@frozen
class SigmaRule:
    """Gives two matings to the good, one to the average and none to the poor (Axelrod, 1987).

    Good and poor are a standard deviation from the mean.
    It suits scores that are relative, as in a game.

    >>> np.bincount(SigmaRule().select(np.array([0.0, 5.0, 5.0, 10.0]), 4, Context(None)))
    array([0, 1, 1, 2])
    """

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        above = tamed(fitness) - tamed(fitness).min()
        above -= above.mean()
        sigma = float(above.std()) * (1 - 1e-12)
        matings = 1.0 + (above >= sigma) - (above <= -sigma)
        return ctx.rng.permutation(spin_once(matings, n, ctx.rng))
