"""Choosing the stored evaluations that are repeated when a run resumes."""

from __future__ import annotations

import sqlite3
from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from panmix import Layout, Population
from panmix.arrays import Floats
from panmix_store._entries import Entry, read_entries, unpack
from panmix_store._file import count_evaluations

_POOL = 256  # Evaluations, spread over the run, among which unlike ones are sought.
_MOST_FAILURES = 2
_MOST_OBJECTIVES = 5


class Sample(NamedTuple):
    """Evaluations at distinct points.

    Attributes:
        best: Those chosen for their scores, which noise has flattered.
        others: The first, the last, and those least like the rest.
        failures: Some that gave no score.
    """

    best: list[Entry]
    others: list[Entry]
    failures: list[Entry]


def best_entry(file: sqlite3.Connection, layout: Layout, ties: str = "serial") -> Entry | None:
    """The least violating evaluation, and of those the best on the first objective."""
    ranking = f"violation, value {'DESC' if layout.signs[0] > 0 else 'ASC'}, {ties}"
    return next(read_entries(file, f"failure IS NULL ORDER BY {ranking} LIMIT 1"), None)


def choose(
    file: sqlite3.Connection, facts: dict[str, Any], held: Population | None, others: int
) -> Sample:
    """All that may be the result's best, with `others` more. `held` is the snapshot's best."""
    layout = Layout(**facts["scores"])
    failures = list(read_entries(file, "failure NOT NULL ORDER BY id DESC LIMIT ?", _MOST_FAILURES))
    if (leader := best_entry(file, layout)) is None:
        return Sample([], [], failures)
    best = [leader, best_entry(file, layout, ties="id") or leader]
    if held is not None and held.violation[0] <= (leader.violation or 0) * (1 + 1e-9):
        genes = np.ascontiguousarray(held.genes, facts["layouts"]["genes"]["dtype"]).tobytes()
        best += read_entries(file, "genes = ? AND value = ? LIMIT 1", genes, leader.value)
    best = _distinct(best + _best_of_other_objectives(file, layout, leader))
    stride = count_evaluations(file) // _POOL + 1
    ends = [
        entry
        for order in ("ASC", "DESC")
        for entry in read_entries(file, f"failure IS NULL ORDER BY id {order} LIMIT 1")
    ]
    taken = len(_distinct(best + ends))
    pool = _distinct([*best, *ends, *read_entries(file, "failure IS NULL AND id % ? = 0", stride)])
    points = unpack([entry.genes for entry in pool], facts["layouts"]["genes"])
    rows = _farthest(points.reshape(len(pool), -1).astype(float), taken, len(best) + others)
    return Sample(best, [pool[row] for row in rows[len(best) :]], failures)


def _distinct(entries: list[Entry]) -> list[Entry]:
    first: dict[bytes, Entry] = {}
    for entry in entries:
        first.setdefault(entry.genes, entry)
    return list(first.values())


def _best_of_other_objectives(
    file: sqlite3.Connection, layout: Layout, leader: Entry
) -> list[Entry]:
    if not (signs := layout.signs[1:_MOST_OBJECTIVES]):
        return []
    found = [leader] * len(signs)
    tops = [sign * value for sign, value in zip(signs, leader.numbers[1:], strict=False)]
    for entry in read_entries(file, "violation = ?", leader.violation):
        for place, (sign, value) in enumerate(zip(signs, entry.numbers[1:], strict=False)):
            if sign * value > tops[place]:
                found[place], tops[place] = entry, sign * value
    return found


def _farthest(points: Floats, taken: int, count: int) -> list[int]:
    """Farthest-point sampling: after the first rows, each time the one least like those so far."""
    points = np.nan_to_num(points, posinf=0, neginf=0) / 2  # Differences of halves stay finite.
    spans = np.ptp(points, axis=0)
    points /= np.where(spans > 0, spans, 1)
    rows, gaps = list[int](), np.full(len(points), np.inf)
    while len(rows) < min(count, len(points)):
        rows.append(row := len(rows) if len(rows) < taken else int(gaps.argmax()))
        gaps = np.minimum(gaps, np.abs(points - points[row]).sum(axis=1))
        gaps[row] = -1
    return rows


def repeated_scores(
    file: sqlite3.Connection, sessions: list[dict[str, Any]]
) -> list[list[tuple[float, ...]]]:
    """For some points that one session scored several times, the different results."""
    starts = [session.get("evaluations", 0) for session in sessions]
    varied = "SELECT genes FROM evaluations WHERE failure IS NULL GROUP BY genes"
    varied += f" HAVING min(scores) != max(scores) LIMIT {_POOL}"
    groups: dict[tuple[bytes, int], set[tuple[float, ...]]] = {}
    for entry in read_entries(file, f"failure IS NULL AND genes IN ({varied})"):
        groups.setdefault((entry.genes, bisect_left(starts, entry.id)), set()).add(entry.numbers)
    return [list(group) for group in groups.values()]
