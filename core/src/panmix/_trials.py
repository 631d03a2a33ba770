"""One batch of candidates, from being proposed to being scored."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from panmix._population import Population, add_up
from panmix._scores import is_numeric, read_scores
from panmix.arrays import Floats, Genes, Indices, Mask, Rows

EVERY_ROW = slice(None)


class Trials:
    """A batch that an algorithm wants evaluated, and the answers so far.

    Attributes:
        genes: The candidates.
        first: The serial number, within the run, of row 0.
        marked: Whether `done` or `held` is in use. A batch that is answered whole needs neither.
        missing: How many rows are not done.
        values: (n, objectives) in the user's own sign. Not finite for a failure.
        constraints: (n, k), or None.
        reasons: Why rows failed, where that is known.
    """

    def __init__(self, genes: Genes, first: int, objectives: int) -> None:
        self.genes, self.first = genes, first
        self.missing = size = len(genes)
        self.marked = False
        self.values: Floats = np.empty((size, objectives))
        self.constraints: Floats | None = None
        self.reasons: dict[int, str] = {}
        self._single = objectives == 1

    @cached_property
    def done(self) -> Mask:
        """Which rows have their answer."""
        self.marked = True
        return np.full(len(self.genes), not self.missing)

    @cached_property
    def held(self) -> Mask:
        """Rows that are not to be handed out: they were, or a plugin will answer them."""
        self.marked = True
        return np.zeros(len(self.genes), bool)

    @cached_property
    def free(self) -> Mask:
        """The rows whose answers cost no evaluation."""
        return np.zeros(len(self.genes), bool)

    def waiting(self) -> Indices:
        """The rows that are neither done nor held."""
        return np.flatnonzero(~(self.done | self.held))

    def enter(self, rows: Rows, answers: Any, width: int | None) -> int | None:
        """Enter answers, all or none. `width`, the run's number of constraints, is given back."""
        count = self.missing
        if self.marked or not count or rows is not EVERY_ROW:
            count = len(done := self.done[rows])
            if np.count_nonzero(done):
                raise ValueError("a candidate was answered twice")
        elif width == 0 and self._single and is_numeric(answers) and answers.shape == (count,):
            self.values[:, 0], self.missing = answers, 0  # The usual answer needs no reading.
            return width
        values, constraints, reasons = read_scores(answers, count, self.values.shape[1])
        given = 0 if constraints is None else constraints.shape[1]
        if given != width and np.isfinite(values).all(axis=1).any():
            if width is not None:
                raise ValueError(
                    f"the objective gave {width} constraints before and now {given}: "
                    "return a Score with the same constraints each time, or a Failure"
                )
            width = given
        self.values[rows] = values
        if constraints is not None and given == width:
            if self.constraints is None:
                self.constraints = np.full((len(self.genes), given), np.nan)
            self.constraints[rows] = constraints
        if reasons:
            places = np.arange(len(self.genes))[rows].tolist()
            self.reasons.update({places[i]: reason for i, reason in reasons.items()})
        self.missing -= count
        if self.marked:
            self.done[rows] = True
        return width

    def population(self, sign: float) -> Population:
        """The rows that are done, with higher scores better."""
        return self.summed(sign)[0]

    def summed(self, sign: float) -> tuple[Population, float | None]:
        """The `population`, and its total if it has one objective, no constraint and no failure."""
        genes, values, constraints = self.genes, self.values, self.constraints
        if self.missing:
            genes, values = genes[self.done], values[self.done]
            constraints = None if constraints is None else constraints[self.done]
        scores = values if sign > 0 else -values
        if constraints is None:
            violation = np.zeros(len(genes))
            if math.isfinite(total := add_up(scores.ravel())):  # Then so is every score.
                return Population(genes, scores, violation), total if self._single else None
        else:
            with np.errstate(over="ignore"):
                violation = np.maximum(constraints, 0).sum(axis=1)
        failed = ~(np.isfinite(scores).all(axis=1) & np.isfinite(violation))
        violation[failed] = np.inf
        if constraints is not None:
            constraints = np.where(failed[:, None], np.inf, constraints)
        scores = np.where(failed[:, None], -np.inf, scores)
        return Population(genes, scores, violation, constraints), None
