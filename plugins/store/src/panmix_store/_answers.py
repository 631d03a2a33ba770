"""Scores as rows of numbers: the objectives, then the constraints."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np

from panmix import Score, Trials
from panmix.arrays import Floats, Genes, Rows


def table(trials: Trials, rows: Rows) -> Floats:
    """The answers to some rows of a batch."""
    if trials.constraints is None:
        return trials.values[rows]
    return np.concatenate([trials.values[rows], trials.constraints[rows]], axis=1)


def as_scores(
    answers: Floats, objectives: int, extras: Iterable[dict[str, Any] | None]
) -> Score | list[Score]:
    """What a run takes as the answers: one Score for all, unless they have extras of their own."""
    if not any(outputs := list(extras)):
        return Score(answers[:, :objectives], answers[:, objectives:])
    rows = zip(answers.tolist(), outputs, strict=True)
    return [Score(row[:objectives], row[objectives:], extras=own) for row, own in rows]


def is_numeric(x: Any) -> TypeGuard[Genes]:
    """Whether a decoded batch is all in its bytes."""
    return isinstance(x, np.ndarray) and x.dtype.kind in "biuf"
