"""The engine: steps an algorithm, collects the scores it asks for, and knows when to stop."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable
from time import perf_counter
from typing import Any

import numpy as np

from panmix import _hooks
from panmix._context import Context
from panmix._history import Record
from panmix._population import Population
from panmix._protocols import Evaluator, Steps
from panmix._setup import Setup
from panmix._trials import Trials
from panmix.arrays import Genes, Rows
from panmix.fields import as_tuple

_MOST_IDLE = 2000  # Batches and generations in a row that may pass without an evaluation.


class Engine:
    """The part of a `Search` that runs."""

    def __init__(
        self, setup: Setup, plugins: Iterable[object], objective: Evaluator | None = None
    ) -> None:
        self._setup, self.objective = setup, objective
        self.genome, self.limits, self.seed = setup.genome, setup.pick_limits(), setup.pick_seed()
        self._plugins = _hooks.manager(as_tuple(plugins))
        self._hook = self._plugins.hook
        self._planned = self.limits.evaluations
        self.algorithm = setup.pick_algorithm(self._hook, self._planned)
        self.context = context = Context(self.genome, self.seed, setup.objectives)
        self._when_freed = weakref.ref(self, lambda _: context._dissolve())
        self.context.sign = 1.0 if setup.maximize else -1.0
        self.context.starts = setup.starts()
        self.evaluations = self._steps = self._proposed = self._idle = 0
        self.population: Population | None = None
        self.trials: Trials | None = None
        self.stop_reason: str | None = None
        self._record = Record(setup.objectives)
        self._step: Steps | None = None
        self._batch: Population | None = None  # The latest of an unfinished generation.
        self._width: int | None = None
        self._excuse = "every value was NaN or infinite"
        self._set_clock(0.0)
        self._listen()
        try:
            self._hook.run_started(run=self)
        except BaseException:
            self.stop("error")
            raise

    @property
    def generations(self) -> int:
        """Completed rounds of breeding after the first population."""
        return max(self._steps - 1, 0)

    @property
    def seconds(self) -> float:
        """How long the run has taken, with the time before any snapshot that it resumed."""
        return perf_counter() - self._began

    @property
    def best(self) -> Population | None:
        """The best individual of the batches that are complete."""
        return self._record.best

    @property
    def failures(self) -> int:
        """How many evaluations in the complete batches gave no score."""
        return self._record.failures

    @property
    def plugins(self) -> list[object]:
        """Those that take part in this run."""
        return [plugin for _, plugin in self._plugins.list_name_plugin()]

    def plug(self, plugin: object) -> None:
        """Let a plugin hear the hooks from now on. Hooks that nobody hears cost nothing."""
        self._plugins = _hooks.extended(self._plugins, plugin)
        self._hook = self._plugins.hook
        self._listen()

    def advance(self, *, partial: bool = False) -> Trials | None:
        """Run the algorithm until it needs scores, or give None when the run is over.

        With `partial`, it is sent whatever the waiting batch has by now.
        """
        while self.stop_reason is None:
            reply: Any = None
            if (trials := self.trials) is not None and (partial or not trials.missing):
                reply, partial = self._settle(trials), False
            elif self._meets_limit():
                break
            elif trials is not None:
                return trials
            try:
                genes = (self._step or self._begin_step()).send(reply)
            except StopIteration as end:
                population = end.value
            else:
                if not self._meets_limit():
                    self._propose(genes)
                    if (trials := self.trials) and trials.missing and not trials.marked:
                        return trials  # No plugin has touched it, so the limits stand as they did.
                continue
            self._end_step(population)
        return None

    def answer(self, rows: Rows, scores: Any, *, free: bool = False) -> None:
        """Score rows of `trials`. Those that are `free` do not count against the budget."""
        if (trials := self.trials) is None:
            raise ValueError("no candidates are waiting for scores")
        before = trials.missing
        self._width = trials.enter(rows, scores, self._width)
        if free:
            trials.free[rows] = True
        elif before > trials.missing:
            self.evaluations += before - trials.missing
            self._idle = 0
        if "batch_answered" in self._heard:
            self._hook.batch_answered(run=self, trials=trials, rows=rows)

    def credit(self, genes: Genes, scores: Any) -> None:
        """Count evaluations that the algorithm did not ask for. They may become the best."""
        trials = Trials(genes, 0, self._setup.objectives)
        self._width = trials.enter(slice(None), scores, self._width)
        self._record.add(trials.population(self.context.sign))
        self.evaluations += len(genes)

    def stop(self, reason: str = "stopped") -> None:
        """End the run now, keeping every score so far."""
        if self.stop_reason is None:
            self.stop_reason = reason
            if self.trials is not None:
                self._settle(self.trials)
            if self._step is not None:
                self._step.close()
            self._hook.run_ended(run=self)

    def _listen(self) -> None:
        self._heard = {name for name, hook in vars(self._hook).items() if hook.get_hookimpls()}
        if self.limits.seconds or "batch_answered" in self._heard:
            self.context.latency = min(self.context.latency, 0.001)

    def _set_clock(self, elapsed: float) -> None:
        self._began = perf_counter() - elapsed
        self.context.deadline = self._began + (self.limits.seconds or math.inf)

    def _meets_limit(self) -> bool:
        limits, record, between = self.limits, self._record, self._step is None
        if limits.target is not None and record.reaches(limits.target * self.context.sign):
            self.stop("target")
        elif limits.evaluations and self.evaluations >= limits.evaluations:
            self.stop("evaluations")
        elif between and limits.generations is not None and self._steps > limits.generations:
            self.stop("generations")
        elif between and limits.patience and record.stale >= limits.patience:
            self.stop("patience")
        elif limits.seconds and self.evaluations and perf_counter() >= self.context.deadline:
            self.stop("seconds")
        elif self._idle > _MOST_IDLE and limits.generations is None:
            self.stop("exhausted")
        return self.stop_reason is not None

    def _begin_step(self) -> Steps:
        ctx, limits = self.context, self.limits
        ctx.generation, ctx.budget = self._steps, limits.evaluations
        ctx.progress = limits.progress(self.evaluations, self._steps - 1, self._began)
        self._record.stale += self._steps > 0
        if "generation_began" in self._heard:
            self._hook.generation_began(run=self)
        if self.population is None:
            self._step = self.algorithm.start(ctx)
        else:
            self._step = self.algorithm.step(self.population, ctx)
        return self._step

    def _end_step(self, population: Population) -> None:
        if not isinstance(population, Population):
            name = type(self.algorithm).__name__
            raise TypeError(f"{name} must return a Population from each step, got {population!r}")
        self.population, self._step, self._batch = population, None, None
        self._steps += 1
        self._idle += 1
        self._record.rows.fromlist(self._record.row(self.evaluations, population))
        if "generation_ended" in self._heard:
            self._hook.generation_ended(run=self)

    def _propose(self, genes: Genes) -> None:
        self.trials = trials = Trials(genes, self._proposed, self._setup.objectives)
        self._proposed += len(genes)
        self._idle += 1
        if "batch_proposed" in self._heard:
            self._hook.batch_proposed(run=self, trials=trials)

    def _settle(self, trials: Trials) -> Population:
        """Account for a batch in the order of its rows, whatever order they were answered in."""
        batch, total = trials.summed(self.context.sign)
        if total:  # An empty batch sums to 0, and only `add` copes with it.
            self._record.add_plain(batch, total)
        else:
            self._record.add(batch)
        self.trials, self._batch, self.context.evaluations = None, batch, self.evaluations
        if trials.marked and self._record.failures:  # A recalled one has been counted before.
            self._record.failures -= int(np.isinf(batch.violation[trials.free[trials.done]]).sum())
        if trials.reasons:
            self._excuse = f"the last with {trials.reasons[max(trials.reasons)]!r:.500}"
        return batch
