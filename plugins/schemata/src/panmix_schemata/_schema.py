"""Similarity templates over strings, and the schema theorem."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Genes, Indices, Mask

Pattern = tuple[int | None, ...]


def _symbols(text: str) -> Iterable[str]:
    return words if len(words := text.split()) > 1 else text.strip()


def read_pattern(pattern: str | Iterable[Any], wild: str) -> Pattern:
    """Whole numbers and None, from characters, from words between spaces, or from a sequence."""
    if not isinstance(pattern, Iterable):
        raise ValueError(
            f"a schema is text or a sequence, such as '1{wild}0', got {pattern!r:.200}"
        )
    if isinstance(pattern, str):
        pattern = _symbols(pattern)
    symbols = [wild if symbol is None else str(symbol) for symbol in pattern]
    symbols = [{"True": "1", "False": "0"}.get(symbol, symbol) for symbol in symbols]
    if odd := [symbol for symbol in symbols if symbol != wild and not symbol.isdecimal()]:
        raise ValueError(f"a schema holds whole numbers and {wild!r}, got {odd[0]!r:.200}")
    if not symbols:
        raise ValueError(f"a schema needs at least one position, such as '1{wild}0'")
    return tuple(None if symbol == wild else int(symbol) for symbol in symbols)


def read_strings(strings: ArrayLike | Iterable[str], length: int | None = None) -> Genes:
    """A table with a row for each string. Text stands for its digits, or its spaced numbers."""
    rows: Any = [strings] if isinstance(strings, str) else strings
    try:
        if not isinstance(rows, np.ndarray) or rows.dtype.kind == "U":
            rows = [list(_symbols(row)) if isinstance(row, str) else row for row in rows]
        table = np.atleast_2d(rows)
        table = table if table.dtype.kind in "biuf" else table.astype(np.intp)
    except (TypeError, ValueError):
        raise ValueError(
            "strings must be equally long rows of whole numbers (for letters, give the genes), "
            f"got {strings!r:.200}"
        ) from None
    if table.ndim != 2 or not table.shape[1] or length not in (None, table.shape[1]):
        raise ValueError(f"each string needs {length or 'a row of'} genes, got {table.shape[1:]}")
    return table


def check_probabilities(**given: float) -> None:
    for name, value in given.items():
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise ValueError(f"{name} must be a probability from 0 to 1, got {value!r}")


class Template:
    """What schemata of alleles and of orderings share."""

    pattern: Pattern

    def __len__(self) -> int:
        return len(self.pattern)

    @cached_property
    def positions(self) -> Indices:
        """Those that are fixed, from 0."""
        return np.flatnonzero([value is not None for value in self.pattern])

    @cached_property
    def values(self) -> Indices:
        """What the fixed positions hold."""
        return np.array([value for value in self.pattern if value is not None], np.intp)

    @property
    def order(self) -> int:
        """The number of fixed positions."""
        return len(self.positions)

    @property
    def defining_length(self) -> int:
        """The distance from the first fixed position to the last."""
        return int(np.ptp(self.positions)) if self.order else 0


def _alleles(pattern: str | Iterable[Any]) -> Pattern:
    return read_pattern(pattern, "*")


@frozen(slots=False, repr=False)
class Schema(Template):
    """Schema: the strings that agree with a template, where `*` matches anything (Holland, 1975).

    Args:
        pattern: Text or a sequence. Letters are given by their codes, from 0; put spaces between
            codes if any is above 9.

    >>> schema = Schema("*10**")
    >>> schema.order, schema.defining_length
    (2, 1)
    >>> schema.matches(["01101", "11000", "01000"]).tolist()
    [False, True, True]
    """

    pattern: Pattern = field(converter=_alleles)

    def __str__(self) -> str:
        symbols = ["*" if value is None else str(value) for value in self.pattern]
        return (" " if max(map(len, symbols)) > 1 else "").join(symbols)

    def __repr__(self) -> str:
        return f"Schema({str(self)!r})"

    def matches(self, strings: ArrayLike | Iterable[str]) -> Mask:
        """Which of the strings are instances.

        Args:
            strings: Rows of genes, or texts of digits.
        """
        matches: Mask = (read_strings(strings, len(self))[:, self.positions] == self.values).all(1)
        return matches

    def survival(self, crossover: float = 0.0, mutation: float = 0.0) -> float:
        """The least chance that an instance survives one-point crossover and mutation.

        Args:
            crossover: The probability of one-point crossover.
            mutation: The probability of mutation at each position.
        """
        check_probabilities(crossover=crossover, mutation=mutation)
        cut = self.defining_length / max(len(self) - 1, 1)
        return (1 - crossover * cut) * (1 - mutation) ** self.order

    def bound(
        self,
        strings: ArrayLike | Iterable[str],
        fitness: ArrayLike,
        crossover: float = 0.0,
        mutation: float = 0.0,
    ) -> float:
        """The schema theorem: the least number of instances to expect in the next generation.

        Args:
            strings: Rows of genes, or texts of digits.
            fitness: That of each string, to which selection is in proportion.
            crossover: The probability of one-point crossover.
            mutation: The probability of mutation at each position.

        >>> strings = ["01101", "11000", "01000", "10011"]
        >>> round(Schema("*10**").bound(strings, [169, 576, 64, 361], crossover=1), 3)
        1.641
        """
        inside, weights = self.matches(strings), np.asarray(fitness, float)
        if weights.shape != inside.shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(
                f"fitness must be a finite number of 0 or more for each of the {len(inside)} "
                f"strings, got {weights!r:.200}"
            )
        weights = weights / weights.max() if weights.any() else weights + 1
        return float(weights[inside].sum() / weights.mean()) * self.survival(crossover, mutation)


def as_schema(schema: Schema | str | Iterable[Any]) -> Schema:
    return schema if isinstance(schema, Schema) else Schema(schema)
