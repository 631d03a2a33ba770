"""Categories by their spelling, and how one is recognised when it comes back in another type."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

_TRUTHS = {"true": "1", "false": "0"}
_MISSING = ("nan", "NaN", "None", "<NA>")
_LARGEST = float(np.finfo(np.float32).max)


def spell(value: Any) -> str:
    """A value as text, so that 1, 1.0, True and "1" are one category however a file was read."""
    value = int(value) if isinstance(value, bool | np.bool_) else value
    return str(value) if isinstance(value, str) else str(value).removesuffix(".0")


def recognise(cells: Sequence[Any], known: Sequence[Any], name: str) -> dict[Any, str | None]:
    """For each distinct cell, the spelling of the category that `fit` knew it as.

    A new category keeps its own spelling, and a missing value that became text gets None.
    """
    spellings = {cell: spell(cell) for cell in cells}
    seen = set(map(spell, known))
    found: dict[Any, str | None] = dict(spellings)
    if not (new := [cell for cell, text in spellings.items() if text not in seen]):
        return found
    alike = defaultdict(list)
    for category in known:
        if (number := _number(category)) is not None:
            alike[_bucket(number)].append(category)
    for cell in new:
        if (number := _number(cell)) is None:
            found[cell] = None if cell in _MISSING else found[cell]
            continue
        matches = {spell(c) for c in alike.get(_bucket(number), ()) if _same(cell, c)}
        if len(matches) > 1:
            raise ValueError(
                f"{name} holds {cell!r:.40}, which could be any of the categories "
                f"{sorted(matches)!r:.200}: give the column the type that it had in fit"
            )
        found[cell] = matches.pop() if matches else found[cell]
    return found


def _number(cell: Any) -> Decimal | None:
    text = spell(cell)
    try:
        number = Decimal(_TRUTHS.get(text.lower(), text))
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(float(number)) <= _LARGEST else None


def _bucket(number: Decimal) -> Decimal | float:
    """Equal for numbers that may be the same. Whole numbers, such as long keys, must be exact."""
    return number if number == number.to_integral_value() else float(np.float32(float(number)))


def _same(cell: Any, category: Any) -> bool:
    """Whether two cells of one bucket are the same, but for text or for rounding to float32."""
    pair = cell, category
    if all(isinstance(value, str) for value in pair):  # "1.10" is not "1.1".
        return any(value.lower() in _TRUTHS for value in pair)
    if _number(cell) == _number(category):
        return True
    numbers = [float(spell(value)) for value in pair]
    return any(x in (float(np.float32(x)), float(str(np.float32(x)))) for x in numbers)
