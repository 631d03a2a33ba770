"""An answer as JSON, or as lines for a person."""

from __future__ import annotations

import json
import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from panmix.text import printable

_MOST_ITEMS = 200


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype == bool:
        value = value.astype(int)
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no such numbers.
        return None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def as_json(answer: dict[str, Any]) -> str:
    """One line, with every digit."""
    return json.dumps(_plain(answer), allow_nan=False)


def as_text(answer: dict[str, Any]) -> str:
    """A fact on each line, with long lists cut short.

    >>> print(as_text({"value": 1 / 3, "feasible": True}))
    value     0.3333333333
    feasible  yes
    """
    width = max(map(len, answer)) + 2
    lines = []
    for name, value in _plain(answer).items():
        label = printable(name.replace("_", " ")).ljust(width)
        if name == "objectives" and isinstance(value, list):  # They head the columns of `value`.
            value = ", ".join(map(str, value))
        rows = value if isinstance(value, list) and _is_table(value) else [value]
        for row in [*rows[:20], *[f"... ({len(rows)} rows; --json gives all)"] * (len(rows) > 20)]:
            text = printable(_words(row, 10 if name == "value" else 6))
            lines += textwrap.wrap(text, 100, initial_indent=label, subsequent_indent=" " * width)
            label = " " * width
    return "\n".join(lines)


def _is_table(value: list[Any]) -> bool:
    return bool(value) and isinstance(value[0], list | dict | str)


def _words(value: Any, digits: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if isinstance(value, dict):
        return " ".join(f"{key}={_words(item, digits)}" for key, item in value.items())
    if isinstance(value, list):
        more = f" ... ({len(value)} in all; --json gives them)" * (len(value) > _MOST_ITEMS)
        return " ".join(_words(item, digits) for item in value[:_MOST_ITEMS]) + more or "none"
    return str(value)
