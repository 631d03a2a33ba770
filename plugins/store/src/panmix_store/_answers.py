"""Scores as rows of numbers: the objectives, then the constraints."""

from __future__ import annotations

from typing import Any, TypeGuard

import numpy as np

from panmix import Score, Trials
from panmix.arrays import Floats, Genes, Rows


def table(trials: Trials, rows: Rows) -> Floats:
    """The answers to some rows of a batch."""
    if trials.constraints is None:
        return trials.values[rows]
    return np.concatenate([trials.values[rows], trials.constraints[rows]], axis=1)


def as_score(answers: Floats, objectives: int) -> Score:
    """What a run takes as the answers."""
    return Score(answers[:, :objectives], answers[:, objectives:])


def is_numeric(x: Any) -> TypeGuard[Genes]:
    """Whether a decoded batch is all in its bytes."""
    return isinstance(x, np.ndarray) and x.dtype.kind in "biuf"
