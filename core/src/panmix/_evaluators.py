"""Evaluating in this process: one individual at a time, or a whole batch."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import fields
from panmix._context import Context
from panmix._protocols import Genome
from panmix._scores import Failure, kept
from panmix._trials import EVERY_ROW
from panmix.arrays import Floats, Genes, Rows


class ObjectiveError(RuntimeError):
    """The objective raised an exception, or no evaluation succeeded.

    Attributes:
        x: The candidate, or the batch, on which it raised.
        result: The Result up to then, or None if nothing had been scored.
    """

    def __init__(self, message: str, x: Any = None) -> None:
        super().__init__(message)
        self.x = x

    @classmethod
    def at(cls, x: Any, error: object) -> ObjectiveError:
        """The error for an exception on one candidate."""
        return cls(f"the objective raised {error!r} on the candidate {x!r:.1000}", x)


def decode(genome: Genome, genes: Genes) -> Any:
    """Decode into memory that the objective may edit without harm."""
    x = genome.decode(genes)
    if x is genes or (getattr(x, "base", None) is not None and np.may_share_memory(x, genes)):
        return x.copy()
    return x


def individuals(x: Any) -> Sequence[Any]:
    """The individuals of a decoded batch. Columns by name become dicts of plain values.

    >>> individuals({"ribs": np.array([3, 4])})
    [{'ribs': 3}, {'ribs': 4}]
    """
    if isinstance(x, np.ndarray) or not isinstance(x, Mapping):
        return x  # type: ignore[return-value]
    columns = [c.tolist() if isinstance(c, np.ndarray) else c for c in x.values()]
    return [dict(zip(x, row, strict=True)) for row in zip(*columns, strict=True)]


@frozen
class Batch:
    """Calls a function once for a whole batch, which is the fast way for cheap objectives.

    >>> list(Batch(lambda x: x.sum(axis=1)).evaluate(np.eye(2), Context(None)))
    [(slice(None, None, None), array([1., 1.]))]
    """

    function: Callable[[Any], Any] = field(validator=fields.function)

    def evaluate(self, x: Any, ctx: Context) -> Iterator[tuple[Rows, Any]]:
        try:
            answers = self.function(x)
        except Exception as error:
            raise ObjectiveError(f"the objective raised {error!r} on a batch", x) from error
        yield EVERY_ROW, answers


@frozen
class Each:
    """Calls a function on each individual. A plain function as the objective is wrapped in this.

    An exception stops the run, unless its class is in `tolerate`: then it counts as a failure.

    >>> next(Each(lambda x: 1 / x, tolerate=ZeroDivisionError).evaluate([0, 2], Context(None)))
    (slice(0, 1, None), [Failure(reason='ZeroDivisionError: division by zero')])
    """

    function: Callable[[Any], Any] = field(validator=fields.function)
    tolerate: tuple[type[Exception], ...] = field(
        default=(),
        converter=fields.as_tuple,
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
            rows = slice(start, start := start + len(finished))
            yield EVERY_ROW if len(finished) == len(batch) else rows, scores
            seconds = latency

    def _call(self, candidates: Iterator[Any], finished: list[Any]) -> Floats | list[Any]:
        """Add each candidate's answer to `finished`. Give that, as an array if all are floats."""
        function, floats = self.function, True
        while True:
            try:
                for candidate in candidates:
                    if not isinstance(answer := function(candidate), float):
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
