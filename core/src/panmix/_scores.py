"""What an objective may return, and reading it into arrays."""

from __future__ import annotations

import reprlib
from numbers import Number
from typing import Any, TypeGuard

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Floats


def kept(answer: Any) -> Any:
    """An answer that stays as it is, even if the objective fills the same array again."""
    return answer.copy() if isinstance(answer, (np.ndarray, list)) else answer


@frozen(eq=False)
class Score:
    """Objectives with constraints, each of which holds at 0 or below.

    From a `Batch`, both have one row for each individual.

    >>> Score(12.5, [-3.0, 0.2])
    Score(objectives=12.5, constraints=[-3.0, 0.2])
    """

    objectives: ArrayLike = field(converter=kept)
    constraints: ArrayLike = field(default=(), converter=kept)


@frozen
class Failure:
    """An evaluation that gave no score. It is counted, and ranked last. So are NaN and ±inf."""

    reason: str = "failed"


def is_numeric(answers: Any) -> TypeGuard[Floats]:
    """Whether this is a plain array of real numbers."""
    return type(answers) is np.ndarray and answers.dtype.kind in "fiub"


def read_scores(
    answers: Any, count: int, objectives: int
) -> tuple[Floats, Floats | None, dict[int, str]]:
    """Give values (count, objectives), constraints (count, k) or None, and failures' reasons."""
    if isinstance(answers, Score):
        limited = np.size(answers.constraints)
        constraints = _table(answers.constraints, count, None) if limited else None
        return _table(answers.objectives, count, objectives), constraints, {}
    if (plain := _numbers(answers)) is not None:
        return _table(plain, count, objectives), None, {}
    if not _holds_objects(answers, count):
        return _table(answers, count, objectives), None, {}

    values = np.full((count, objectives), np.nan)
    reasons = {i: a.reason for i, a in enumerate(answers) if isinstance(a, Failure)}
    scores = {
        i: answer if isinstance(answer, Score) else Score(answer)
        for i, answer in enumerate(answers)
        if i not in reasons and not (isinstance(answer, float) and not np.isfinite(answer))
    }
    if not scores:
        return values, None, reasons
    rows = list(scores)
    values[rows] = _table([score.objectives for score in scores.values()], len(rows), objectives)
    given = _table([score.constraints for score in scores.values()], len(rows), None)
    constraints = np.full((count, given.shape[1]), np.nan)
    constraints[rows] = given
    return values, constraints if given.size else None, reasons


def _holds_objects(answers: Any, count: int) -> bool:
    """Whether this is a list of `count` answers, some of them a Score or a Failure."""
    if not isinstance(answers, list | tuple) or len(answers) != count:
        return False
    return any(issubclass(kind, Score | Failure) for kind in set(map(type, answers)))


def _table(answers: Any, count: int, width: int | None) -> Floats:
    """Numbers as `count` rows. Constraints, whose `width` is None, may have any number."""
    table = _numbers(answers)
    if table is not None and table.ndim == 1:
        table = table[:, None]
    if table is not None and table.ndim == 2 and table.shape == (count, width or table.shape[1]):
        return table
    if table is None and width and isinstance(answers, list) and len(answers) == count > 1:
        # Single results differ in form, such as a lone NaN among pairs.
        lone = [np.full(width, np.nan) if a != a else a for a in map(_plain, answers)]
        return np.concatenate([_table([answer], 1, width) for answer in lone])
    got = reprlib.repr(answers) if table is None else f"an array of shape {np.shape(answers)}"
    if width is None:
        raise ValueError(f"each of {count} candidates needs equally many constraints, got {got}")
    raise ValueError(
        f"with objectives={width}, the objective must return {width} number{'s' * (width > 1)} "
        f"for each candidate; for {count} it gave {got}. Declare several with objectives=, "
        "return constraints in a Score, and wrap a function of the whole array in Batch"
    )


def _plain(answer: Any) -> Any:
    return answer.tolist() if isinstance(answer, np.ndarray) else answer


def _numbers(answers: Any) -> Floats | None:
    if is_numeric(answers):
        return answers
    try:
        masked = hasattr(answers, "filled")
        array = np.asarray(answers.astype(float).filled(np.nan) if masked else answers)
        # numpy would read None as NaN, and text as the number that it spells.
        if array.dtype.kind in "fiub" or all(isinstance(item, Number) for item in array.flat):
            return array.astype(float, casting="unsafe" if array.dtype.hasobject else "same_kind")
    except (TypeError, ValueError, OverflowError):
        pass
    return None
