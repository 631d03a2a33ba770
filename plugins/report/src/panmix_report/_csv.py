"""A run's history and its solutions as CSV."""

from __future__ import annotations

import csv
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from panmix import Result, Solutions, describe
from panmix.text import printable
from panmix_report._names import objective_names

_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@])')  # Many spreadsheets end a cell at a semicolon.


def write_history(result: Result, path: str | os.PathLike[str]) -> None:
    """Write `result.history` as CSV, with every digit.

    The columns are generation, evaluations, best, mean, online and offline. Named objectives give
    best_NAME and so on, and several unnamed ones best_1, best_2. A cell is empty where there was
    nothing to report yet.

    Args:
        result: Of a run.
        path: The file. One that is there is replaced.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> write_history(panmix.maximize(sum, Bits(3), start="101", evaluations=1), "history.csv")
    >>> with open("history.csv") as file:
    ...     print(file.read(), end="")
    generation,evaluations,best,mean,online,offline
    0,1,2.0,2.0,2.0,2.0
    """
    history, measures = result.history, ["best", "mean", "online", "offline"]
    table = np.column_stack([history.best, history.mean, history.online, history.offline])
    count = len(result.layout.objectives)
    if names := objective_names(result.layout) or [str(k + 1) for k in range(count) if count > 1]:
        measures = [f"{measure}_{name}" for measure in measures for name in names]
    counts = enumerate(history.evaluations.tolist())
    rows = ([*first, *row.tolist()] for first, row in zip(counts, table, strict=True))
    _write(path, ["generation", "evaluations", *measures], rows)


def write_solutions(solutions: Solutions, path: str | os.PathLike[str]) -> None:
    """Write a front or a population as CSV: its variables, objectives, constraints and extras.

    Text that a spreadsheet would take for a formula gets a ' before it, and control characters
    are spelt out. A cell is empty where a value is missing or NaN.

    Args:
        solutions: Such as `result.front` or `result.population`. The columns are its `rows()`.
        path: The file. One that is there is replaced.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> beam = lambda p: panmix.Score({"mass": 3 * p["ribs"]}, {"sag": 4 - p["ribs"]})
    >>> result = panmix.minimize(beam, Space(ribs=Int(1, 9)), start={"ribs": 4}, evaluations=5)
    >>> write_solutions(result.front, "best.csv")
    >>> with open("best.csv") as file:
    ...     print(file.read(), end="")
    ribs,mass,sag,feasible
    4,12.0,0.0,True
    """
    if not isinstance(solutions, Solutions):
        raise ValueError(
            f"solutions must be such as result.front or result.population, got {solutions!r:.200}"
        )
    rows = solutions.rows()
    names = list(dict.fromkeys(name for row in rows for name in row))
    _write(path, names, (map(row.get, names) for row in rows))


def _write(path: str | os.PathLike[str], names: list[Any], rows: Iterable[Iterable[Any]]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(_cell, row) for row in (names, *rows))


def _cell(value: Any) -> object:
    value = _without_arrays(value)
    if value is None or isinstance(value, int | float):
        return "" if isinstance(value, float) and math.isnan(value) else value
    text = value if isinstance(value, str) else describe(value)
    return _FORMULA.sub(r"\1'", printable(text))


def _without_arrays(value: Any) -> Any:
    """Lists in their place, since the text of a long array leaves numbers out."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {name: _without_arrays(item) for name, item in value.items()}
    return list(map(_without_arrays, value)) if isinstance(value, list | tuple) else value
