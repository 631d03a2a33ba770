"""`minimize` and `maximize`: a run, driven by an evaluator."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import numpy as np

from panmix._components import Algorithm, Evaluator
from panmix._driving import drive
from panmix._enclosing import driving, is_enclosed
from panmix._evaluators import as_evaluator
from panmix._genome import Genome, X
from panmix._hooks import hookimpl
from panmix._result import Result
from panmix._run import Run
from panmix._setup import Objectives
from panmix.fields import as_tuple
from panmix.protocols import Concurrent, provides

Objective: TypeAlias = Callable[[Any], Any] | Evaluator


def minimize(
    objective: Objective,
    genome: Genome[X],
    algorithm: Algorithm | None = None,
    *,
    evaluations: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    objectives: Objectives = 1,
    start: Any = None,
    known: Any = None,
    seed: int | None = None,
    noisy: bool | None = None,
    callback: Callable[[Result[X]], object] | None = None,
    plugins: Iterable[object] = (),
) -> Result[X]:
    """Minimize a function: search a genome for its lowest value.

    The run ends at the first limit that it meets. With none, or only a target, it gets 2,000
    evaluations for each variable, within 10,000 to a million. Ctrl-C returns the best so far.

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
        objectives: How many values the objective returns, their names, or a dict of names and
            directions such as `{"mass": "min", "life": "max"}`.
        start: An individual or several, or a data frame of them, to evaluate first.
        known: Points whose scores you have: a result, solutions, a store that was read, or a pair
            (x, scores). The search starts from them, and they cost no evaluations.
        seed: Makes the run repeatable. Without it, the result tells which was used.
        noisy: Whether the objective gives another score each time. If so, finalists are raced and
            the result is a mean. With None a default finds out, and any other algorithm does not.
        callback: Gets the Result so far after each generation. It stops the run by returning True
            or raising StopIteration.
        plugins: Objects with hooks, such as a store or an observer.

    Returns:
        The best individual, with the population, the front and the history.

    Raises:
        ValueError: An argument is wrong. Nothing has been evaluated.
        ObjectiveError: The objective raised an exception or returned no score. Like any exception
            that ends a run, it carries the Result up to then as its `result`.

    >>> from panmix_real import Real
    >>> bowl = lambda x: ((x - 1) ** 2).sum()
    >>> minimize(bowl, Real([(-5, 5)] * 3), evaluations=500, seed=1).x.round(4)
    array([1., 1., 1.])
    """
    limits = {"evaluations": evaluations, "generations": generations, "seconds": seconds}
    options = {"target": target, "patience": patience, "objectives": objectives, "start": start}
    problem = {"genome": genome, "algorithm": algorithm, "maximize": False, "seed": seed}
    return _solve(
        objective, callback, plugins, noisy=noisy, known=known, **limits, **options, **problem
    )


def maximize(
    objective: Objective,
    genome: Genome[X],
    algorithm: Algorithm | None = None,
    *,
    evaluations: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    patience: int | None = None,
    objectives: Objectives = 1,
    start: Any = None,
    known: Any = None,
    seed: int | None = None,
    noisy: bool | None = None,
    callback: Callable[[Result[X]], object] | None = None,
    plugins: Iterable[object] = (),
) -> Result[X]:
    """Maximize a function: search a genome for its highest value.

    The run ends at the first limit that it meets. With none, or only a target, it gets 2,000
    evaluations for each variable, within 10,000 to a million. Ctrl-C returns the best so far.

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
        objectives: How many values the objective returns, their names, or a dict of names and
            directions such as `{"mass": "min", "life": "max"}`.
        start: An individual or several, or a data frame of them, to evaluate first.
        known: Points whose scores you have: a result, solutions, a store that was read, or a pair
            (x, scores). The search starts from them, and they cost no evaluations.
        seed: Makes the run repeatable. Without it, the result tells which was used.
        noisy: Whether the objective gives another score each time. If so, finalists are raced and
            the result is a mean. With None a default finds out, and any other algorithm does not.
        callback: Gets the Result so far after each generation. It stops the run by returning True
            or raising StopIteration.
        plugins: Objects with hooks, such as a store or an observer.

    Returns:
        The best individual, with the population, the front and the history.

    Raises:
        ValueError: An argument is wrong. Nothing has been evaluated.
        ObjectiveError: The objective raised an exception or returned no score. Like any exception
            that ends a run, it carries the Result up to then as its `result`.

    >>> from panmix_binary import Bits
    >>> result = maximize(sum, Bits(20), target=20, seed=1)
    >>> result.value, result.stop_reason
    (20.0, 'target')
    """
    limits = {"evaluations": evaluations, "generations": generations, "seconds": seconds}
    options = {"target": target, "patience": patience, "objectives": objectives, "start": start}
    problem = {"genome": genome, "algorithm": algorithm, "maximize": True, "seed": seed}
    return _solve(
        objective, callback, plugins, noisy=noisy, known=known, **limits, **options, **problem
    )


def _solve(objective: Any, callback: Any, plugins: Iterable[object], **options: Any) -> Result[Any]:
    evaluator, run = as_evaluator(objective), None
    plugins = (*as_tuple(plugins), *([] if callback is None else [_Callback(callback)]))
    entered = evaluator if isinstance(evaluator, AbstractContextManager) else nullcontext()
    outermost = not is_enclosed()
    try:
        with driving(), entered:
            workers = evaluator.capacity if provides(evaluator, Concurrent) else 1
            run = Run(**options, workers=workers, plugins=plugins, objective=evaluator)
            drive(run, evaluator)
    except BaseException as error:
        if run is None:
            raise
        interrupted = isinstance(error, KeyboardInterrupt)
        try:
            run.stop("interrupted" if interrupted else "error")
        finally:
            vars(error)["result"] = run.best and run.result()
        # A run inside another's objective must not hand a value that was cut short to it.
        if not (interrupted and outermost and run.best):
            raise
        logging.getLogger("panmix").warning("interrupted: returning the best so far")
    return run.result()


class _Callback:
    def __init__(self, function: Callable[[Result[Any]], object]) -> None:
        if not callable(function):
            raise ValueError(f"callback must be a function of a Result, got {function!r:.200}")
        self._function = function

    @hookimpl(trylast=True)  # So that the others hear of the generation before the end.
    def generation_ended(self, run: Run[Any]) -> None:
        if run.best is None or run.replaying:
            return
        try:
            answer = self._function(run.result())
        except StopIteration:
            answer = True
        if answer is True or answer is np.True_:  # Not a count of characters that it has written.
            run.stop("callback")
