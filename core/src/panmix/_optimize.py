"""`minimize` and `maximize`: asking and telling in a loop."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from panmix._evaluators import Each, decode
from panmix._limits import Limits
from panmix._protocols import Algorithm, Evaluator, Genome
from panmix._result import Result
from panmix._search import Search
from panmix._setup import Setup

Objective: TypeAlias = Callable[[Any], Any] | Evaluator


def minimize(
    objective: Objective,
    genome: Genome,
    algorithm: Algorithm | None = None,
    *,
    evaluations: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    objectives: int = 1,
    start: Any = None,
    seed: int | None = None,
    plugins: Iterable[object] = (),
) -> Result:
    """Search a genome for the lowest value of an objective.

    The run ends at the first limit that it meets. With none, or only a target, it gets 2,000
    evaluations for each variable, within 10,000 to a million. Ctrl-C returns the best so far.
    Any exception carries the Result up to then as its `result`.

    Args:
        objective: A function of one individual, `Batch(f)` of many, or any evaluator. It gives
            a number, one for each objective, a `Score` with constraints, or a `Failure`.
        genome: The search space.
        algorithm: Such as a `GA`. None takes the installed default for the genome.
        evaluations: The most calls of the objective, kept exactly.
        generations: Rounds of breeding after the first population.
        seconds: Wall time. An evaluation that is under way in this process is finished.
        target: Stop after the batch in which a feasible value is this good.
        patience: Stop after this many generations in which no objective's best improved.
        objectives: How many values the objective returns.
        start: An individual, or several, to evaluate first.
        seed: Makes the run repeatable. Without it, the result tells which was used.
        plugins: Objects with hooks, such as a store or an observer.
    """
    limits = Limits(evaluations, generations, seconds, target, patience)
    return _solve(
        objective, Setup(genome, algorithm, False, objectives, seed, start, limits), plugins
    )


def maximize(
    objective: Objective,
    genome: Genome,
    algorithm: Algorithm | None = None,
    *,
    evaluations: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    objectives: int = 1,
    start: Any = None,
    seed: int | None = None,
    plugins: Iterable[object] = (),
) -> Result:
    """Search a genome for the highest value of an objective. The rest is as for `minimize`."""
    limits = Limits(evaluations, generations, seconds, target, patience)
    return _solve(
        objective, Setup(genome, algorithm, True, objectives, seed, start, limits), plugins
    )


def _solve(objective: Any, setup: Setup, plugins: Iterable[object]) -> Result:
    if not hasattr(objective, "evaluate") and not callable(objective):
        raise ValueError(
            f"the objective must be a function or an evaluator, got {objective!r:.200}"
        )
    evaluator = objective if hasattr(objective, "evaluate") else Each(objective)
    search = Search(setup, plugins, evaluator)
    try:
        with evaluator if isinstance(evaluator, AbstractContextManager) else nullcontext():
            _drive(search, evaluator)
    except KeyboardInterrupt:
        search.stop("interrupted")
        if search.best is None:
            raise
        logging.getLogger("panmix").warning("interrupted: returning the best so far")
    except BaseException as error:
        try:
            search.stop("error")
        finally:
            vars(error).setdefault("result", search.best and search.result())
        raise
    return search.result()


def _drive(search: Search, evaluator: Evaluator) -> None:
    # The evaluator has a slot and a generator of its own, so that it cannot disturb the search.
    ctx = search.context.child("evaluator")
    ctx.rng = np.random.default_rng([search.seed, search.evaluations, 1])
    eager = getattr(search.algorithm, "eager", False)
    if eager:
        ctx.latency = 0.0
    partial = False
    while (trials := search.advance(partial=partial)) is not None:
        if partial := eager and trials.missing < len(trials.genes):
            continue  # A plugin has answered some, and an eager algorithm hears of that at once.
        genes, rows, budget = trials.genes, None, search.limits.evaluations
        allowed = budget - search.evaluations if budget else len(genes)
        if allowed < len(genes) or trials.marked:
            rows = trials.waiting()[:allowed]
            genes = genes.take(rows, 0)
        if not len(genes):
            raise RuntimeError("a plugin holds candidates back and never answers them")
        due = search.evaluations + len(genes)
        for part, scores in evaluator.evaluate(decode(search.genome, genes), ctx):
            search.answer(part if rows is None else rows[part], scores)
            if trials.missing and (eager or perf_counter() >= ctx.deadline):
                partial = eager
                break
            if search.stop_reason is not None:
                break
        else:
            if search.evaluations < due:
                raise ValueError(f"{type(evaluator).__name__} left candidates without a score")
