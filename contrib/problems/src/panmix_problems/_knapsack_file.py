"""The file of a 0/1 knapsack, whose heading may put either column first."""

from __future__ import annotations

import os
import re
from itertools import dropwhile

import numpy as np

from panmix.arrays import Floats
from panmix.text import read_text
from panmix_problems._reading import MOST_BYTES, Row, is_number, numbers, split

MOST_ITEMS = 1_000_000
_MOST_HEADINGS, _LONGEST_HEADING = 1000, 1000
_COLUMNS = (
    dict.fromkeys(["value", "val", "profit", "price", "benefit", "worth", "v", "p"], "value")
    | dict.fromkeys(["weight", "wt", "mass", "size", "volume", "w"], "weight")
    | dict.fromkeys(["n", "item", "count", "capacity"], "")
)
_UNIT = re.compile(r"\([^()]*\)|\[[^][]*\]")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def read_items(path: str | os.PathLike[str]) -> tuple[Floats, Floats, float]:
    """The values, the weights and the capacity."""
    text = read_text(path, MOST_BYTES)
    rows = dropwhile(_is_text, split(path, text))
    line, words = next(rows, (0, []))
    if len(words) == 1:
        words += next(rows, (0, []))[1]
    count, capacity = _pair(path, (line, words), "`items capacity`")
    if not (1 <= count <= MOST_ITEMS and count.is_integer()):
        raise ValueError(f"{path}, line {line}: expected 1 to {MOST_ITEMS:,} items, got {count:g}")
    n, rows = int(count), dropwhile(_is_heading, rows)
    first = next(rows, (0, []))
    above = min(max(first[0] - 1, 0), _MOST_HEADINGS)
    order = _column_order(path, text.split("\n", above)[:above])
    items = [
        _pair(
            path, next(rows, (0, [])) if i else first, f"`{' '.join(order)}` of item {i + 1} of {n}"
        )
        for i in range(n)
    ]
    for extra, (line, words) in enumerate(rows):
        if extra or len(words) != n or not set(words) <= {"0", "1"}:
            raise ValueError(f"{path}, line {line}: more follows the {n} items that were announced")
    columns = dict(zip(order, np.array(items).T.copy(), strict=True))
    return columns["value"], columns["weight"], float(capacity)


def _is_heading(row: Row) -> bool:
    return not any(map(is_number, row[1]))


def _is_text(row: Row) -> bool:
    return _is_heading(row) or row[1][0][0].isalpha()


def _pair(path: str | os.PathLike[str], row: Row, wanted: str) -> Floats:
    line, words = row
    if not line:
        raise ValueError(f"{path} ends before {wanted}")
    if len(found := numbers(path, line, words)) != 2 or found.min() < 0:
        raise ValueError(f"{path}, line {line}: expected {wanted}, two numbers of 0 or more")
    return found


def _column_order(path: str | os.PathLike[str], above: list[str]) -> list[str]:
    """That of the last heading above the items, which may be a comment. Doubt is an error."""
    doubt = None
    for line, text in reversed(list(enumerate(above, 1))):
        plain = _UNIT.sub("", text[:_LONGEST_HEADING]).strip("#").strip()
        fields = re.split(r"[,;\t]" if re.search(r"[,;\t]", plain) else r"\s", plain)
        columns = [_column(field) for field in fields if _WORD.search(field)]
        named = [column for column in columns if column != ""]
        if named in (["value", "weight"], ["weight", "value"]):
            return [column for column in named if column]
        mentioned = [column for column in map(_column, _WORD.findall(plain)) if column]
        if columns in (["weight", None], [None, "value"]) or mentioned[-2:] == ["weight", "value"]:
            doubt = doubt or f"{path}, line {line}: {text.strip()!r:.80}"
    if doubt:
        raise ValueError(
            f"{doubt} leaves the order of the columns in doubt: "
            "put a line `value weight` or `weight value` above the items"
        )
    return ["value", "weight"]


def _column(field: str) -> str | None:
    """Which column a field names: "" for one of the first line, and None if it is unknown."""
    words = map(str.lower, _WORD.findall(field))
    named = {_COLUMNS.get(w, _COLUMNS.get(w.removesuffix("s"))) for w in words}
    columns = named & {"value", "weight"}
    return columns.pop() if len(columns) == 1 else "" if named == {""} else None
