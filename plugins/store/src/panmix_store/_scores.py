"""Stored scores under the names that the objective gave them."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Failure, Layout, Score
from panmix.arrays import Floats
from panmix_store._entries import Entry, unpack


def score_tables(entries: list[Entry], layout: Layout) -> tuple[Floats, Floats]:
    """The objectives and the constraints, with a row for each entry."""
    count = len(layout.signs)
    numbers = np.full((len(entries), count + layout.width), np.nan)
    scored = [row for row, entry in enumerate(entries) if entry.failure is None]
    stored = {"dtype": "<f8", "shape": numbers.shape[1:]}
    numbers[scored] = unpack([entries[row].scores for row in scored], stored)
    limits = numbers[:, count:]
    return numbers[:, :count], layout.constraint_values(limits) if layout.equalities else limits


def named_scores(entry: Entry, layout: Layout) -> tuple[Any, Any]:
    """The value and the constraints, as a Result has them."""
    (values,), (limits,) = score_tables([entry], layout)
    if any(isinstance(label, str) for label in (*(layout.constraints or ()), *layout.equalities)):
        limits = dict(zip(layout.constraint_names, limits.tolist(), strict=True))
    return values if len(values) > 1 else values.item(), limits


def headings_of(layout: Layout) -> list[str]:
    labels = {
        "value": layout.objectives,
        "constraint": (*(layout.constraints or ()), *layout.equalities),
    }
    headings = [
        label if isinstance(label, str) else f"{kind}_{place}"
        for kind, own in labels.items()
        for place, label in enumerate(own)
    ]
    return ["value", *headings[1:]] if layout.objectives == (0,) else headings


def as_returned(entry: Entry, layout: Layout) -> Score | Failure:
    """The score in the form that an objective returns, so that another run matches it by name."""
    if entry.failure is not None:
        return Failure(entry.failure)
    values, limits = (table[0].tolist() for table in score_tables([entry], layout))
    count = len(layout.constraints or ())
    pairs = np.reshape(entry.numbers[len(values) + count :], (-1, 2))  # h - t and -h - t.
    tolerance = -pairs[np.abs(pairs[:, 0]).argmin()].mean() if len(pairs) else 0
    return Score(
        _labelled(layout.objectives, values),
        _labelled(layout.constraints or (), limits[:count]),
        _labelled(layout.equalities, limits[count:]),
        entry.outputs() or None,
        tolerance=max(float(tolerance), 0.0),
    )


def _labelled(labels: tuple[str | int, ...], numbers: list[float]) -> Any:
    named = any(isinstance(label, str) for label in labels)
    return dict(zip(labels, numbers, strict=True)) if named else numbers
