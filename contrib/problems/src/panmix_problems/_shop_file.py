"""Files of flow shops and job shops: each instance is `jobs machines`, then rows of numbers."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Integral
from typing import TypeVar

import numpy as np

from panmix.arrays import Floats
from panmix_problems._reading import is_number, lines, numbers

T = TypeVar("T")

MOST_TIMES = 1_000_000
_MOST_INSTANCES = 1000
_SWAPPED = re.compile(r"\D*machines\D*jobs\D*", re.IGNORECASE)


class ShopFile:
    """The lines of numbers in a file, taken in turn. Lines of text are skipped."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self.line = path, 0
        self._rows = self._numbered()
        self._next = next(self._rows, None)

    def _numbered(self) -> Iterator[tuple[int, Floats]]:
        for line, words in lines(self.path):
            if is_number(words[0].partition(",")[0]):  # A row such as 1,5 is no title.
                yield line, numbers(self.path, line, words)
            elif len(words) < 20 and _SWAPPED.fullmatch(text := " ".join(words)[:200]):
                raise ValueError(f"{self.path}, line {line}: {text!r:.60} must give jobs first")

    def error(self, message: str) -> ValueError:
        """The error for the line that was taken last."""
        return ValueError(f"{self.path}, line {self.line}: {message}")

    def peek(self) -> Floats:
        """The next row, or an empty one at the end."""
        return np.empty(0) if self._next is None else self._next[1]

    def rows(self) -> Iterator[Floats]:
        while self._next is not None:
            (self.line, row), self._next = self._next, next(self._rows, None)
            yield row

    def table(
        self, height: int, width: int, of: str, check: Callable[[Floats], str | None] | None = None
    ) -> Floats:
        """A row for each `of` the jobs or machines. `check` may say what is wrong with a row."""
        table = []
        for row in islice(self.rows(), height):
            if len(row) != width or row.min() < 0:
                raise self.error(f"expected {width} numbers of 0 or more")
            if check and (fault := check(row)):
                raise self.error(fault)
            table.append(row)
        if len(table) < height:
            raise ValueError(f"{self.path} has rows for {len(table)} of its {height} {of}")
        return np.array(table)

    def instance(
        self, number: int, read: Callable[[ShopFile, int, int], T]
    ) -> tuple[T, dict[str, str]]:
        """One instance, counted from 1, and for the answer which it is, if there are several.

        All are read, to find damage.
        """
        found: list[T] = []
        for head in self.rows():
            counts, more = head[:2], "more follows; " * bool(found)
            if (
                len(counts) < 2
                or counts.min() < 1
                or (counts % 1).any()
                or counts.prod() > MOST_TIMES
            ):
                raise self.error(f"{more}expected `jobs machines`, for up to a million times")
            if len(found) == _MOST_INSTANCES:
                raise self.error(f"more follows the limit of {_MOST_INSTANCES:,} instances")
            line = self.line
            try:
                found.append(read(self, *map(int, counts)))
            except ValueError as error:
                if not found:
                    raise
                raise ValueError(
                    f"{error}; more follows instance {len(found)}, so line {line} was taken as "
                    "the `jobs machines` of another"
                ) from None
        if not found:
            raise ValueError(
                f"{self.path} has no line that starts with the numbers of jobs and machines"
            )
        if not isinstance(number, Integral) or not 1 <= number <= len(found):
            raise ValueError(
                f"instance must be from 1 to {len(found)} for {self.path}, got {number!r}"
            )
        return found[number - 1], {"instance": f"{number} of {len(found)}"} if found[1:] else {}
