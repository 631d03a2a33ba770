"""One run's use of workers: handing out candidates, and knowing those still in flight."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Iterator
from time import perf_counter
from typing import Any, Protocol

import numpy as np

from panmix import Context, ObjectiveError
from panmix.arrays import Rows
from panmix_parallel._task import SEED_BYTES, TURN, Raised, Task

Outcomes = list[tuple[int, Any]]
"""Tickets, each with a score, a Failure, a Raised or WITHDRAWN."""

WITHDRAWN = object()

_LEAST_GRACE = 5.0  # Seconds that evaluations under way get after an error, in a young run.
_GOLDEN = 0x9E3779B97F4A7C15  # Odd, so that its multiples differ in 64 bits.


class Backend(Protocol):
    """Workers of some kind, which have a task."""

    def submit(self, jobs: dict[int, bytes]) -> None:
        """Take on jobs for the task, each under a ticket."""

    def collect(self, seconds: float) -> Outcomes:
        """Wait at most this long for outcomes. It may give none, sooner."""

    def withdraw(self) -> Iterable[int]:
        """Drop the jobs that have not begun. Give the tickets that will get no outcome."""

    def close(self) -> None:
        """Drop what is unfinished, and leave nothing running that can be stopped."""


class Session:
    """A backend at work for one run.

    Attributes:
        prescored: The number and the scores of the next batch, if workers have bred and scored it.
    """

    def __init__(self, task: Task, backend: Backend, ctx: Context) -> None:
        self.task, self.backend, self.shared = task, backend, ctx.shared
        self.in_flight: dict[int, bytes] = {}
        self.error: BaseException | None = None  # Kept here: an eager run abandons the iterator.
        self.prescored: tuple[int, Any] | None = None
        self._issued, self._began, self._give_up = 0, perf_counter(), math.inf
        self._salt = int(np.random.default_rng(ctx.seed).bit_generator.random_raw())

    @property
    def idle(self) -> bool:
        """Whether another run would find nothing left of this one."""
        return not (self.in_flight or self.error)

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        if self.prescored:
            (count, scores), self.prescored = self.prescored, None
            if ctx.serials is None or len(ctx.serials) != count:
                raise ValueError("a plugin cannot answer candidates that the workers have bred")
            yield slice(None), scores
            return
        rows = self._assign(self.task.pack(x), ctx)
        deadline = ctx.deadline if ctx.evaluations else math.inf  # A run needs one score.
        while not rows.keys().isdisjoint(self.in_flight) if self.error else rows:
            if (left := min(deadline, self._give_up) - perf_counter()) <= 0:
                if not self.error:
                    yield slice(0, 0), np.empty((0, ctx.objectives))
                break
            done, scores = self._collect(rows, min(left, 60.0))
            if done:
                deadline = ctx.deadline
                try:
                    yield done if done[1:] else slice(done[0], done[0] + 1), scores
                except ObjectiveError as unreadable:
                    self._wind_down(unreadable)
        if self.error:
            raise self.error

    def send_turn(self, turn: bytes, seed: int) -> int:
        """Give a worker a turn at breeding, and return its ticket. No batch may be in flight."""
        self._issued += 1
        self.in_flight[self._issued] = TURN
        self.backend.submit({self._issued: seed.to_bytes(SEED_BYTES) + TURN + turn})
        return self._issued

    def collect_turns(self, seconds: float) -> Outcomes:
        """Wait at most this long for turns to end."""
        outcomes = self.backend.collect(seconds)
        return [pair for pair in outcomes if self.in_flight.pop(pair[0], None)]

    def _assign(self, candidates: list[bytes], ctx: Context) -> dict[int, int]:
        """Give the row for each ticket. Candidates that are in flight keep theirs."""
        known: dict[bytes, list[int]] = {}
        for ticket, packed in self.in_flight.items():
            known.setdefault(packed, []).append(ticket)
        rows, jobs, seeds = {}, {}, self._seeds(len(candidates), ctx)
        for row, packed in enumerate(candidates):
            if tickets := known.get(packed):
                rows[tickets.pop(0)] = row
            elif not self.error:
                self._issued += 1
                rows[self._issued], self.in_flight[self._issued] = row, packed
                jobs[self._issued] = seeds[row].to_bytes(SEED_BYTES) + packed
        self.backend.submit(jobs)
        return rows

    def _seeds(self, n: int, ctx: Context) -> list[int]:
        """By serial number, so that a resumed run draws the noise of an unbroken one."""
        if ctx.serials is None:
            return list(map(int, ctx.rng.bit_generator.random_raw(n)))
        return [(self._salt + _GOLDEN * serial) % 2**64 for serial in ctx.serials.tolist()]

    def _collect(self, rows: dict[int, int], seconds: float) -> tuple[list[int], list[Any]]:
        try:
            outcomes = self.backend.collect(seconds)
        except KeyboardInterrupt:
            if self.error:  # It ends the wait, and must not hide the error.
                raise self.error from self.error.__cause__
            raise
        done, scores, errors = [], [], []
        for ticket, outcome in outcomes:
            if (packed := self.in_flight.pop(ticket, None)) is None:
                continue
            row = rows.pop(ticket, None)
            if isinstance(outcome, Raised):
                errors.append(self.task.blame(packed, outcome))
            elif row is not None and outcome is not WITHDRAWN:
                done.append(row)
                scores.append(outcome)
        if errors:
            self._wind_down(errors[0])
        return done, scores

    def _wind_down(self, error: BaseException) -> None:
        """Begin nothing more. What is under way may take as long again as the run has so far."""
        if self.error:
            return
        self.error, self._give_up = error, perf_counter()
        for ticket in self.backend.withdraw():
            del self.in_flight[ticket]
        if self.in_flight and not isinstance(error, KeyboardInterrupt):
            self._give_up += (grace := max(self._give_up - self._began, _LEAST_GRACE))
            logging.getLogger("panmix").warning(
                "stopping for an error of the objective, after up to %.0f s for the %d "
                "evaluations under way; Ctrl-C stops now",
                *(grace, len(self.in_flight)),
            )
