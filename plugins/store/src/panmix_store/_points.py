"""Comparing the stored scores of some points with those that they get now."""

from __future__ import annotations

from time import perf_counter
from typing import Any

import numpy as np

from panmix import Layout, Run, individuals, score_aside
from panmix.arrays import Floats, Indices, Mask
from panmix.text import printable
from panmix_store._answers import table
from panmix_store._entries import Entry, unpack

_FEWEST_RETRIES, _RETRY_SECONDS = 4, 2.0  # Of a point that still seems changed after a few.
_FAR, _VERY_FAR = 4, 1e6  # In ranges of the noise: for all points together, and for one alone.


class Points:
    """Stored scores, and the range of those that the same points get now.

    Each array has a row for each point, and a column for each objective and constraint.
    """

    def __init__(self, run: Run, entries: list[Entry], facts: dict[str, Any]) -> None:
        self._run, self._entries, self._layout = run, entries, Layout(**facts["scores"])
        self._genes = unpack([entry.genes for entry in entries], facts["layouts"]["genes"])
        self.failed = np.array([entry.failure is not None for entry in entries])
        self.scored = np.zeros(len(entries), bool)
        width = len(self._layout.signs) + self._layout.width
        self._old = np.full((len(entries), width), np.nan)
        scores = [entry.scores for entry in entries if entry.failure is None]
        self._old[~self.failed] = _bounded(unpack(scores, {"dtype": "<f8", "shape": [width]}))
        self._low, self._high = np.full((2, *self._old.shape), np.nan)
        self._stored_noise = np.zeros(width)
        self._apart = _Rounding(self._old[~self.failed], len(self._layout.signs)).distance
        self._latest: dict[int, str] = {}

    def evaluate(self, rows: Indices) -> None:
        trials = score_aside(self._run, self._genes[rows])
        numbers = table(trials, slice(None))
        scored = np.isfinite(trials.population(1.0).violation)
        for place, row in enumerate(rows.tolist()):
            if not scored[place]:
                self._latest.setdefault(row, _failure(trials.reasons.get(place)))
                continue
            self.scored[row], self._latest[row] = True, self._words(numbers[place].tolist())
            if not self.failed[row]:
                self._low[row] = np.fmin(self._low[row], _bounded(numbers[place]))
                self._high[row] = np.fmax(self._high[row], _bounded(numbers[place]))

    def retry(self, suspects: Mask, most: int) -> None:
        """Evaluate a suspect point until it is explained: noise may be rare, and state slow.

        A cheap objective gets up to `most` calls.
        """
        count, spent, due = _FEWEST_RETRIES, 0, perf_counter() + _RETRY_SECONDS
        while (suspects := suspects & self.unexplained()).any():
            # Each point that has yet to be scored needs its own turn.
            unscored = int((suspects & ~self.scored).sum())
            self.evaluate(np.full(count, row := int(suspects.argmax())))
            spent += count
            helped = unscored > (suspects & ~self.scored).sum() and not self.unexplained()[row]
            if not helped and (spent >= most or perf_counter() >= due):
                return
            count = _FEWEST_RETRIES if helped else min(spent, most - spent)

    def note_noise(self, groups: list[list[tuple[float, ...]]]) -> None:
        """Take in the different scores that the stored run itself got for the same points."""
        for group in groups:
            if {len(numbers) for numbers in group} == {len(self._stored_noise)}:
                scores = _bounded(np.array(group))
                spread = self._apart(scores.min(axis=0), scores.max(axis=0))
                self._stored_noise = np.fmax(self._stored_noise, spread)

    def differs(self) -> Mask:
        """The points whose stored score lies outside those that they get now, or that get none."""
        return np.asarray((self._gaps() > 0).any(axis=1) | (~self.scored & ~self.failed))

    def unexplained(self) -> Mask:
        """The points that always fail now, or differ in a column that shows next to no noise."""
        beyond = self._gaps() / _VERY_FAR > self._noise()
        if self._run.context.noisy:  # The run knows better than a few calls can.
            beyond[:, : len(self._layout.signs)] &= self._noise()[: len(self._layout.signs)] > 0
        return np.asarray(beyond.any(axis=1) | (~self.scored & ~self.failed))

    def shifted(self, first: int, fewest: int) -> Mask:
        """The points from `first` on, if all lie far outside their noise in the same column.

        There must be `fewest`. They include the run's first and last evaluation, one of which is
        near if the objective only drifts.
        """
        own = np.fmax(self._apart(self._low, self._high), self._stored_noise)
        far = (self._gaps() / _FAR > np.where(own > 0, own, self._noise()))[first:]
        moved = len(far) >= fewest and far.all(axis=0).any()
        return np.asarray((np.arange(len(own)) >= first) & moved)

    def account(self, differing: Mask) -> str:
        """Which point gave what."""
        entry = self._entries[row := int(differing.argmax())]
        x = individuals(self._run.genome.decode(self._genes[[row]]))[0]
        then = _failure(entry.failure) if self.failed[row] else self._words(list(entry.numbers))
        return printable(
            f"evaluation {entry.id}, at {' '.join(repr(x).split()):.300}, gave {then:.300} and now "
            f"gives {self._latest[row]:.300} ({differing.sum()} of {len(differing)} points differ)"
        )

    def _words(self, numbers: list[float]) -> str:
        count = len(self._layout.signs)
        values, limits = numbers[0] if count == 1 else numbers[:count], numbers[count:]
        if limits and len(limits) == self._layout.width:
            limits = self._layout.constraint_values(np.array([limits]))[0].tolist()
        return f"{values} with the constraints {limits}" if limits else str(values)

    def _gaps(self) -> Floats:
        return self._apart(self._old, np.clip(self._old, self._low, self._high))

    def _noise(self) -> Floats:
        """For each column, the widest range of scores that any point has had."""
        ranges = np.vstack([self._apart(self._low, self._high), self._stored_noise])
        return np.asarray(ranges.max(axis=0))


class _Rounding:
    """How far scores may differ on another processor or library, going by some stored ones."""

    def __init__(self, scores: Floats, objectives: int) -> None:
        with np.errstate(over="ignore"):
            single = (scores == scores.astype(np.float32)).all(axis=0)
        self._precision = np.where(single & (scores % 2**-10 != 0).any(axis=0), 1e-5, 1e-9)
        # A sum that cancels keeps the error of its terms. A huge penalty is no measure of those.
        largest = np.where(np.arange(scores.shape[1]) < objectives, 1, 1e6)
        self._floor = 1e-4 * np.minimum(np.abs(scores).max(axis=0, initial=0), largest)

    def distance(self, a: Floats, b: Floats) -> Floats:
        """That between scores, or 0 if rounding explains it or one is missing."""
        gap, size = np.abs(a - b), np.fmax(np.abs(a), np.abs(b))
        counts = (a % 1 == 0) & (b % 1 == 0) & (size < 1e13)  # These are never rounded.
        return np.where(counts | (gap > self._precision * np.fmax(size, self._floor)), gap, 0.0)


def _bounded(numbers: Floats) -> Floats:
    """A constraint may be -inf. Differences of these are finite."""
    return np.clip(numbers, -8e307, 8e307)


def _failure(reason: str | None) -> str:
    return f"a failure ({reason or 'the score is not finite'})"
