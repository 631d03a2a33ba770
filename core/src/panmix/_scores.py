"""What an objective may return, and the errors of one that cannot."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix.fields import number


def kept(answer: Any) -> Any:
    """An answer that stays as it is, even if the objective fills the same array again."""
    if isinstance(answer, np.ndarray):
        return answer.copy()
    if type(answer) in (list, tuple):
        return type(answer)([part if isinstance(part, float) else kept(part) for part in answer])
    if isinstance(answer, dict):
        return {name: kept(part) for name, part in answer.items()}
    return answer


_TOLERANCE = 1e-6
_check_tolerance = number(0)


@frozen(eq=False)
class Score:
    """The objectives of a candidate, with its constraints and any other outputs.

    Each part is a number, several numbers, or a dict of them by name. From a `Batch`, each is a
    table with a row for each individual, or a dict of columns.

    Args:
        objectives: What is optimised.
        constraints: Inequalities, each of which holds at 0 or below.
        equalities: Each holds within `tolerance` of 0.
        extras: A dict of other outputs, which reach the result and the store. Numbers, text and
            arrays are kept as they are, also in lists and dicts, and anything else as text.
        tolerance: How far from 0 an equality may be.

    >>> import panmix
    >>> from panmix_real import Real
    >>> def tank(x):
    ...     return Score(x @ x, equalities={"volume": x.sum() - 2}, extras={"width": x[0]})
    >>> result = panmix.minimize(tank, Real([(0, 3)] * 2), evaluations=500, seed=1)
    >>> round(result.value, 3), round(result.extras["width"], 2), result.feasible
    (2.0, 1.0, True)
    """

    objectives: Any = field(converter=kept)
    constraints: Any = field(default=(), converter=kept)
    equalities: Any = field(default=(), converter=kept)
    extras: Mapping[str, Any] | None = field(default=None, converter=kept)
    tolerance: float = field(default=_TOLERANCE, kw_only=True)

    @tolerance.validator
    def _check(self, attribute: object, tolerance: float) -> None:
        if tolerance is not _TOLERANCE:  # A Score is made for each evaluation.
            _check_tolerance(self, attribute, tolerance)


@frozen
class Failure:
    """A failed evaluation. It is counted, and ranked last, as are NaN, ±inf and masked values.

    Args:
        reason: Shown in the store, and in the error if every evaluation fails.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> f = lambda x: Failure("no mesh") if x[0] else x.sum()
    >>> panmix.maximize(f, Bits(4), evaluations=200, seed=1).value
    3.0
    """

    reason: str = "failed"


class ObjectiveError(RuntimeError):
    """The objective raised an exception or returned no score, or no evaluation succeeded.

    Args:
        message: What went wrong.
        x: The candidate, or the batch, on which it did.

    Attributes:
        result: The Result up to then, or None if nothing had been scored.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> try:
    ...     panmix.minimize(lambda x: 1 / int(x.sum()), Bits(2), start=[[1, 1], [0, 0]])
    ... except ObjectiveError as error:
    ...     print(error.x, error.result.value)
    [False False] 0.5
    """

    result: Any

    def __init__(self, message: str, x: Any = None) -> None:
        super().__init__(message)
        self.x = x

    @classmethod
    def at(cls, x: Any, error: object) -> ObjectiveError:
        """The error for an exception on one candidate.

        Args:
            x: The candidate.
            error: The exception.
        """
        return cls(f"the objective raised {error!r} on the candidate {x!r:.1000}", x)


class ScoreError(ObjectiveError, ValueError):
    """The objective returned something that is no score.

    Attributes:
        place: Which of the answers that were read together it was, or None for all of them.
    """

    place: int | None = None
