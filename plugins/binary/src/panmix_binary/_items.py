"""The things that a genome chooses from or puts in order."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from panmix.arrays import Genes
from panmix.fields import MOST


def as_items(items: int | Iterable[Hashable], most: int = MOST) -> int | tuple[Hashable, ...]:
    """Convert a genome's items to a tuple, or to a number n for the integers below it.

    Args:
        items: The items in an order, or their number.
        most: A longer range is given as its length, for a validator to refuse.

    >>> as_items("abc"), as_items(range(4))
    (('a', 'b', 'c'), 4)
    """
    if isinstance(items, set | frozenset):
        raise ValueError("the items need an order for runs to repeat: sort the set")
    if isinstance(items, range) and (len(items) > most or items == range(len(items))):
        return len(items)
    listed = items.tolist() if isinstance(items, np.ndarray) else items
    return tuple(listed) if isinstance(listed, Iterable) else listed


def item_array(items: int | tuple[Hashable, ...]) -> Genes:
    """An array of a genome's items, of a plain type where that keeps them as they are.

    Args:
        items: As `as_items` gives them.

    >>> item_array((2, 3)), item_array((2, "b"))
    (array([2, 3]), array([2, 'b'], dtype=object))
    """
    if not isinstance(items, tuple):
        return np.arange(items, dtype=np.intp)
    if {type(item) for item in items} in ({int}, {float}, {str}):
        plain = np.array(items)
        if tuple(plain.tolist()) == items:  # Huge integers would turn into floats.
            return plain
    return np.fromiter(items, object)


def as_hashable(item: Any) -> Any:
    """An item with tuples in place of its lists, since a store gives tuples back as lists.

    Args:
        item: As a user or a store has it.

    >>> as_hashable(["door", [2, 3]])
    ('door', (2, 3))
    """
    return tuple(map(as_hashable, item)) if isinstance(item, list) else item
