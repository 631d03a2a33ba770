"""Checking that the objective still gives the stored scores, apart from rounding and noise."""

from __future__ import annotations

import logging
import sqlite3
from typing import Any

import numpy as np

from panmix import Run
from panmix_store._file import count_evaluations
from panmix_store._points import Points
from panmix_store._sample import choose, repeated_scores

_POINTS, _POINTS_AFTER_EDIT = 3, 15  # Beside the best.
_REPEATS = 3  # Of every point, once one of them differs.
_MOST_RETRIES = 10  # For each stored evaluation: enough to meet luck that the run has met once.

_log = logging.getLogger("panmix")


class Changed(Exception):
    """The objective is not the one that the store was written with. The text says why."""


def check_objective(
    run: Run, file: sqlite3.Connection, facts: dict[str, Any], edited: list[str], name: str
) -> None:
    """Evaluate stored points again, and raise `Changed` unless they score as they did.

    `edited` has the names whose source differs. Noise excuses a difference only if it is empty.
    """
    sample = choose(file, facts, run.best, _POINTS_AFTER_EDIT if edited else _POINTS)
    # A failure may come from a time limit or a crash, so it says nothing unless the code differs.
    entries = sample.best + sample.others + (sample.failures if edited else [])
    if not entries:
        return
    stored = count_evaluations(file)
    _log.warning(
        "resuming %s after %d evaluations: checking %d of them again, outside the budget",
        *(name, stored, len(entries)),
    )
    points = Points(run, entries, facts)
    points.evaluate(everyone := np.arange(len(entries)))
    if (mended := points.failed & points.scored).any():
        raise Changed(points.account(mended))
    if edited:  # Only a chance failure deserves another try.
        if not (points.differs() & points.scored).any():
            points.retry(points.differs(), stored)
        if (differs := points.differs()).any():
            raise Changed(points.account(differs))
        return
    if not points.differs().any():
        return
    # In another order, as a score may depend on the calls before it, or on the rest of its batch.
    points.evaluate(np.random.default_rng(0).permutation(everyone.repeat(_REPEATS)))
    points.note_noise(repeated_scores(file, facts["sessions"]))
    # Neither luck nor state explains a change at every point, the first and the last among them.
    suspects = points.unexplained()
    points.retry(suspects, 0 if suspects[1:].any() and suspects.all() else _MOST_RETRIES * stored)
    if (changed := points.unexplained() | points.shifted(len(sample.best), _POINTS)).any():
        raise Changed(points.account(changed))
