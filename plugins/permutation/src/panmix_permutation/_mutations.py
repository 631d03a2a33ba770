"""Mutations of orderings. Each picks two different places, and `rate` is for each individual."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Genes, Indices
from panmix.draws import below
from panmix.fields import flag, probability
from panmix_permutation._kernel import kernel


def _places(rng: np.random.Generator, count: int, rows: int, n: int, rate: float) -> Indices:
    """For each row, two different places; or (0, 0), unless `rate` comes up."""
    places = below(rng, [n, n - 1], (count, rows, 2))
    places[..., 1] += places[..., 1] >= places[..., 0]
    places *= rng.random((count, rows, 1)) < rate * (n > 1)
    return places


@frozen
class _Move:
    arity: ClassVar = 1
    needs: ClassVar = "ordering"
    rate: float = field(default=0.2, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        n = families.shape[2]
        orders = families.reshape(-1, n)
        # The stock's size is rounded up, so that it lasts when the brood's size varies.
        places = ctx.draw_ahead(_places, 1 << (len(orders) // 16).bit_length() + 4, n, self.rate)
        self._move(orders, places, ctx.rng)
        return families

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        raise NotImplementedError


@frozen
class Reversal(_Move):
    """Reverses the section between two places (Holland, 1975): a tour's 2-opt move.

    Choose it when neighbours matter. `rate` is for each individual. On a `ring` the section
    may wrap around the end, so that every item is as likely to move as any other.

    >>> Reversal(rate=1).vary(np.array([[[0, 1]]]), Context(None)).tolist()
    [[[1, 0]]]
    """

    ring: bool = field(default=False, validator=flag, kw_only=True)

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _reverse(orders, places, bool(self.ring))


@frozen
class Swap(_Move):
    """Exchanges two items (Banzhaf, 1990).

    Choose it when positions matter, as in assignment. `rate` is for each individual.

    >>> Swap(rate=1).vary(np.array([[[0, 1]]]), Context(None)).tolist()
    [[[1, 0]]]
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _swap(orders, places)


@frozen
class Insertion(_Move):
    """Moves one item to another place (Fogel, 1988).

    Choose it when precedence matters, as in a schedule. `rate` is for each individual.

    >>> Insertion(rate=1).vary(np.array([[[0, 1]]]), Context(None)).tolist()
    [[[1, 0]]]
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _insert(orders, places)


@frozen
class Scramble(_Move):
    """Shuffles the section between two places (Syswerda, 1991).

    It is a large step, for getting out of a rut. `rate` is for each individual.

    >>> np.sort(Scramble(rate=1).vary(np.array([[[2, 0, 1]]]), Context(None))).tolist()
    [[[0, 1, 2]]]
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _scramble(orders, places, rng.random(np.ptp(places[: len(orders)], axis=1).sum()))


@kernel
def _reverse(orders: Genes, places: Indices, ring: bool) -> None:
    n = orders.shape[1]
    for row in range(len(orders)):
        order, i, j = orders[row], places[row, 0], places[row, 1]
        if j < i:
            i, j = (i - n, j) if ring else (j, i)
        while i < j:
            order[i], order[j] = order[j], order[i]
            i, j = i + 1, j - 1


@kernel
def _swap(orders: Genes, places: Indices) -> None:
    for row in range(len(orders)):
        order, i, j = orders[row], places[row, 0], places[row, 1]
        order[i], order[j] = order[j], order[i]


@kernel
def _insert(orders: Genes, places: Indices) -> None:
    for row in range(len(orders)):
        order, source, target = orders[row], places[row, 0], places[row, 1]
        item, step = order[source], 1 if source < target else -1
        for i in range(source, target, step):
            order[i] = order[i + step]
        order[target] = item


@kernel
def _scramble(orders: Genes, places: Indices, draws: Floats) -> None:
    used = 0
    for row in range(len(orders)):
        order, first = orders[row], min(places[row, 0], places[row, 1])
        for i in range(max(places[row, 0], places[row, 1]), first, -1):
            j = first + int(draws[used] * (i - first + 1))
            order[i], order[j] = order[j], order[i]
            used += 1
