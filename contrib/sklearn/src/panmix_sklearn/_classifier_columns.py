"""The columns of a table, numeric or categorical, and the conditions that rules put on them."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from narwhals import from_native
from narwhals.dependencies import is_into_dataframe, is_pandas_like_dataframe
from sklearn.utils import check_array

from panmix.arrays import Floats, Indices, Mask
from panmix_sklearn._categories import recognise

_MOST_CUTS, _MOST_CATEGORIES, _FEW_LEVELS = 64, 256, 8
_MANY_CATEGORIES = 12
_RELATIONS: dict[str, Any] = {
    "<=": operator.le, ">": operator.gt, "=": operator.eq, "!=": operator.ne, "in": np.isin,
}  # fmt: skip
_NUMBER = Real | Decimal
_PANDAS = ("NAType", "Interval")


class Column(NamedTuple):
    """Numbers, or the codes of `categories`, which spell the `distinct` cells. NaN is missing."""

    values: Floats
    categories: dict[str, int] | None = None
    distinct: Sequence[Any] = ()


class Condition(NamedTuple):
    """A test of the column at an index. A missing value meets only "is missing"."""

    column: int
    relation: str
    value: float | str | tuple[str, ...]

    def holds(self, columns: Sequence[Column]) -> Mask:
        values, categories, _ = columns[self.column]
        missing: Mask = np.isnan(values)
        if self.relation == "is":
            return missing if self.value == "missing" else ~missing
        value: Any = self.value
        if categories is not None:
            value = [categories.get(v, -1) for v in (value if self.relation == "in" else [value])]
        met: Mask = _RELATIONS[self.relation](values, value) & ~missing
        return met


def split_columns(X: Any, estimator: Any) -> list[Any]:
    """The columns of a table, each of its own type."""
    if is_pandas_like_dataframe(X) and 0 not in X.shape:
        return [X.iloc[:, at] for at in range(X.shape[1])]
    if is_into_dataframe(X) and 0 not in X.shape:  # polars or Arrow.
        return [_as_array(series) for series in from_native(X, eager_only=True).iter_columns()]
    # numpy would turn the numbers of a list that also has text into text.
    dtype = object if isinstance(X, list | tuple) else None
    return list(check_array(X, dtype=dtype, ensure_all_finite=False, estimator=estimator).T)


def _as_array(series: Any) -> Any:
    """With a missing value, `to_numpy` would round long integers to floats."""
    if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
        return series.to_numpy()
    return np.fromiter(series.to_list(), object, len(series))


def read(cells: Any, name: str, categorical: bool | None, known: Sequence[Any] = ()) -> Column:
    """Take a column as categories or as numbers; with None, as numbers if they all are.

    `known` has the cells that were its categories in `fit`.
    """
    if cells.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations: turn them into numbers")
    if categorical and cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        narrow = np.asarray(cells)  # Widened plainly, 0.1 would be 0.10000000149.
        cells = np.where(narrow == narrow.round(), narrow, narrow.astype(str).astype(float))
    # With a missing value, pandas would round its nullable integers to floats.
    cells = np.asarray(cells.astype(object) if categorical else cells)
    if cells.dtype.kind in "iuf" and not categorical:
        return _numeric(cells.astype(float), name)
    listed = cells.tolist()
    for kind in set(map(type, listed)):
        if issubclass(kind, date | time | timedelta):
            raise ValueError(f"{name} holds dates or durations: turn them into numbers")
        if not issubclass(kind, _NUMBER | str | np.bool_ | None) and kind.__name__ not in _PANDAS:
            raise TypeError(f"each argument must be a string or a number: {name} holds {kind}")
    distinct = [cell for cell in dict.fromkeys(listed) if not _is_missing(cell)]
    if categorical is None:
        categorical = any(isinstance(c, bool) or not isinstance(c, _NUMBER) for c in distinct)
    if categorical:
        texts = recognise(distinct, known or distinct, name)
        spelled = {cell: text for cell, text in texts.items() if text is not None}
        categories = {text: code for code, text in enumerate(sorted({*spelled.values()}))}
        codes = {cell: categories[text] for cell, text in spelled.items()}
        values = np.array([codes.get(cell, np.nan) for cell in listed], float)
        return Column(values, categories, distinct)
    try:
        numbers = {cell: float(cell) for cell in distinct}
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} was numeric in fit: {error}") from None
    return _numeric(np.array([numbers.get(cell, np.nan) for cell in listed], float), name)


def _is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _numeric(values: Floats, name: str) -> Column:
    if np.isinf(values).any():
        raise ValueError(f"{name} contains infinity: use a finite number, or NaN for missing")
    return Column(values)


def conditions(index: int, column: Column, labels: Indices) -> Iterator[Condition]:
    """Those worth trying on a column, given each row's class."""
    known = ~np.isnan(column.values)
    levels, level, counts = np.unique(column.values[known], return_inverse=True, return_counts=True)
    named: list[Any] = []
    if column.categories is not None:
        texts = list(column.categories)
        named = [texts[int(code)] for code in levels[np.argsort(-counts, kind="stable")]]
        for group in _groups(level, counts, labels[known]):
            yield Condition(index, "in", tuple(texts[int(code)] for code in levels[group]))
    else:
        for cut in _cuts(levels, level, labels[known]):
            yield from (Condition(index, relation, cut) for relation in ("<=", ">"))
        if len(levels) <= _FEW_LEVELS and (levels % 1 == 0).all():  # These may be codes.
            named = levels[1:-1].tolist()
    most = max(_MOST_CATEGORIES, labels.max() + 1)
    for relation in ("=", "!=") if len(levels) > 2 else ("=",):
        yield from (Condition(index, relation, value) for value in named[:most])
    if not known.all():
        yield from (Condition(index, "is", state) for state in ("missing", "known"))


