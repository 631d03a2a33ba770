"""Reading what an objective returned into arrays, by the same rules for one answer or a batch."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from panmix._description import describe
from panmix._layout import Labels, Layout
from panmix._scores import Failure, Score, ScoreError
from panmix.arrays import Floats

_Reader = Callable[[Any, bool], list[Any]]
"""Reads a value, which may be a constraint, as numbers: floats, or columns for a batch."""


class Answers:
    """The scores of some candidates, and the layout that they leave the run with."""

    def __init__(self, values: Floats, layout: Layout) -> None:
        self.values, self.layout = values, layout
        self.constraints: Floats | None = None
        self.reasons: dict[int, str] = {}
        self.extras: dict[int, dict[str, Any]] = {}


def read_scores(answers: Any, count: int, layout: Layout) -> Answers:
    """Read a list with an answer for each candidate, or one answer with a row for each."""
    if type(answers) is np.ndarray and answers.dtype.kind in "fiu" and layout.is_unconstrained:
        table = answers[:, None] if answers.ndim == 1 else answers
        if table.shape == (count, len(layout.signs)):  # There is nothing to read.
            return Answers(table, layout)
    if isinstance(answers, np.ndarray) and answers.dtype.hasobject and answers.ndim:
        answers = list(answers)
    elif isinstance(answers, Failure) or (isinstance(answers, float) and _fails([answers])):
        answers = [answers] * count
    if isinstance(answers, list | tuple) and len(answers) == count:
        return _read_each(answers, layout)
    try:
        return _read_batch(answers, count, layout)
    except ValueError as error:
        raise ScoreError(str(error)) from None


def _read_each(answers: list[Any] | tuple[Any, ...], layout: Layout) -> Answers:
    read = Answers(np.full((len(answers), len(layout.signs)), np.nan), layout)
    scored, values, constraints = [], [], []
    for place, answer in enumerate(answers):
        try:
            if isinstance(answer, Failure):
                read.reasons[place] = answer.reason
                continue
            numbers = _numbers(answer, 1, _floats, _fails, read)
            if isinstance(answer, Score) and answer.extras is not None:
                read.extras[place] = _extras(answer.extras)
        except ValueError as error:
            unreadable = ScoreError(str(error))
            unreadable.place = place
            raise unreadable from None
        if numbers:
            scored.append(place)
            values.append(numbers[0])
            constraints.append(numbers[1])
    if scored:
        read.values[scored] = values
        if width := read.layout.width:
            read.constraints = np.full((len(answers), width), np.nan)
            read.constraints[scored] = constraints
    return read


def _read_batch(answer: Any, count: int, layout: Layout) -> Answers:
    read = Answers(np.empty((count, len(layout.signs))), layout)
    if not (numbers := _numbers(answer, count, partial(_columns, count), _all_fail, read)):
        read.values.fill(np.nan)
    else:
        for objective, column in enumerate(numbers[0]):
            read.values[:, objective] = column
        read.constraints = np.array(numbers[1], float).T if numbers[1] else None
    if isinstance(answer, Score) and answer.extras is not None:
        columns = _extras(answer.extras)
        if any(not hasattr(c, "__len__") or len(c) != count for c in columns.values()):
            raise ValueError(f"each of a batch's extras needs a value for each of its {count} rows")
        read.extras = {row: {k: _plain(c[row]) for k, c in columns.items()} for row in range(count)}
    return read


def _numbers(
    answer: Any, count: int, reader: _Reader, fails: Callable[..., bool], read: Answers
) -> tuple[list[Any], list[Any]] | None:
    """The objectives and the columns of constraints, or None for a failure, whatever its shape."""
    layout, score = read.layout, answer if isinstance(answer, Score) else None
    given, wanted = score.objectives if score else answer, len(layout.signs)
    try:
        names, values = _labelled(given, layout.objectives, reader, False)
    except TypeError:
        names, values = (), []
    if len(values) != wanted:
        if len(values) == 1 and fails(values):
            return None
        shape = getattr(given, "shape", None)
        got = reprlib.repr(given) if shape is None else f"an array of shape {tuple(shape)}"
        raise ValueError(
            f"with objectives={wanted}, the objective must return {wanted} number"
            f"{'s' * (wanted > 1)} for each candidate; for {count} it gave {got}. Declare several "
            "with objectives=, return constraints in a Score, and wrap a function of the whole "
            "array in Batch"
        )
    limits: Labels = ()
    balances: Labels = ()
    columns: list[Any] = []
    if score:
        try:
            limits, columns = _labelled(score.constraints, layout.constraints or (), reader, True)
            balances, gaps = _labelled(score.equalities, layout.equalities, reader, True)
        except TypeError as error:
            if fails(values):
                return None
            raise ValueError(
                f"a Score's constraints must be numbers, equally many for each of its {count} "
                f"candidate(s), got {error}"
            ) from None
        for gap in gaps:
            columns += gap - score.tolerance, -gap - score.tolerance
    # Only a score that does not fit what is known can change the layout, and a failure never does.
    fits = (limits, balances) == (layout.constraints, layout.equalities)
    if not (fits and (names[0] == 0 or names == layout.objectives)):
        if fails(values, columns):
            return None
        read.layout = layout.fitted(names, limits, balances)
    return values, columns


def _labelled(value: Any, order: Labels, reader: _Reader, limit: bool) -> tuple[Labels, list[Any]]:
    """The numbers in a value with their labels. Named ones take the known order."""
    if type(value) is tuple and not value:
        return (), []
    if isinstance(value, float | list | np.ndarray) or not isinstance(value, Mapping):
        numbers = reader(value, limit)
        return tuple(range(len(numbers))), numbers
    named: dict[str | int, Any] = {}
    for name, part in value.items():
        if len(numbers := reader(part, limit)) == 1:
            named[str(name)] = numbers[0]
        else:
            named |= {f"{name}[{i}]": number for i, number in enumerate(numbers)}
    labels = order if named.keys() == set(order) else tuple(named)
    return labels, [named[label] for label in labels]


def _floats(value: Any, limit: bool) -> list[float]:
    """The numbers in one candidate's value, however nested. Raise TypeError if it holds others."""
    if isinstance(value, float):
        return [value]
    if isinstance(value, list | tuple):
        return [number for part in value for number in _floats(part, limit)]
    if hasattr(value, "shape") and (array := _array(value, limit)) is not None:
        return array.astype(float, copy=False).ravel().tolist()  # type: ignore[no-any-return]
    if hasattr(value, "tolist") and not isinstance(value, np.generic):
        return _floats(value.tolist(), limit)
    if limit and isinstance(value, bool):
        raise _predicate()
    if hasattr(value, "__float__") and not isinstance(value, complex | np.generic):
        try:
            return [float(value)]
        except OverflowError:
            return [math.inf]
    raise TypeError(reprlib.repr(value))


