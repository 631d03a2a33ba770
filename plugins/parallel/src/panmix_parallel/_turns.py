"""A turn: some generations of one algorithm, which a worker can breed and evaluate by itself.

A turn carries all that it needs, and its report all that came of it. So a worker holds nothing
that its death could lose, and another one makes the same turn into the same candidates.
"""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from time import perf_counter
from typing import Any

import numpy as np
from attrs import define, field, frozen

from panmix import (
    Algorithm,
    Context,
    Evaluator,
    Genome,
    Layout,
    Nested,
    Population,
    Run,
    Score,
    Steps,
    Trials,
    hookimpl,
    intercept,
    minimize,
)
from panmix.arrays import Genes, Rows
from panmix_parallel._task import Raised


@frozen
class Turn:
    """What is to be bred.

    Args:
        place: The name of its slot. It also picks the algorithm, if there are several.
        population: The one to go on from.
        saved: The slot's state.
        seed: For all that is drawn in the turn.
        generations: The numbers of those to breed.
        most: The evaluations that it may spend, or None for any number.
    """

    place: int
    population: Population
    saved: dict[str, Any]
    seed: int
    generations: range
    most: int | None

    def steps(self, algorithms: tuple[Algorithm, ...], slot: Context) -> Steps:
        """Breed it in this slot."""
        slot.rng = np.random.default_rng(self.seed)
        slot.forget()
        slot.load(self.saved)
        nested, population = Nested(algorithms[self.place % len(algorithms)], slot), self.population
        for slot.generation in self.generations:
            population = yield from nested.step(population)
        return population


@frozen
class Outlook:
    """The state of the run that a worker's algorithm may read, as in a `Context`."""

    layout: Layout
    evaluations: int
    budget: int | None
    progress: float
    exact: bool
    needs_genes: bool

    @classmethod
    def of(cls, ctx: Context) -> Outlook:
        exact = ctx.noise == 0
        return cls(ctx.layout, ctx.evaluations, ctx.budget, ctx.progress, exact, ctx.needs_genes)


@define
class Report:
    """What came of a turn.

    Attributes:
        genes: Of all that were evaluated, or None. They take as long to send as to breed, so the
            rows are empty unless the run needs them.
        scores: Theirs, as an evaluator gives them.
        best: The best of them, with its genes.
        population: The last one. None if the evaluations ran out within a generation.
        saved: The slot's state to go with it.
        seconds: How long it took.
        errors: The exception that ended it, if any, and then that one's cause.
    """

    genes: Genes | None = None
    scores: Any = None
    best: Population | None = None
    population: Population | None = None
    saved: dict[str, Any] = field(factory=dict)
    seconds: float = 0.0
    errors: list[Raised] = field(factory=list)


@frozen(eq=False)
class Breeder:
    """Takes turns in a worker. It travels there with the objective."""

    genome: Genome
    algorithms: tuple[Algorithm, ...]

    def __call__(self, evaluator: Evaluator, packed: bytes) -> bytes:
        turn, outlook = pickle.loads(packed)
        turn_run, began = _TurnRun(self, evaluator, turn, outlook), perf_counter()
        report = turn_run.report
        try:
            minimize(
                turn_run,
                self.genome,
                turn_run,
                evaluations=turn.most,
                generations=0,
                objectives=len(outlook.layout.signs),
                seed=turn.seed,
                noisy=False if outlook.exact else None,
                plugins=[turn_run],
            )
        except Exception as error:
            if turn_run.stop_reason in (None, "error"):  # Else it only had no score to show.
                vars(error).pop("result", None)
                report.errors = [Raised.of(each) for each in (error, error.__cause__) if each]
        if turn_run.stop_reason == "interrupted":
            report.errors = [Raised.of(KeyboardInterrupt())]
        if batches := [batch for batch in turn_run.batches if batch[1].missing < len(batch[0])]:
            report.genes, report.scores = _evaluated(batches)
        report.seconds = perf_counter() - began
        return pickle.dumps(report, protocol=5)


class _TurnRun:
    """The algorithm, evaluator and plugin of a worker's run, whose first step is the turn."""

    def __init__(
        self, breeder: Breeder, evaluator: Evaluator, turn: Turn, outlook: Outlook
    ) -> None:
        self._breeder, self._turn, self._outlook = breeder, turn, outlook
        self._evaluator, self.report = evaluator, Report()
        self.batches: list[tuple[Genes, Trials]] = []
        self.stop_reason: str | None = None

    def start(self, ctx: Context) -> Steps:
        slot, outlook = ctx.child("turn"), self._outlook
        slot.evaluations, slot.budget = outlook.evaluations, outlook.budget
        slot.progress = outlook.progress

        def count(genes: Genes) -> Steps:
            scored = yield genes
            slot.evaluations += len(scored)
            return scored

        population = yield from intercept(self._turn.steps(self._breeder.algorithms, slot), count)
        self.report.population, self.report.saved = population, slot.dump()
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        return self.start(ctx)

    @hookimpl
    def run_started(self, run: Run) -> None:
        self._run = run
        run.context.layout, run.context.sign = self._outlook.layout, self._outlook.layout.sign

    def evaluate(self, x: Any, ctx: Context) -> Iterable[tuple[Rows, Any]]:
        """Note the batch here, which costs less than a hook."""
        trials = self._run.trials
        assert trials is not None
        if self.batches:  # That batch is over, and its memory serves the next.
            self.batches[-1][1].genes = self.batches[-1][0]
        needed = trials.genes if self._outlook.needs_genes else np.empty((len(trials.genes), 0))
        self.batches.append((needed.copy(), trials))  # An algorithm may fill its array again.
        return self._evaluator.evaluate(x, ctx)

    @hookimpl
    def run_ended(self, run: Run) -> None:
        self.stop_reason, self.report.best = run.stop_reason, run.best


def _evaluated(batches: list[tuple[Genes, Trials]]) -> tuple[Genes, Any]:
    """The genes and the scores of the rows that are done, as arrays where they can be."""
    genes = np.concatenate([own[trials.done] if trials.missing else own for own, trials in batches])
    every = [trials for _, trials in batches]
    limits = [trials.constraints for trials in every if trials.constraints is not None]
    if len(limits) not in (0, len(every)) or any(t.reasons or t.extras for t in every):
        return genes, [t.score(row) for t in every for row in np.flatnonzero(t.done).tolist()]
    done = np.concatenate([trials.done for trials in every])
    values = np.concatenate([trials.values for trials in every])[done]
    return genes, Score(values, np.concatenate(limits)[done]) if limits else values