def _groups(level: Indices, counts: Indices, labels: Indices) -> Iterator[Mask]:
    """Among many categories, those where a class is commoner than chance allows.

    The bar is Benjamini and Hochberg's (1995), so that a column of serial numbers gives none.
    """
    for label in np.unique(labels) if len(counts) > _MANY_CATEGORIES else ():
        share = np.mean(labels == label).clip(max=1 - 1e-9)
        hits = np.bincount(level[labels == label], minlength=len(counts))
        # By Chernoff's bound, a category's chance of such a share is below exp(-surprise).
        surprise = sum(
            rows * np.log(rows.clip(1) / (counts * expected))
            for rows, expected in ((hits, share), (counts - hits, 1 - share))
        )
        surprise *= hits > share * counts
        ranked = np.sort(surprise)[::-1]
        passing = ranked[ranked > np.log(2 * len(counts) / np.arange(1, len(counts) + 1))]
        if len(passing) and (group := surprise >= passing[-1]).sum() > 1:
            yield group


def _cuts(levels: Floats, level: Indices, labels: Indices) -> Iterator[float]:
    """Thresholds between neighbouring levels, spread over the places where the class changes."""
    lowest, highest = np.full(len(levels), np.inf), np.full(len(levels), -np.inf)
    np.minimum.at(lowest, level, labels.astype(float))
    np.maximum.at(highest, level, labels.astype(float))
    gaps = np.flatnonzero((lowest[:-1] != highest[1:]) | (highest[:-1] != lowest[1:]))
    most = max(_MOST_CUTS, 2 * labels.max(initial=0))  # So that classes seldom share an interval.
    chosen = np.linspace(0, len(gaps) - 1, min(len(gaps), most)).round().astype(np.intp)
    for gap in gaps[chosen]:
        yield between(float(levels[gap]), float(levels[gap + 1]))


def between(low: float, high: float) -> float:
    """A short number in the middle half of a gap; between adjacent whole numbers, the lower."""
    if low % 1 == 0 and high == low + 1:
        return low
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((t for t in rounded if abs(t - middle) <= high / 4 - low / 4 and t < high), low)
