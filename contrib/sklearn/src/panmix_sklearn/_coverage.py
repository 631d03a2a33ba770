"""Which training rows meet each condition, as bits, and how many of each class a rule covers.

A rule is a row of indices into a table of conditions, whose row 0 always holds and so stands for
an empty place.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from panmix.arrays import Floats, Indices, Mask
from panmix_kernel import kernel
from panmix_sklearn._classifier_columns import Column, Condition

Words: TypeAlias = NDArray[np.uint64]


@kernel
def _tally(
    table: Words, classes: Indices, rules: Indices, rows: Words, ordered: bool, counts: Floats
) -> None:
    met = rows.copy()
    for rule in range(len(rules)):
        for word in range(len(rows)):
            met[word] = rows[word]
        for condition in rules[rule]:
            for word in range(len(rows) if condition else 0):
                met[word] &= table[condition, word]
        for label in range(len(classes) - 1):
            count = 0
            for bits in met[classes[label] : classes[label + 1]]:
                while bits:
                    bits &= bits - np.uint64(1)
                    count += 1
            counts[rule, label] = count
        for word in range(len(rows) if ordered else 0):
            rows[word] ^= met[word]


class Coverage:
    """The table of conditions. Each class has a weight, and a run of words in each row.

    Attributes:
        conditions: What each row of `table` after the first stands for.
        candidates: The rows that it began with, from which rules are drawn. Refined thresholds
            are added after them.
    """

    def __init__(
        self, columns: Sequence[Column], tried: list[Condition], labels: Indices, weights: Floats
    ) -> None:
        self.columns, self.labels, self.weights = columns, labels, weights
        sizes, order = np.bincount(labels), np.argsort(labels, kind="stable")
        self.classes = np.append(0, (-(-sizes // 64)).cumsum())
        gaps = 64 * self.classes[:-1] - sizes.cumsum() + sizes
        self._places = np.empty(len(labels), np.intp)
        self._places[order] = np.arange(len(labels)) + gaps.repeat(sizes)
        self.conditions, self.candidates = list(tried), np.arange(len(tried) + 1)
        self._indices = {condition: at for at, condition in enumerate(tried, 1)}
        self.table = np.array([self._pack(True), *(self._pack(c.holds(columns)) for c in tried)])

    def _pack(self, mask: Mask | bool) -> Words:
        bits = np.zeros(64 * self.classes[-1], bool)
        bits[self._places] = mask
        return np.packbits(bits).view(np.uint64)

    def unpack(self, rows: Words) -> Mask:
        """A bool for each training row."""
        return np.unpackbits(rows.view(np.uint8)).view(bool).take(self._places)

    def index(self, condition: Condition) -> int:
        """The row of a condition, which is added if it is new."""
        if condition not in self._indices:
            self.conditions.append(condition)
            at = self._indices[condition] = len(self.conditions)
            if at == len(self.table):
                self.table = np.pad(self.table, [(0, at // 4 + 64), (0, 0)])
            self.table[at] = self._pack(condition.holds(self.columns))
        return self._indices[condition]

    def of_class(self, label: int) -> Words:
        """The rows of one class."""
        own = slice(*self.classes[label : label + 2])
        rows: Words = np.zeros_like(self.table[0])
        rows[own] = self.table[0, own]
        return rows

    def rows(self, rule: Indices) -> Words:
        """Those that meet all these conditions."""
        met: Words = np.bitwise_and.reduce(self.table[np.append(rule, 0)])
        return met

    def count(self, rules: Indices, rows: Words) -> Floats:
        """How many of the rows, in each class and times its weight, each rule covers."""
        counts = np.empty((len(rules), len(self.classes) - 1))
        _tally(self.table, self.classes, np.ascontiguousarray(rules), rows, False, counts)
        return counts * self.weights

    def decide(self, rules: Indices) -> Floats:
        """The same for a list, where a row goes to the first rule, or else to a last default."""
        closed = np.vstack([rules, np.zeros(rules.shape[1], np.intp)])
        counts = np.empty((len(closed), len(self.classes) - 1))
        _tally(self.table, self.classes, closed, self.table[0].copy(), True, counts)
        return counts * self.weights
