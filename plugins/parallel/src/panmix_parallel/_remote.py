"""What the evaluators share: handing out candidates, and knowing those still in flight."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import nullcontext
from threading import get_ident
from time import perf_counter
from typing import Any, Protocol, Self

import numpy as np
from attrs import Factory, define, field, fields_dict, frozen

from panmix import Batch, Context, Each, ObjectiveError, fields
from panmix.arrays import Rows
from panmix_parallel._task import SEED_BYTES, Raised, Task

Outcomes = list[tuple[int, Any]]
"""Tickets, each with a score, a Failure or a Raised."""

_EXCEPTIONS = fields_dict(Each)["tolerate"].validator


class Crew(Protocol):
    """Those who evaluate."""

    def submit(self, jobs: dict[int, bytes]) -> None:
        """Take on jobs for the task, each under a ticket."""

    def collect(self, seconds: float) -> Outcomes:
        """Wait at most this long for outcomes. It may give none, sooner."""

    def close(self) -> None:
        """Drop what is unfinished, and leave nothing running that can be stopped."""


@define
class _Shift:
    """A crew at work, and what it has been given."""

    task: Task
    crew: Crew
    thread: int = Factory(get_ident)
    issued: int = 0
    flying: dict[int, bytes] = Factory(dict)
    error: ObjectiveError | None = None  # Kept here, as an eager run abandons the iterator.

    def assign(self, candidates: list[bytes], rng: np.random.Generator) -> dict[int, int]:
        """Give the row for each ticket. Candidates that are in flight keep theirs."""
        known: dict[bytes, list[int]] = {}
        for ticket, packed in self.flying.items():
            known.setdefault(packed, []).append(ticket)
        rows, jobs = {}, {}
        seeds = rng.bit_generator.random_raw(len(candidates)).tolist()
        for row, packed in enumerate(candidates):
            if tickets := known.get(packed):
                rows[tickets.pop(0)] = row
            else:
                self.issued += 1
                rows[self.issued], self.flying[self.issued] = row, packed
                jobs[self.issued] = seeds[row].to_bytes(SEED_BYTES) + packed
        self.crew.submit(jobs)
        return rows

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        rows = {} if self.error else self.assign(self.task.pack(x), ctx.rng)
        deadline = ctx.deadline if ctx.evaluations else math.inf  # A run needs one score.
        while rows and not self.error:
            if (left := deadline - perf_counter()) <= 0:
                yield slice(0, 0), np.empty((0, ctx.objectives))
                return
            finished, scores = [], []
            for ticket, outcome in self.crew.collect(min(left, 60.0)):
                packed, row = self.flying.pop(ticket), rows.pop(ticket, None)
                if isinstance(outcome, Raised):
                    self.error = self.error or self.task.blame(packed, outcome)
                elif row is not None:
                    finished.append(row)
                    scores.append(outcome)
            if finished:
                deadline = ctx.deadline
                yield finished if finished[1:] else slice(finished[0], finished[0] + 1), scores
        if self.error:
            raise self.error


@frozen(eq=False)
class Remote:
    """An evaluator whose crew is hired for a run, or for a `with` block around several."""

    function: Any = field(
        validator=fields.rule(
            lambda f: callable(f) or isinstance(f, Batch | Each), "a function, a Batch or an Each"
        )
    )
    tolerate: tuple[type[Exception], ...] = field(
        default=(), kw_only=True, converter=fields.as_tuple, validator=_EXCEPTIONS
    )
    _shifts: list[_Shift] = field(factory=list, init=False, repr=False)

    def _hire(self, task: Task) -> Crew:
        raise NotImplementedError

    def __enter__(self) -> Self:
        if not self._shifts:
            task = Task.of(self.function, self.tolerate)
            self._shifts.append(_Shift(task, self._hire(task)))
        elif self._shifts[0].thread == get_ident():
            self._shifts.append(self._shifts[0])
        else:
            name = type(self).__name__
            raise ValueError(f"this {name} is in use by another thread: make one for each run")
        return self

    def __exit__(self, *error: object) -> None:
        shift = self._shifts.pop()
        if not self._shifts:
            shift.crew.close()
        elif shift.flying or shift.error:  # The next run must not wait for what this one left.
            shift.crew.close()
            self._shifts[:] = [_Shift(shift.task, self._hire(shift.task))] * len(self._shifts)

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        with nullcontext() if self._shifts else self:
            yield from self._shifts[0].evaluate(x, ctx)
