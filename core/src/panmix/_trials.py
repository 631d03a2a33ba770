"""One batch of candidates, from being proposed to being scored."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from panmix._population import Population, consecutive
from panmix._reading import Answers
from panmix._scores import Failure, Score
from panmix.arrays import Floats, Genes, Indices, Mask, Rows


class Trials:
    """A batch of candidates that an algorithm wants evaluated, and the answers so far.

    Args:
        genes: The candidates.
        first: The serial number, within the run, of row 0.
        objectives: How many values each gets.

    Attributes:
        done: Which rows have their answer.
        held: Which are not to be handed out: they were, or a plugin will answer them.
        free: Which were answered without an evaluation.
        missing: How many rows are not done.
        eager: Whether the algorithm goes on as soon as any row is done.
        ready: Whether enough rows are done for the algorithm to go on.
        values: (n, objectives) in the user's own sign. Not finite for a failure.
        constraints: (n, k) in the columns of the run's `Layout`, or None.
        reasons: Why rows failed, where that is known.
        extras: The other outputs of the rows that have any.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> run = panmix.Run(Bits(8), panmix.GA())
    >>> run.tell(run.ask(2)[0], [5, 7])
    >>> run.trials.values[run.trials.done].tolist()
    [[5.0], [7.0]]
    """

    def __init__(self, genes: Genes, first: int, objectives: int) -> None:
        self.genes, self.first, self.eager = genes, first, False
        self.missing = size = len(genes)
        self.ready = not size
        self.done = np.zeros(size, bool)
        self._held: Mask | None = None
        self.values: Floats = np.zeros((size, objectives))
        self.constraints: Floats | None = None
        self.reasons: dict[int, str] = {}
        self.extras: dict[int, dict[str, Any]] = {}

    @property
    def held(self) -> Mask:
        if self._held is None:  # Most batches never need it.
            self._held = np.zeros(len(self.genes), bool)
        return self._held

    @held.setter
    def held(self, mask: Mask) -> None:
        self._held = mask

    @cached_property
    def free(self) -> Mask:
        return np.zeros(len(self.genes), bool)

    def waiting(self) -> Indices:
        """The rows that are neither done nor held, in an array that must not be changed."""
        if self._held is None and self.missing == len(self.genes):
            return consecutive(0, self.missing)
        return np.flatnonzero(~(self.done | self.held))

    def score(self, row: int) -> Score | Failure:
        """The answer to a row, in a form that `Run.answer` takes again.

        Args:
            row: One that is done.
        """
        if row in self.reasons:
            return Failure(self.reasons[row])
        constraints = [] if self.constraints is None else self.constraints[row].tolist()
        return Score(self.values[row].tolist(), constraints, extras=self.extras.get(row))

    def population(self, sign: float | Floats) -> Population:
        """The rows that are done, with higher scores better.

        Args:
            sign: The run's.
        """
        genes, values, constraints, extras = self.genes, self.values, self.constraints, None
        if self.extras:
            extras = np.fromiter(map(self.extras.get, range(len(genes))), object)
        batch = Population(genes, values * sign, np.zeros(len(genes)), constraints, extras)
        if self.missing:
            batch = batch.take(self.done.nonzero()[0])
        if batch.constraints is not None:
            with np.errstate(over="ignore"):
                batch.violation = np.maximum(batch.constraints, 0).sum(axis=1)
        finite = np.isfinite(batch.scores)
        if constraints is not None or False in finite.tobytes():  # Quicker than `not all()`.
            failed = ~(finite.all(axis=1) & np.isfinite(batch.violation))
            batch.scores[failed], batch.violation[failed] = -np.inf, np.inf
            if batch.constraints is not None:
                batch.constraints = np.where(failed[:, None], np.inf, batch.constraints)
        return batch

    def _enter(self, rows: Rows, answers: Answers) -> None:
        self.values[rows], self.done[rows] = answers.values, True
        self.missing -= len(answers.values)
        self.ready = not self.missing or (self.eager and self.missing < len(self.genes))
        if answers.constraints is not None:
            if self.constraints is None:
                self.constraints = np.full((len(self.genes), answers.layout.width), np.nan)
            self.constraints[rows] = answers.constraints
        if answers.reasons or answers.extras:
            places = np.arange(len(self.genes))[rows].tolist()
            self.reasons |= {places[i]: reason for i, reason in answers.reasons.items()}
            self.extras |= {places[i]: extras for i, extras in answers.extras.items()}
