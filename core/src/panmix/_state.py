"""All that a run has done so far, which is what a snapshot saves."""

from __future__ import annotations

import math
from time import perf_counter
from typing import Any

import numpy as np
from attrs import asdict, astuple

from panmix._context import Context
from panmix._history import Record
from panmix._layout import Layout
from panmix._limits import Limits
from panmix._population import Population
from panmix._reading import read_scores
from panmix._result import Result
from panmix._scores import ObjectiveError, Score
from panmix._solutions import Solutions
from panmix._trials import Trials
from panmix.arrays import Genes, Rows
from panmix.defaults import Plan

_COUNTERS = ("evaluations", "steps", "proposed", "idle", "seed")
_MOST_IDLE = 2000  # Batches and generations in a row that may pass without an evaluation.


class State:
    """The counters, the population, the record and the contexts of one run.

    Attributes:
        steps: How many populations have been made.
        proposed: The serial number of the next candidate.
        idle: Batches and generations since the last evaluation.
        known: Scored individuals from which the algorithm is to start, in place of a next step.
        late: The genes, by serial number, of candidates that may be told though nobody waits.
        latest: The last batch of an unfinished generation.
    """

    def __init__(self, context: Context, limits: Limits, plan: Plan) -> None:
        self.context, self.limits, self.plan, self.seed = context, limits, plan, context.seed
        self.evaluations = self.steps = self.proposed = self.idle = 0
        self.record = Record(context.objectives)
        self.population: Population | None = None
        self.known: Population | None = None
        self.latest: Population | None = None
        self.late: dict[int, Genes] = {}
        self._excuse = "every value was NaN or infinite"
        context._credit = self.credit_without_genes
        self.set_clock(0.0)

    @property
    def seconds(self) -> float:
        return perf_counter() - self._began

    def set_clock(self, elapsed: float) -> None:
        self._began = perf_counter() - elapsed
        self.context.deadline = self._began + (self.limits.seconds or math.inf)

    def limit_met(self, between_steps: bool) -> str | None:
        """The name of a limit that has been met."""
        limits, record, ctx = self.limits, self.record, self.context
        if limits.target is not None and self._reaches(limits.target * ctx.layout.signs[0]):
            return "target"
        if limits.evaluations and self.evaluations >= limits.evaluations:
            return "evaluations"
        if between_steps and limits.generations is not None and self.steps > limits.generations:
            return "generations"
        if between_steps and limits.patience and record.stale >= limits.patience:
            return "patience"
        if limits.seconds and self.evaluations and perf_counter() >= ctx.deadline:
            return "seconds"
        if self.idle > _MOST_IDLE and limits.generations is None:
            return "exhausted"
        return ctx._notes.get("end") if between_steps else None

    def _reaches(self, target: float) -> bool:
        """Where a mean is going to be reported, a lucky score does not count."""
        notes = self.context._notes
        if (estimate := notes.get("means")) is not None:
            return bool(not estimate[0].violation[0] and estimate[0].scores[0, 0] >= target)
        return not notes.get("noisy") and self.record.reaches(target)

    def begin_step(self) -> None:
        ctx, limits = self.context, self.limits
        ctx.generation, ctx.budget = self.steps, limits.evaluations
        ctx.progress = limits.progress(
            self.evaluations, self.steps - 1, perf_counter() - self._began, self.plan.evaluations
        )
        if self.known is not None:
            ctx.starts[:0] = self.known.genes
            if ctx.noise is None:
                ctx._notes["given"] = self.known.genes
        elif self.steps:
            self.record.stale += 1

    def end_step(self, population: Population) -> None:
        """A new start in the middle of a run is no generation."""
        if self.known is None or self.population is None:
            self.steps += 1
            self.record.rows.fromlist(self.record.row(self.evaluations, population))
        self.population, self.known, self.latest = population, None, None
        self.idle += 1

    def propose(self, genes: Genes) -> Trials:
        trials = Trials(genes, self.proposed, self.context.objectives)
        self.proposed += len(genes)
        self.idle += 1
        return trials

    def enter(self, trials: Trials, rows: Rows, scores: Any, free: bool = False) -> None:
        """Enter the scores of some rows: all of them, or none if one cannot be read."""
        if True in (done := trials.done[rows].tobytes()):
            raise ValueError("a candidate was answered twice")
        answers = read_scores(scores, len(done), self.context.layout)
        self.context.layout = answers.layout
        trials._enter(rows, answers)
        if free:
            trials.free[rows] = True
        elif len(done):
            self.evaluations, self.idle = self.evaluations + len(done), 0

    def settle(self, trials: Trials) -> Population:
        """Account for a batch in the order of its rows, whatever order they were answered in."""
        self.latest = batch = trials.population(self.context.sign)
        failures = self.record.failures
        self.record.add(batch)
        if self.record.failures > failures:  # One that a cache recalled has been counted before.
            self.record.failures -= int(np.isinf(batch.violation[trials.free[trials.done]]).sum())
        if trials.reasons:
            self._excuse = f"the last with {trials.reasons[max(trials.reasons)]!r:.500}"
        self.context.evaluations = self.evaluations
        return batch

    def credit(self, genes: Genes, scores: Any, first: int = 0) -> Trials:
        """Count evaluations that the algorithm does not wait for. The front keeps the good ones."""
        ctx, latest = self.context, self.latest
        trials = Trials(genes, first, ctx.objectives)
        self.enter(trials, slice(None), scores)
        batch, self.latest = self.settle(trials), latest
        ctx.archive = (batch if ctx.archive is None else ctx.archive + batch).front()
        return trials

    def credit_without_genes(self, count: int, scores: Any, best: Population | None) -> None:
        """Count evaluations of which only the best has its genes. See `Context.credit`."""
        trials = Trials(np.empty((count, 0)), 0, self.context.objectives)
        self.enter(trials, slice(None), scores)
        before, latest = self.record.best, self.latest
        self.settle(trials)
        self.latest = latest
        if self.record.best is not before:
            self.record.best = best

    def start_over(self, *scored: Population | None) -> None:
        """Let the algorithm start afresh from the best that the run still holds, and from these."""
        held = self.record.best, self.known, self.population, self.latest, *scored
        groups = [group for group in (*held, *self.context.archives()) if group]
        self.context.child("algorithm").forget()
        if groups:
            pool = Population.join(*groups)
            self.known = _distinct(pool.take(np.flatnonzero(pool.violation < np.inf)))

    def know(self, known: Population, layout: Layout) -> None:
        """Let the algorithm start from individuals that the user has scored."""
        if len(known):
            self.context.layout, self.known = layout, _distinct(known)
            sound = known.take(np.flatnonzero(known.violation < np.inf))
            self.record.add(sound)
            self.context.archive = sound.front()

    def recall(self, trials: Trials) -> dict[int, Score]:
        """The scores, by row, of the known individuals in a batch. Each is recalled once."""
        if not (known := self.known):
            return {}
        places = {genes.tobytes(): place for place, genes in enumerate(known.genes)}
        found = {}
        for row in trials.waiting().tolist():
            if (place := places.pop(trials.genes[row].tobytes(), None)) is not None:
                found[row] = Score(
                    known.scores[place] * self.context.sign,
                    () if known.constraints is None else known.constraints[place],
                    extras=None if known.extras is None else known.extras[place],
                )
        self.known = known.take(np.fromiter(places.values(), np.intp))
        return found

    def result(self, trials: Trials | None, **facts: Any) -> Result[Any]:
        """What has been found, with what is done of the batch under way."""
        record, ctx, latest = self.record, self.context, self.latest
        if trials is not None:
            record = record.copy()
            record.add(latest := trials.population(ctx.sign))
        if record.best is None:
            if record.failures:
                raise ObjectiveError(f"all {record.failures} evaluations failed: {self._excuse}")
            raise ValueError("there is no result yet: nothing has been evaluated")
        population = self.population or latest or record.best
        unfinished = self.evaluations > record.recorded_evaluations()
        last = record.row(self.evaluations, population) * unfinished
        leader, error = record.best, None
        pool = population, leader, latest, self.known, *ctx.archives()
        if (estimate := ctx._notes.get("means")) is not None:
            row = estimate[0].order()[0]
            leader, pool, error = estimate[0].take([row]), estimate[:1], estimate[1][row]
        (best,) = Solutions.of(leader, ctx.genome, ctx.sign, ctx.layout)
        return Result(
            **asdict(best, recurse=False),
            **facts,
            standard_error=error if error is None or len(error) > 1 else error.item(),
            evaluations=self.evaluations,
            failures=record.failures,
            generations=max(self.steps - 1, 0),
            seed=self.seed,
            genome=ctx.genome,
            layout=ctx.layout,
            population=population,
            pool=tuple(group for group in pool if group),
            history=record.history(ctx.layout.signs, last),
        )

    def dump(self) -> dict[str, Any]:
        """All that changes from one generation to the next, but the history, which only grows."""
        return {
            "counters": {name: getattr(self, name) for name in _COUNTERS},
            "rng": self.context.rng.bit_generator.state,
            "context": self.context.dump(),
            "starts": self.context.starts,
            "population": self.population,
            "known": self.known,
            "late": self.late,
            "record": self.record.dump(),
        }

    def dump_rest(self) -> dict[str, Any]:
        """What a snapshot holds beside the `dump` of the last generation's end."""
        return {
            "plan": astuple(self.plan),
            "layout": astuple(self.context.layout),
            "seconds": self.seconds,
            "history": np.array(self.record.rows),
        }

    def load(self, saved: dict[str, Any], layout: Layout) -> None:
        ctx = self.context
        if layout.constraints is not None:
            ctx.layout = ctx.layout.fitted(layout.objectives, layout.constraints, layout.equalities)
        for name in _COUNTERS:
            setattr(self, name, saved["counters"][name])
        self.plan, self.population = Plan(*saved["plan"]), saved["population"]
        self.known, self.late = saved["known"], saved["late"]
        ctx.rng.bit_generator.state = saved["rng"]
        declared = ctx._notes
        ctx.load(saved["context"])
        ctx._notes |= declared
        ctx.starts, ctx.evaluations, ctx.seed = saved["starts"], self.evaluations, self.seed
        rows = self.steps * (1 + 4 * ctx.objectives)
        self.record.load(saved["record"], saved["history"][:rows])


def _distinct(pool: Population) -> Population:
    """Each individual once, best first."""
    rows: dict[bytes, int] = {}
    for row in pool.order().tolist():
        rows.setdefault(pool.genes[row].tobytes(), row)
    return pool.take(list(rows.values()))
