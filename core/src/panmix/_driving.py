"""Scoring a run's candidates with an evaluator."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from time import perf_counter
from typing import Any

import numpy as np

from panmix._batches import decode, individuals
from panmix._components import Evaluator
from panmix._context import Context
from panmix._reading import read_scores
from panmix._run import Run
from panmix._scores import ObjectiveError, ScoreError
from panmix._trials import Trials
from panmix.arrays import Genes, Indices, Rows
from panmix.protocols import Scheduling, provides

_UNHURRIED = ("generations", "patience", "exhausted")


def drive(run: Run[Any], evaluator: Evaluator) -> None:
    """Evaluate what a run asks for, until it is over."""
    ctx, budget = _slot(run, "evaluator"), run.limits.evaluations
    last, loop, state = None, run._loop, run._state
    scheduling = provides(evaluator, Scheduling)
    while (trials := run.advance()) is not None:
        last, rows = trials, trials.waiting()
        if budget:
            rows = rows[: budget - state.evaluations]
        if not len(rows):
            raise RuntimeError("a plugin holds candidates back and never answers them")
        genes = trials.genes if len(rows) == len(trials.genes) else trials.genes.take(rows, 0)
        due, ctx._batch = state.evaluations + len(rows), (trials.first, rows)
        if trials.eager:
            ctx.latency = 0.0
        answers = iter(evaluator.evaluate(decode(run.genome, genes), ctx))
        for part, scores in answers:
            if error := _answer(run, trials, part if genes is trials.genes else rows[part], scores):
                for part, scores in _after(error, answers):
                    _answer(run, trials, rows[part], scores)
                raise error
            if loop.stop_reason is not None:
                break
            if trials.missing and (trials.eager or perf_counter() >= ctx.deadline):
                break
        else:
            if state.evaluations < due:
                raise ValueError(f"{type(evaluator).__name__} left candidates without a score")
    if scheduling and last and last.eager and run.stop_reason in _UNHURRIED:
        _finish(run, evaluator, last.genes[last.waiting()[: budget and budget - run.evaluations]])


def _finish(run: Run[Any], evaluator: Evaluator, genes: Genes) -> None:
    """Count those that are still with the workers, under the numbers that would come next."""
    ctx, state = _slot(run, "evaluator"), run._state
    ctx._batch = state.proposed, np.arange(len(genes))
    serials = np.add(*ctx._batch)
    state.late.update(zip(serials.tolist(), genes, strict=True))
    for rows, scores in evaluator.evaluate(decode(run.genome, genes), ctx) if len(genes) else ():
        run.tell(serials[rows], scores)


def score_aside(run: Run[Any], genes: Genes) -> Trials:
    """Evaluate individuals with a run's objective, outside its budget, its limits and its result.

    Args:
        run: One that `minimize` or `maximize` drives, and that waits for no scores.
        genes: The individuals.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> class Baseline:
    ...     @panmix.hookimpl
    ...     def run_started(self, run):
    ...         print(score_aside(run, run.genome.encode(["0111"])).values)
    >>> panmix.maximize(sum, Bits(4), evaluations=5, plugins=[Baseline()]).evaluations
    [[3.]]
    5
    """
    if run.objective is None:
        raise ValueError("a run by ask and tell has no objective to call")
    ctx, trials = _slot(run, "aside"), Trials(genes, 0, run.context.objectives)
    ctx.deadline, layout, seconds = math.inf, ctx.layout, run.seconds
    for rows, scores in run.objective.evaluate(decode(run.genome, genes), ctx):
        answers = read_scores(scores, len(trials.done[rows]), layout)
        trials._enter(rows, answers)
        layout = answers.layout
    run._state.set_clock(seconds)
    return trials


def _slot(run: Run[Any], name: str) -> Context:
    """An evaluator has a slot and a generator of its own, so that it cannot disturb the search."""
    ctx: Context = run.context.child(name)
    if ctx.rng is run.context.rng:
        ctx.rng = np.random.default_rng([run.seed, run.evaluations, len(name)])
    return ctx


def _answer(run: Run[Any], trials: Trials, rows: Rows, scores: Any) -> ScoreError | None:
    """Enter scores. If one cannot be read, keep the others and give an error that names it."""
    try:
        run._loop.answer(rows, scores)
    except ScoreError as error:
        places: Indices = np.arange(len(trials.genes))[rows]
        x = decode(run.genome, trials.genes[places])
        if error.place is None:
            return ScoreError(str(error), x)
        for row, score in zip(places.tolist(), scores, strict=True):
            with suppress(ScoreError):
                run.answer([row], [score])
        x = individuals(x)[error.place]
        return ScoreError(f"{error}. The candidate was {x!r:.1000}", x)
    return None


def _after(error: ScoreError, answers: Iterator[tuple[Rows, Any]]) -> Iterator[tuple[Rows, Any]]:
    """Tell an evaluator of the error. It may still give the evaluations that are under way."""
    if isinstance(answers, Generator):
        with suppress(ObjectiveError, StopIteration):
            yield answers.throw(error)
            yield from answers
