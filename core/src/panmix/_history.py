"""The best so far, and the few numbers that are kept of each generation."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable
from copy import copy
from functools import lru_cache, partial
from typing import Any

import numpy as np
from attrs import astuple, define, field, frozen

from panmix._population import Population, any_nonzero
from panmix.arrays import Floats, Indices


@frozen(eq=False)
class History:
    """History: a row for the first population, each generation, and an unfinished last.

    Values are in the user's sign, with a column for each objective if there are several.
    Failed evaluations are left out, and NaN stands where there is nothing to report yet.

    Args:
        evaluations: How many had been spent.
        best: The best feasible value so far.
        mean: The population's mean value.
        online: The mean of every value so far (De Jong, 1975).
        offline: The mean, over every evaluation so far, of the best feasible value up to it.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_recipes import sga
    >>> panmix.maximize(sum, Bits(9), sga(size=30), evaluations=70).history.evaluations.tolist()
    [30, 60, 70]
    """

    evaluations: Indices
    best: Floats
    mean: Floats
    online: Floats
    offline: Floats

    def __len__(self) -> int:
        return len(self.evaluations)


@define
class _Tally:
    """Running sums for one objective."""

    best: float = -math.inf
    total: float = 0.0
    count: int = 0
    total_of_bests: float = 0.0
    count_of_bests: int = 0
    latest: float = field(default=0.0, init=False)  # The last batch's total, which is not saved.

    def add(self, scores: Floats, eligible: Floats) -> int | None:
        """Count scores in, and give the row of a new best. The infeasible are eligible at -inf."""
        self.latest = _total(scores)
        self.total += self.latest
        self.count += len(eligible)
        leader, since = None, 0
        if eligible.item(eligible.argmax()) > self.best:
            for row in (eligible > self.best).nonzero()[0].tolist():
                if (score := eligible.item(row)) > self.best:
                    self._hold(row - since)
                    self.best, leader, since = score, row, row
        self._hold(len(eligible) - since)
        return leader

    def _hold(self, evaluations: int) -> None:
        """Count the best so far once for each of these."""
        if self.best > -math.inf:
            self.total_of_bests += self.best * evaluations
            self.count_of_bests += evaluations

    def row(self, total: float, count: int) -> tuple[float, ...]:
        return (
            self.best if self.count_of_bests else math.nan,
            total / count if count else math.nan,
            self.total / self.count if self.count else math.nan,
            self.total_of_bests / self.count_of_bests if self.count_of_bests else math.nan,
        )


class Record:
    """Sees every scored batch and every generation of a run."""

    def __init__(self, objectives: int) -> None:
        self.best: Population | None = None
        self.failures = 0
        self.stale = 0  # Generations begun since any objective's best improved.
        self.tallies = [_Tally() for _ in range(objectives)]
        self.rows = array("d")
        self._latest: Floats | None = None  # The scores that the tallies summed last.

    def add(self, batch: Population) -> None:
        scores = eligible = batch.scores
        if any_nonzero(batch.violation):
            scored = np.flatnonzero(batch.violation < np.inf)
            self.failures += len(batch) - len(scored)
            batch = batch.take(scored)
            scores = batch.scores
            eligible = np.where(batch.violation[:, None] > 0, -np.inf, scores)
            if len(batch) and (self.best is None or self.best.violation[0] > 0):
                leader = batch.best()
                if self.best is None or leader.standing() > self.best.standing():
                    self.best, self.stale = leader, 0
        if len(scores):
            self._latest = scores
            for column, tally in enumerate(self.tallies):
                if (row := tally.add(scores[:, column], eligible[:, column])) is not None:
                    self.stale = 0
                    if column == 0:
                        self.best = batch.take(np.array([row]))

    def copy(self) -> Record:
        """A record that can be added to without changing this one."""
        twin = copy(self)
        twin.tallies = [copy(tally) for tally in self.tallies]
        return twin

    def reaches(self, score: float) -> bool:
        return self.tallies[0].best >= score

    def recorded_evaluations(self) -> float:
        return self.rows[-1 - 4 * len(self.tallies)] if self.rows else -1

    def row(self, evaluations: int, population: Population) -> list[float]:
        scores = population.scores
        if self.failures:
            scores = scores[population.violation < np.inf]
        row: list[float] = [evaluations]
        for column, tally in enumerate(self.tallies):
            # A batch often becomes the population, and is not summed again.
            total = tally.latest if scores is self._latest else _total(scores[:, column])
            row += tally.row(total, len(scores))
        return row

    def history(self, signs: tuple[float, ...], last: list[float]) -> Callable[[], History]:
        """The history up to now, to be built when it is asked for: it grows with the run."""
        return partial(_history, self.rows, len(self.rows), last, signs)

    def dump(self) -> dict[str, Any]:
        """All but the rows, which grow."""
        tallies = [astuple(tally)[:-1] for tally in self.tallies]
        return {"best": self.best, "failures": self.failures, "stale": self.stale, "sums": tallies}

    def load(self, dumped: dict[str, Any], rows: Floats) -> None:
        self.best, self.failures, self.stale = dumped["best"], dumped["failures"], dumped["stale"]
        self.tallies = [_Tally(*sums) for sums in dumped["sums"]]
        self.rows = array("d", rows.tobytes())


def _history(rows: array[float], end: int, last: list[float], signs: tuple[float, ...]) -> History:
    table = np.concatenate([rows[:end], last]).reshape(-1, 1 + 4 * len(signs))
    table[:, 1:] *= np.repeat(signs, 4)
    columns = [table[:, 1 + k :: 4] if signs[1:] else table[:, 1 + k] for k in range(4)]
    return History(table[:, 0].astype(np.intp), *columns)


def _total(values: Floats) -> float:
    """The sum, as a dot product, which is quicker to call. Scaled down, it cannot overflow."""
    weights, scale = _weights(len(values))
    return float(values.dot(weights)) * scale


@lru_cache(maxsize=8)
def _weights(n: int) -> tuple[Floats, float]:
    scale = 2.0 ** n.bit_length()
    return np.full(n, 1 / scale), scale
