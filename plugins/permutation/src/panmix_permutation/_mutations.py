"""Mutations of orderings, each between two different places."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Genes, Indices
from panmix.draws import below
from panmix.fields import flag, probability
from panmix_kernel import kernel


@kernel
def _places(draws: Floats, n: int, rate: float, near: bool) -> Indices:
    """For each row of four draws, two different places; or (0, 0), unless `rate` comes up."""
    places = np.zeros((len(draws), 2), np.intp)
    for row in range(len(draws) if n > 1 else 0):
        if draws[row, 0] >= rate:
            continue
        if near:
            apart, back = min(int(n ** draws[row, 1]), n - 1), int(draws[row, 3] < 0.5)
            first = int(draws[row, 2] * (n - apart))
            places[row, back], places[row, 1 - back] = first, first + apart
        else:
            first, second = int(draws[row, 1] * n), int(draws[row, 2] * (n - 1))
            places[row, 0], places[row, 1] = first, second + (second >= first)
    return places


@frozen
class _Move:
    arity: ClassVar = 1
    needs: ClassVar = "ordering"
    rate: float = field(default=0.2, validator=probability)
    near: bool = field(default=False, validator=flag, kw_only=True)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        n = families.shape[2]
        orders = families.reshape(-1, n)
        places = _places(ctx.rng.random((len(orders), 4)), n, float(self.rate), bool(self.near))
        self._move(orders, places, ctx.rng)
        return families

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        raise NotImplementedError


@frozen
class Reversal(_Move):
    """Reverses the section between two places (Holland, 1975): a tour's 2-opt move.

    Choose it when neighbours matter. `rate` and `near` are as for `Swap`. On a `ring` the section
    may wrap around the end, so that every item is as likely to move as any other.

    >>> Reversal(rate=1).vary(np.array([[[0, 1]]]), Context(None)).tolist()
    [[[1, 0]]]
    """

    ring: bool = field(default=False, validator=flag, kw_only=True)

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        if self.ring:  # Turning the ring by a random step lets a section start anywhere.
            n = orders.shape[1]
            places = np.sort(places) + below(rng, n, (len(orders), 1))
            places -= n * (places[:, 1:] >= n)
        _reverse(orders, places)


@frozen
class Swap(_Move):
    """Exchanges two items (Banzhaf, 1990).

    Choose it when positions matter, as in assignment. `rate` is for each individual. The two
    places are any pair; with `near`, 1 apart is as likely as 2 to 3, or 4 to 7, and so on.

    >>> Swap(rate=1).vary(np.array([[[0, 1]]]), Context(None)).tolist()
    [[[1, 0]]]
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _swap(orders, places)


@frozen
class Insertion(_Move):
    """Moves one item to another place (Fogel, 1988).

    Choose it when precedence matters, as in a schedule. `rate` and `near` are as for `Swap`.

    >>> Insertion(rate=1).vary(np.array([[[0, 1]]]), Context(None)).tolist()
    [[[1, 0]]]
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _insert(orders, places)


@frozen
class Scramble(_Move):
    """Shuffles the section between two places (Syswerda, 1991).

    It is a large step, for getting out of a rut. `rate` and `near` are as for `Swap`.

    >>> np.sort(Scramble(rate=1).vary(np.array([[[2, 0, 1]]]), Context(None))).tolist()
    [[[0, 1, 2]]]
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _scramble(orders, places, rng.random(np.ptp(places, axis=1).sum()))


@kernel
def _reverse(orders: Genes, places: Indices) -> None:
    for row in range(len(orders)):
        order, a, b = orders[row], places[row, 0], places[row, 1]
        i, j = min(a, b), max(a, b)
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