def _columns(count: int, value: Any, limit: bool) -> list[Any]:
    """The columns of a value with a row for each candidate. Raise TypeError if it has none."""
    if (table := None if isinstance(value, list | tuple) else _array(value, limit)) is None:
        rows = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(rows, list | tuple):
            raise TypeError(reprlib.repr(value))
        rows = [_floats(row, limit) for row in rows]
        width = max(map(len, rows), default=0)
        rows = [row * width if len(row) == 1 and _fails(row) else row for row in rows]
        if any(len(row) != width for row in rows):
            raise TypeError(reprlib.repr(value))
        table = np.array(rows)
    if table.shape == (count,):
        return [table]
    if table.shape[:1] == (count,):
        return list(table.reshape(count, math.prod(table.shape[1:])).T)
    if table.size:
        raise TypeError(f"an array of shape {table.shape}")
    return []


def _array(value: Any, limit: bool) -> Any:
    """The value as an array of real numbers, with NaN where it is masked, or None."""
    if type(value) is not np.ndarray:
        try:
            value = np.asanyarray(value)
        except Exception:  # Such as a tensor that requires a gradient, which has `tolist`.
            return None
    if value.dtype.kind not in "biuf":
        return None
    if limit and value.dtype.kind == "b":
        raise _predicate()
    if type(value) is np.ndarray:
        return value.astype(float, copy=False) if limit else value
    return np.asarray(np.ma.filled(value.astype(float), np.nan))


def _predicate() -> ValueError:
    return ValueError(
        "a constraint is a number that holds at 0 or below, not True or False. For a >= b write "
        "b - a, for a <= b write a - b, and for a == b write equalities=[a - b]"
    )


def _fails(values: list[float], constraints: list[float] | tuple[()] = ()) -> bool:
    return not all(map(math.isfinite, values)) or not all(c < math.inf for c in constraints)


def _all_fail(values: list[Any], constraints: list[Any] | tuple[()] = ()) -> bool:
    sound = [*map(np.isfinite, values), *(column < math.inf for column in constraints)]
    return not np.all(sound, axis=0).any()


def _extras(extras: Any) -> dict[str, Any]:
    if not isinstance(extras, Mapping):
        raise ValueError(f"a Score's extras must be a dict, got {reprlib.repr(extras)}")
    return {str(name): _plain(value) for name, value in extras.items()}


def _plain(value: Any) -> Any:
    """A value in the types that can be stored without a pickle."""
    if isinstance(value, np.ndarray) and not value.dtype.hasobject and value.ndim:
        return np.array(value)
    if isinstance(value, np.ndarray | np.generic) or hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        return _extras(value)
    return value if type(value) in (int, float, str, bool, type(None)) else describe(value)
