"""The search space of orderings."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Genes, Indices
from panmix.fields import rule
from panmix_binary import as_hashable, as_items, item_array
from panmix_kernel import kernel

_MOST_ITEMS = 10_000_000


def as_orders(orders: ArrayLike) -> Genes:
    """Check that each row holds 0 to n - 1 once each, and give it as contiguous integers.

    Args:
        orders: The rows, along the last axis.

    >>> as_orders([[0, 2, 2]])
    Traceback (most recent call last):
    ValueError: an ordering must hold 0 to 2 once each, got [0 2 2]
    """
    given = np.atleast_1d(orders)
    n = given.shape[-1]
    if given.dtype.kind not in "iuf" or not n:
        raise ValueError(f"an ordering must hold whole numbers from 0, got {orders!r:.200}")
    rows = given.reshape(-1, n)
    # numpy sorts 32-bit integers with vector instructions, faster than it can tick them off.
    wrong = np.sort(rows.astype(np.promote_types(rows.dtype, np.int32))) != np.arange(n)
    if wrong.any():
        row = rows[wrong.any(axis=1).argmax()]
        raise ValueError(f"an ordering must hold 0 to {n - 1} once each, got {row!s:.200}")
    return np.ascontiguousarray(given, given.dtype if given.dtype.kind == "i" else np.intp)


def check_pairs(families: Genes) -> Genes:
    """Refuse all but the shape (pairs, 2, n), which the kernels of crossovers take on trust.

    Args:
        families: The parents' genes, which are returned.

    >>> check_pairs(np.zeros((4, 3, 9)))
    Traceback (most recent call last):
    ValueError: families must have the shape (pairs, 2, n), got (4, 3, 9)
    """
    if families.ndim != 3 or families.shape[1] != 2:
        raise ValueError(f"families must have the shape (pairs, 2, n), got {families.shape}")
    return families


def _items(items: int | Iterable[Hashable]) -> int | tuple[Hashable, ...]:
    return as_items(items, _MOST_ITEMS)


def _are_items(items: Any) -> bool:
    count = len(items) if isinstance(items, tuple) else items
    return np.issubdtype(type(count), np.integer) and 1 <= count <= _MOST_ITEMS


def _key(item: Any) -> Hashable:
    """What tells items apart: the item, or its text if it is a list or a dict."""
    item = item.tolist() if isinstance(item, np.ndarray) else item
    try:
        hash(item)
    except TypeError:
        return repr(item)
    return (item,)


@frozen
class Coding:
    """What the codings share. Each says how its genes stand for an order of 0 to n - 1."""

    items: int | tuple[Any, ...] = field(
        converter=_items, validator=rule(_are_items, f"1 to {_MOST_ITEMS:,} items, or their number")
    )

    @property
    def length(self) -> int:
        """The number of items."""
        return len(self.items) if isinstance(self.items, tuple) else int(self.items)

    @property
    def repeats(self) -> bool:
        """Whether some items are equal."""
        return isinstance(self.items, tuple) and len(self._places) < self.length

    @cached_property
    def _places(self) -> dict[Hashable, list[int]]:
        places: dict[Hashable, list[int]] = {}
        for place, item in enumerate(self._table.tolist()):
            places.setdefault(_key(item), []).append(place)
        return places

    @cached_property
    def _firsts(self) -> Genes:
        """For each item, the place of the first that equals it."""
        return np.array([self._places[_key(item)][0] for item in self._table.tolist()], self._dtype)

    @cached_property
    def _table(self) -> Genes:
        return item_array(self.items)

    @property
    def _dtype(self) -> type:
        return np.int16 if self.length < 1 << 15 else np.int32

    def to_orders(self, genes: Genes) -> Genes:
        """The orders of 0 to n - 1 that genes stand for.

        Args:
            genes: A row for each individual.
        """
        return genes

    def from_orders(self, orders: Genes) -> Genes:
        """The genes that stand for orders of 0 to n - 1.

        Args:
            orders: A row for each individual.
        """
        return orders

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        orders = np.tile(np.arange(self.length), (n, 1))
        return self.from_orders(rng.permuted(orders, axis=1, out=orders).astype(self._dtype))

    def decode(self, genes: Genes) -> Genes:
        coded = self.to_orders(genes)
        orders = np.empty(coded.shape, np.intp)
        if (row := _widen(coded, orders)) >= 0:
            raise ValueError(
                f"an ordering must hold 0 to {self.length - 1} once each, got "
                f"{coded[row]!s:.200}: mend the operator that made it"
            )
        return self._table.take(orders) if isinstance(self.items, tuple) else orders

    def canonical(self, genes: Genes) -> Genes:
        return self._firsts.take(self.to_orders(genes)) if self.repeats else genes

    def encode(self, x: Any) -> Genes:
        orders = np.array([self._order(row) for row in x] if isinstance(self.items, tuple) else x)
        if orders.ndim != 2 or orders.shape[1] != self.length:
            got = orders.shape[1:]
            raise ValueError(f"an ordering needs {self.length} items, got the shape {got}")
        return self.from_orders(as_orders(orders).astype(self._dtype))

    def _order(self, items: Iterable[Any]) -> list[int]:
        """The places of these items. Equal ones take theirs in turn."""
        left, order = {key: iter(places) for key, places in self._places.items()}, []
        for item in items:
            if (key := _key(item)) not in left and (key := _key(as_hashable(item))) not in left:
                raise ValueError(f"{item!r:.200} is not among the items")
            if (place := next(left[key], None)) is None:
                times = "too often" if len(self._places[key]) > 1 else "twice"
                raise ValueError(f"an ordering holds {item!r:.200} {times}")
            order.append(place)
        return order


@frozen
class Permutation(Coding):
    """Permutation, in the path representation: an order of items (Goldberg and Lingle, 1985).

    Args:
        items: The items, or a number n for the integers below it. The objective gets an array.
            Items may repeat, and orders that differ only among equal items are one point.

    >>> import panmix
    >>> north = {"Oslo": 60, "Rome": 42, "Bern": 47}
    >>> f = lambda route: north[route[0]] - north[route[-1]]
    >>> panmix.maximize(f, Permutation(north), evaluations=100, seed=1).x.tolist()
    ['Oslo', 'Bern', 'Rome']
    >>> panmix.minimize(lambda x: x @ [4, 1, 3, 2], Permutation([0, 0, 1, 1]), seed=1).x
    array([0, 1, 0, 1])
    """

    traits: ClassVar[tuple[str, ...]] = ("ordering",)

    def confine(self, genes: Genes) -> Genes:
        return as_orders(genes)


@kernel
def _widen(genes: Genes, orders: Indices) -> int:
    """Copy the rows, and give the first that is no ordering, or -1.

    A sum of hashes tells at no more cost than the copy. It is too weak a proof for a kernel's
    indices, since one wrong row in 2³² passes.
    """
    n, wanted = genes.shape[1], 0
    for i in range(n):
        wanted += _hash(i)
    for row in range(len(genes)):
        total = np.uint32(0)
        for i in range(n):
            orders[row, i] = genes[row, i]
            total = np.uint32(total + _hash(genes[row, i]))
        if total != np.uint32(wanted):
            return row
    return -1


@kernel
def _hash(item: int) -> Any:
    mixed = np.uint32(np.uint32(item) * np.uint32(0x9E3779B1))
    return np.uint32(mixed ^ np.uint32(mixed >> np.uint32(15)))
