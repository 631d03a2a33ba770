"""Evaluating in this process: one individual at a time, or a whole batch."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import Any

import numpy as np
from attrs import field, frozen

import panmix.fields as fields
from panmix._batches import individuals
from panmix._components import Evaluator
from panmix._context import Context
from panmix._scores import Failure, ObjectiveError, kept
from panmix.arrays import Floats, Rows

_NUMBER = float, np.integer


def as_evaluator(objective: Any) -> Evaluator:
    """The evaluator that a run uses for an objective: itself, or `Each` around a function.

    Args:
        objective: A function or any callable object, or an evaluator. An object that is both is
            called, unless its `evaluate` takes `ctx`.

    >>> as_evaluator(sum)
    Each(function=<built-in function sum>, tolerate=())
    """
    evaluate = getattr(objective, "evaluate", None)
    takes = inspect.signature(evaluate).parameters if inspect.ismethod(evaluate) else None
    if callable(objective) and "ctx" not in (takes or ()):
        return Each(objective)
    if evaluate is None or (takes is not None and len(takes) == 1 and "*" not in str(takes)):
        hint = ". For a method, pass it as in model.evaluate" * (evaluate is not None)
        raise ValueError(
            f"the objective must be a function or an evaluator, got {objective!r:.200}{hint}"
        )
    evaluator: Evaluator = objective
    return evaluator


@frozen
class Batch:
    """Vectorised evaluation: calls a function once for a whole batch, the fast way for cheap ones.

    Args:
        function: Takes a decoded batch, with an individual in each row or a dict of columns.
            It returns a score for each row.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> panmix.maximize(Batch(lambda x: x.sum(axis=1)), Bits(30), evaluations=2000, seed=1).value
    30.0
    """

    function: Callable[[Any], Any] = field(validator=fields.function)

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        try:
            answers = self.function(x)
        except Exception as error:
            raise ObjectiveError(f"the objective raised {error!r} on a batch", x) from error
        yield slice(None), answers


def _as_exceptions(kinds: type[Exception] | Iterable[type[Exception]]) -> tuple[Any, ...]:
    return fields.as_tuple(kinds)


@frozen
class Each:
    """Serial evaluation: calls a function on each individual, as a run does with a plain function.

    Args:
        function: Takes one individual, and returns its score.
        tolerate: Exception classes that count as failures. Any other stops the run.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> tolerant = Each(lambda x: 1 / int(x.sum()), tolerate=ZeroDivisionError)
    >>> result = panmix.minimize(tolerant, Bits(2), start=[[0, 0], [1, 1]], evaluations=2)
    >>> result.value, result.failures
    (0.5, 1)
    """

    function: Callable[[Any], Any] = field(validator=fields.function)
    tolerate: tuple[type[Exception], ...] = field(
        default=(),
        converter=_as_exceptions,
        validator=fields.rule(
            lambda kinds: all(isinstance(k, type) and issubclass(k, Exception) for k in kinds),
            "exception classes",
        ),
    )

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        # At first nothing is known of the objective. Its first score goes out alone, so that a
        # wrong return type costs one call, and the next ones soon, in case it is slow.
        seconds = latency = ctx.latency
        if not ctx.evaluations:
            seconds, latency = 0.0, min(latency, 0.25)
        waiting, start = iter(batch := list(individuals(x))), 0
        while start < len(batch):
            candidates = _within(seconds, waiting) if seconds < math.inf else waiting
            finished: list[Any] = []
            try:
                scores = self._call(candidates, finished)
            except BaseException:
                if finished:
                    yield slice(start, start + len(finished)), finished
                raise
            yield slice(start, start := start + len(finished)), scores
            seconds = latency

    def _call(self, candidates: Iterator[Any], finished: list[Any]) -> Floats | list[Any]:
        """Add each candidate's answer to `finished`. Give that, as an array if all are numbers."""
        function, floats = self.function, True
        while True:
            try:
                for candidate in candidates:
                    if not isinstance(answer := function(candidate), _NUMBER):
                        answer, floats = kept(answer), False
                    finished.append(answer)
                return np.fromiter(finished, float, len(finished)) if floats else finished
            except self.tolerate as error:
                finished.append(Failure(f"{type(error).__name__}: {error}"))
                floats = False
            except Exception as error:
                raise ObjectiveError.at(candidate, error) from error


def _within(seconds: float, candidates: Iterator[Any]) -> Iterator[Any]:
    """At least one candidate, and more until the time is up."""
    due = perf_counter() + seconds
    for candidate in candidates:
        yield candidate
        if perf_counter() >= due:
            return
