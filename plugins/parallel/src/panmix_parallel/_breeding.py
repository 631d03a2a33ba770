"""The run's side of breeding in workers: handing out turns, and counting what they evaluated."""

from __future__ import annotations

import logging
import math
import pickle
from collections.abc import Callable
from time import perf_counter
from typing import Protocol

from attrs import frozen

from panmix import Algorithm, Asking, Context, Failure, Population, Steps, together
from panmix_parallel._session import Session
from panmix_parallel._task import Raised
from panmix_parallel._turns import Breeder, Outlook, Report, Turn

Ended = list[tuple[Turn, Population]]
"""Turns, each with its last population."""

_TURN_SECONDS = 0.25  # Long against the cost of sending a turn, and little to do again.
_TURN_SHARE = 0.02  # Of the budget at most, so that a short run has migrations too.
_GROWTH = 4  # A turn is at most so many times as long as the one before.
_USUAL_GENERATIONS = 10  # For a turn in the run's own process, where no clock may decide.
_RECOUNT_SECONDS = 0.25  # Between two counts of the workers, which take a cluster some time.


class BredByTurns(Algorithm, Protocol):
    """An algorithm that breeds through `Turns`."""

    @property
    def breeders(self) -> tuple[Algorithm, ...]:
        """The algorithm for each place, or one for all."""


@frozen
class InWorkers:
    """Lets an algorithm's turns go to the workers.

    Only a run's outermost algorithm is given this, since a batch that workers have scored must
    reach the evaluator as it is.
    """

    algorithm: BredByTurns
    count_workers: Callable[[], int]

    def start(self, ctx: Context) -> Steps:
        return self.algorithm.start(self._prepared(ctx))

    def step(self, population: Population, ctx: Context) -> Steps:
        return self.algorithm.step(population, self._prepared(ctx))

    def _prepared(self, ctx: Context) -> Context:
        if Turns not in ctx.scratch:
            ctx.shared.setdefault(Breeder, Breeder(ctx.genome, self.algorithm.breeders))
            ctx.scratch[Turns] = Turns(self.algorithm.breeders, self.count_workers)
        return ctx


class Turns:
    """The turns that are under way. Without workers, they are bred in the run's own process.

    Each turn that goes out reserves the evaluations that it may spend, which keeps the budget.

    Args:
        algorithms: The one for each place, or one for all.
        count_workers: Says how many there are now. None if they are not to breed.
    """

    def __init__(
        self, algorithms: tuple[Algorithm, ...], count_workers: Callable[[], int] | None = None
    ) -> None:
        self._algorithms, self._count_workers = algorithms, count_workers
        self._out: dict[int, tuple[Turn, bytes]] = {}  # By ticket.
        self._here: list[Turn] = []
        self._lost: set[int] = set()  # The seeds of turns whose worker died.
        self._lengths: dict[int, int] = {}
        self._workers, self._counted = 1, -math.inf

    @classmethod
    def of(cls, algorithm: BredByTurns, ctx: Context) -> Turns:
        turns: Turns = ctx.scratch.get(Turns) or cls(algorithm.breeders)
        return turns

    def free(self, places: int) -> list[int]:
        """Which of so many places have no turn under way."""
        busy = {turn.place for turn in (*self._here, *(turn for turn, _ in self._out.values()))}
        return [place for place in range(places) if place not in busy]

    def workers(self) -> int:
        """How many turns can run at once."""
        if self._count_workers and perf_counter() - self._counted > _RECOUNT_SECONDS:
            self._workers, self._counted = self._count_workers(), perf_counter()
        return self._workers

    def spare(self, ctx: Context) -> float:
        """The evaluations that are neither spent nor reserved."""
        reserved = sum(turn.most or 0 for turn, _ in self._out.values())
        return ctx.budget - ctx.evaluations - reserved if ctx.budget else math.inf

    def length(self, place: int, ctx: Context) -> int:
        """How many generations suit the next turn of this place."""
        return self._lengths.get(place, 1) if self._session(ctx) else _USUAL_GENERATIONS

    def send(
        self, place: int, population: Population, generations: range, most: float, ctx: Context
    ) -> None:
        """Begin a turn that may spend `most` evaluations, rounded up."""
        seed, limit = int(ctx.rng.integers(2**63)), math.ceil(most) if most < math.inf else None
        turn = Turn(place, population, ctx.child(place).dump(), seed, generations, limit)
        if session := self._session(ctx):
            packed = pickle.dumps((turn, Outlook.of(ctx)), protocol=5)
            self._out[session.send_turn(packed, seed)] = turn, packed
        else:
            self._here.append(turn)

    def receive(self, ctx: Context) -> Asking[Ended]:
        """Wait until a turn has ended or the run's time is up, and have its evaluations counted."""
        if not self._out:
            turns, self._here = self._here, []
            steps = [turn.steps(self._algorithms, ctx.child(turn.place)) for turn in turns]
            return list(zip(turns, (yield from together(steps)), strict=True))
        session, ended, errors = ctx.shared[Session], [], list[Raised]()
        reports: list[tuple[Turn, Report]] = []
        while self._out and (errors or not reports) and (left := ctx.deadline - perf_counter()) > 0:
            reports = self._collect(session, min(left, 60.0))
            for turn, report in reports:
                errors = errors or report.errors
                if report.genes is not None and report.genes.size:
                    session.prescored = len(report.genes), report.scores
                    yield report.genes
                elif report.genes is not None:
                    ctx.credit(len(report.genes), report.scores, report.best)
                if report.population is not None:
                    self._take_over(turn, report, ctx)
                    ended.append((turn, report.population))
        if errors:
            raise errors[0].error() from errors[1].error() if errors[1:] else None
        return ended

    def _session(self, ctx: Context) -> Session | None:
        """Workers breed once they have served a batch, and a score has shown the constraints."""
        ready = self._count_workers and ctx.layout.constraints is not None
        session: Session | None = ctx.shared.get(Session) if ready else None
        return session

    def _collect(self, session: Session, seconds: float) -> list[tuple[Turn, Report]]:
        reports = []
        for ticket, outcome in session.collect_turns(seconds):
            turn, packed = self._out.pop(ticket)
            if isinstance(outcome, Raised):
                reports.append((turn, Report(errors=[outcome])))
            elif not isinstance(outcome, Failure):
                reports.append((turn, outcome))
            elif turn.seed not in self._lost:
                self._lost.add(turn.seed)
                self._out[session.send_turn(packed, turn.seed)] = turn, packed
            else:
                self._stop_breeding_in_workers(turn, outcome)
        return reports

    def _stop_breeding_in_workers(self, turn: Turn, failure: Failure) -> None:
        """A candidate seems to kill workers. Only one that is sent alone can be blamed for it."""
        if self._count_workers:
            logging.getLogger("panmix").warning(
                "the same candidates lost a worker twice (%s): from now on workers only evaluate",
                failure.reason,
            )
        self._count_workers = None
        self._here.append(turn)

    def _take_over(self, turn: Turn, report: Report, ctx: Context) -> None:
        (slot := ctx.child(turn.place)).forget()
        slot.load(report.saved)
        factor = min(_GROWTH, _TURN_SECONDS / report.seconds)
        if ctx.budget and report.genes is not None:
            factor = min(factor, _TURN_SHARE * ctx.budget / len(report.genes))
        self._lengths[turn.place] = max(round(factor * len(turn.generations)), 1)
