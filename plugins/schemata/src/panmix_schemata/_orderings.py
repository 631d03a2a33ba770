"""Similarity templates over orderings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Indices, Mask
from panmix.fields import flag, one_of, rule
from panmix_schemata._schema import (
    Pattern,
    Template,
    check_probabilities,
    read_pattern,
    read_strings,
)


def _items(pattern: str | Iterable[Any]) -> Pattern:
    return read_pattern(pattern, "!")


def _distinct(pattern: Pattern) -> bool:
    return len(set(pattern) - {None}) == len(pattern) - pattern.count(None)


@frozen(slots=False)
class OrderingSchema(Template):
    """Ordering schema, or o-schema: a template in which `!` matches any item (Goldberg, 1989).

    Args:
        pattern: Items and `!`, as text or a sequence.
        kind: How freely the named items may lie. "absolute": exactly where the pattern has them.
            "relative": anywhere, at the pattern's distances. "sliding": anywhere, in the pattern's
            order and over its defining length. "exchange": likewise, but in any order.
        ring: Whether they may wrap around the end.

    >>> orders = [[0, 2, 3, 1], [2, 3, 0, 1], [3, 2, 1, 0]]
    >>> OrderingSchema("! 2 3 !").matches(orders).tolist()
    [True, False, False]
    >>> OrderingSchema("2 3", kind="relative").matches(orders).tolist()
    [True, True, False]
    """

    pattern: Pattern = field(converter=_items, validator=rule(_distinct, "free of repeats"))
    kind: str = field(
        default="absolute", validator=one_of("absolute", "relative", "sliding", "exchange")
    )
    ring: bool = field(default=False, validator=flag, kw_only=True)

    def matches(self, orders: ArrayLike) -> Mask:
        """Which of the orderings are instances.

        Args:
            orders: An ordering in each row.
        """
        rows = read_strings(orders, len(self) if self.kind == "absolute" else None)
        matches = np.ones(len(rows), bool)
        if not self.order:
            return matches
        places = np.empty((len(rows), self.order), np.intp)
        for column, item in enumerate(self.values):
            found = rows == item
            places[:, column] = found.argmax(axis=1)
            matches &= found.any(axis=1)
        matches &= self._placed(places, rows.shape[1])
        return matches

    def _placed(self, places: Indices, length: int) -> Any:
        if self.kind == "absolute":
            return (places == self.positions).all(axis=1)
        if self.kind == "exchange":
            places = np.sort(places)
            if self.ring:  # The items span the ring less one of the gaps between them.
                gaps = np.diff(places, append=places[:, :1] + length)
                return (length - gaps == self.defining_length).any(axis=1)
        offsets = places - places[:, :1]
        if self.ring:
            offsets %= length
        if self.kind == "relative":
            return (offsets == self.positions - self.positions[0]).all(axis=1)
        return (np.diff(offsets) > 0).all(axis=1) & (offsets[:, -1] == self.defining_length)

    def disruption(self, length: int, inversion: float = 1.0) -> float:
        """The chance that an inversion has just one of its ends among the items (Holland, 1975).

        Args:
            length: That of the orderings.
            inversion: The probability of an inversion.

        >>> OrderingSchema("1 ! 2").disruption(length=9)
        0.375
        """
        check_probabilities(inversion=inversion)
        if length <= self.defining_length:
            raise ValueError(f"length must be above {self.defining_length}, got {length}")
        share = self.defining_length / max(length - 1, 1)
        return 2 * inversion * share * (1 - share)
