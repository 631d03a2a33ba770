"""Mutations of orderings, each between two different places."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Genes, Indices
from panmix.draws import below
from panmix.fields import flag, probability
from panmix_kernel import Stream, kernel, new_stream, uniform


@kernel
def _places(stream: Stream, rows: int, n: int, rate: float, near: bool) -> Indices:
    """For each row, two different places; or (0, 0), unless `rate` comes up."""
    places = np.zeros((rows, 2), np.intp)
    for row in range(rows if n > 1 else 0):
        if uniform(stream) >= rate:
            continue
        if near:
            apart, back = min(int(n ** uniform(stream)), n - 1), int(uniform(stream) < 0.5)
            first = int(uniform(stream) * (n - apart))
            places[row, back], places[row, 1 - back] = first, first + apart
        else:
            first, second = int(uniform(stream) * n), int(uniform(stream) * (n - 1))
            places[row, 0], places[row, 1] = first, second + (second >= first)
    return places


@frozen
class _Move:
    arity = 1
    needs: ClassVar = "ordering"
    rate: float = field(default=0.2, validator=probability)
    near: bool = field(default=False, validator=flag, kw_only=True)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        n = families.shape[2]
        orders = families.reshape(-1, n)
        places = _places(new_stream(ctx.rng), len(orders), n, float(self.rate), bool(self.near))
        self._move(orders, places, ctx.rng)
        return families

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        raise NotImplementedError


@frozen
class Reversal(_Move):
    """Inversion mutation, or 2-opt move: reverses the section between two places (Holland, 1975).

    Choose it when neighbours matter, as in a tour.

    Args:
        rate: The probability that an individual is changed.
        near: Favour places that are close: 1 apart is as likely as 2 to 3, or 4 to 7, and so on.
            Otherwise every pair of places is as likely.
        ring: Let the section wrap around the end, so that every item is as likely to move.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=1, operators=Reversal(rate=1))
    >>> f = lambda x: x @ np.arange(4)
    >>> panmix.maximize(f, Permutation(4), ga, start=[3, 2, 1, 0], generations=99, seed=1).x
    array([0, 1, 2, 3])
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
    """Swap mutation: exchanges two items (Banzhaf, 1990).

    Choose it when positions matter, as in assignment.

    Args:
        rate: The probability that an individual is changed.
        near: Favour places that are close: 1 apart is as likely as 2 to 3, or 4 to 7, and so on.
            Otherwise every pair of places is as likely.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=1, operators=Swap(rate=1))
    >>> f = lambda x: x @ np.arange(4)
    >>> panmix.maximize(f, Permutation(4), ga, start=[3, 1, 2, 0], generations=99, seed=1).x
    array([0, 1, 2, 3])
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _swap(orders, places)


@frozen
class Insertion(_Move):
    """Insertion mutation: moves one item to another place (Fogel, 1988).

    Choose it when precedence matters, as in a schedule.

    Args:
        rate: The probability that an individual is changed.
        near: Favour places that are close: 1 apart is as likely as 2 to 3, or 4 to 7, and so on.
            Otherwise every pair of places is as likely.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=1, operators=Insertion(rate=1))
    >>> f = lambda x: x @ np.arange(4)
    >>> panmix.maximize(f, Permutation(4), ga, start=[3, 0, 1, 2], generations=99, seed=1).x
    array([0, 1, 2, 3])
    """

    def _move(self, orders: Genes, places: Indices, rng: np.random.Generator) -> None:
        _insert(orders, places)


@frozen
class Scramble(_Move):
    """Scramble mutation: shuffles the section between two places (Syswerda, 1991).

    It is a large step, for leaving a local optimum.

    Args:
        rate: The probability that an individual is changed.
        near: Favour places that are close: 1 apart is as likely as 2 to 3, or 4 to 7, and so on.
            Otherwise every pair of places is as likely.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=1, operators=Scramble(rate=1))
    >>> f = lambda x: x @ np.arange(4)
    >>> panmix.maximize(f, Permutation(4), ga, start=[2, 0, 3, 1], generations=300, seed=1).x
    array([0, 1, 2, 3])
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
