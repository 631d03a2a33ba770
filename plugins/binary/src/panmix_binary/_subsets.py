"""Subsets of a list of items, coded as the numbers of those chosen."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Genome
from panmix.arrays import Genes, Indices
from panmix.fields import MOST, rule
from panmix.traits import Padded
from panmix_binary._items import as_hashable, as_items, item_array

EMPTY = -1


class SubsetGenes(Genome[Any], Padded, Protocol):
    """The trait "subset": the genes are different numbers below `count`, then -1 in empty slots."""

    @property
    def count(self) -> int:
        """How many items there are to choose from."""

    @property
    def sizes(self) -> tuple[int, int]:
        """The fewest and the most that may be chosen."""


def compacted(genes: Genes) -> Genes:
    """The same subsets, with the empty slots last."""
    return np.take_along_axis(genes, (genes == EMPTY).argsort(axis=1, kind="stable"), 1)


def _is_count(value: Any, least: int) -> bool:
    return np.issubdtype(type(value), np.integer) and bool(least <= value <= MOST)


def _are_items(items: Any) -> bool:
    try:
        return (
            0 < len(set(items)) == len(items) if isinstance(items, tuple) else _is_count(items, 1)
        )
    except TypeError:  # A list or a dict is among them.
        return False


def _size(size: int | Iterable[int]) -> int | tuple[int, ...]:
    return tuple(size) if isinstance(size, Iterable) else size


def _is_size(size: Any) -> bool:
    ends = size if isinstance(size, tuple) else (size, size)
    return len(ends) == 2 and _is_count(ends[0], 0) and _is_count(ends[1], max(ends[0], 1))


@frozen
class Subset:
    """Subset selection: some of the items, each at most once (Lucasius and Kateman, 1992).

    The objective gets an array of the chosen items, in the order of `items`. A `Batch` gets a row
    for each individual, or a list of arrays if the size may vary. Time and memory grow with the
    size, not with the number of items.

    Args:
        items: The items, or a number n for the integers below it.
        size: How many are chosen, or a pair (least, most).

    >>> import panmix
    >>> team = Subset(["Oslo", "Rome", "Lisbon", "Bern", "Madrid"], size=2)
    >>> panmix.maximize(lambda x: len("".join(x)), team, target=12, seed=1).x.tolist()
    ['Lisbon', 'Madrid']
    >>> panmix.maximize(lambda x: sum(x - 6.5), Subset(10, (0, 5)), target=4.5, seed=1).x
    array([7, 8, 9])
    """

    traits: ClassVar = ("subset",)
    items: int | tuple[Hashable, ...] = field(
        converter=as_items,
        validator=rule(_are_items, "distinct items that a set can hold, or their number"),
    )
    size: int | tuple[int, ...] = field(
        converter=_size,
        validator=rule(_is_size, "a whole number from 1, or (least, most) with least <= most"),
    )

    def __attrs_post_init__(self) -> None:
        if self.sizes[1] > self.count:
            raise ValueError(
                f"Subset's size must be at most its {self.count} items, got {self.size}"
            )

    @property
    def count(self) -> int:
        """How many items there are to choose from."""
        return len(self.items) if isinstance(self.items, tuple) else int(self.items)

    @property
    def sizes(self) -> tuple[int, int]:
        """The fewest and the most that may be chosen."""
        least, most = self.size if isinstance(self.size, tuple) else (self.size, self.size)
        return int(least), int(most)

    @property
    def padding(self) -> Genes:
        """The gene of an empty slot."""
        return np.array(EMPTY, np.int32)

    @cached_property
    def _symbols(self) -> Genes:
        return item_array(self.items)

    def lengths(self, genes: Genes) -> Indices:
        lengths: Indices = (genes != EMPTY).sum(axis=1)
        return lengths

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        least, most = self.sizes
        genes = np.full((n, most), EMPTY, np.int32)
        for row, length in zip(genes, rng.integers(least, most + 1, n).tolist(), strict=True):
            row[:length] = rng.choice(self.count, length, replace=False)
        return genes

    def canonical(self, genes: Genes) -> Genes:
        return np.sort(genes)

    def decode(self, genes: Genes) -> list[Genes] | Genes:
        chosen: Genes = np.sort(genes).astype(np.intp)
        if isinstance(self.items, tuple):
            chosen = self._symbols.take(chosen)
        if not isinstance(self.size, tuple):
            return chosen
        empty = (genes == EMPTY).sum(axis=1).tolist()
        return [row[first:] for row, first in zip(chosen, empty, strict=True)]

    def encode(self, x: Any) -> Genes:
        rows = [list(row) for row in x]
        if isinstance(self.items, tuple):
            code = {item: number for number, item in enumerate(self.items)}
            try:
                rows = [[code[as_hashable(item)] for item in row] for row in rows]
            except KeyError as error:
                raise ValueError(f"{error} is not among the items") from None
        genes = np.full((len(rows), self.sizes[1]), EMPTY, np.int32)
        for slots, row in zip(genes, rows, strict=True):
            self._check_size(len(row))
            for item in row:
                if (
                    isinstance(item, bool | np.bool_ | str)
                    or not 0 <= item == item // 1 < self.count
                ):
                    raise ValueError(f"{item!r} is not among the items 0 to {self.count - 1}")
            slots[: len(row)] = row
        return self.confine(genes)

    def confine(self, genes: Genes) -> Genes:
        ordered = np.sort(genes)
        if len(odd := ordered[(ordered < EMPTY) | (ordered >= self.count)]):
            raise ValueError(f"items are coded from 0 to {self.count - 1}, got {odd[0]}")
        later = ordered[:, 1:]
        if len(twice := later[(later == ordered[:, :-1]) & (later != EMPTY)]):
            item = self.items[twice[0]] if isinstance(self.items, tuple) else int(twice[0])
            raise ValueError(f"a subset holds {item!r:.200} twice")
        self._check_size(int(self.lengths(genes).min(initial=self.sizes[1])))
        return compacted(genes)

    def _check_size(self, length: int) -> None:
        least, most = self.sizes
        if not least <= length <= most:
            wanted = f"{least} to {most}" if least < most else most
            raise ValueError(f"a subset needs {wanted} items, got {length}")
