"""Lexicase selection."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.fields import flag, rule
from panmix_kernel import Stream, kernel, new_stream, uniform


@frozen
class Lexicase:
    """Lexicase selection: keeps the best on each case in turn, in random order (Spector, 2012).

    Choose it when a program must pass many tests, since it favours those that pass the rare ones.
    It works with any genome. Only those who violate the constraints least take part.

    Args:
        cases: The name of the extra output that holds an error for each case, lower being better,
            as in `Score(errors.sum(), extras={"errors": errors})`. With None, the cases are the
            objectives.
        epsilon: Whether errors within a case's median absolute deviation of the best count as the
            best, which suits real numbers (La Cava et al., 2016).

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> f = lambda x: panmix.Score(x.sum(), extras={"errors": 1.0 - x})
    >>> panmix.maximize(f, Bits(40), panmix.GA(selection=Lexicase()), generations=20, seed=1).value
    40.0
    """

    cases: str | None = field(
        default="errors",
        validator=rule(lambda c: c is None or isinstance(c, str), "a name or None"),
    )
    epsilon: bool = field(default=False, validator=flag)

    def check(self, ctx: Context[Any]) -> None:
        if self.cases is None and ctx.objectives == 1:
            raise ValueError(
                "Lexicase needs several objectives, or the name of an extra as `cases`"
            )

    def select(self, fitness: Floats, n: int, ctx: Context[Any]) -> Indices:
        violation = ctx.population.violation
        rows = np.flatnonzero(violation == violation.min())
        if violation[rows[0]] == np.inf:
            return ctx.rng.choice(rows, n)
        errors = np.nan_to_num(self._errors(ctx.population, rows), nan=np.inf, posinf=np.inf)
        errors = errors.clip(-1e300, 1e300).T.copy()
        slack = np.zeros(len(errors))
        if self.epsilon:
            slack = np.median(np.abs(errors - np.median(errors, axis=1, keepdims=True)), axis=1)
        chosen, pool = np.empty(n, np.intp), np.empty(len(rows), np.intp)
        _select(errors, slack, np.arange(len(errors)), pool, chosen, new_stream(ctx.rng))
        return rows[chosen]

    def _errors(self, population: Population, rows: Indices) -> Floats:
        if self.cases is None:
            return -population.scores[rows]
        extras = [None] if population.extras is None else population.extras[rows].tolist()
        errors = [np.ravel((extra or {}).get(self.cases, ())) for extra in extras]
        if len({len(row) for row in errors}) > 1 or not len(errors[0]):
            raise ValueError(
                f"Lexicase needs as many errors from every evaluation: return "
                f"Score(value, extras={{{self.cases!r}: errors}})"
            )
        return np.array(errors, float)


@kernel
def _select(
    errors: Floats, slack: Floats, cases: Indices, pool: Indices, chosen: Indices, stream: Stream
) -> None:
    for parent in range(len(chosen)):
        left = len(pool)
        for k in range(left):
            pool[k] = k
        for turn in range(len(cases)):
            other = turn + int(uniform(stream) * (len(cases) - turn))
            cases[turn], cases[other] = cases[other], cases[turn]
            case, best, count = cases[turn], np.inf, 0
            for k in range(left):
                best = min(best, errors[case, pool[k]])
            for k in range(left):
                if errors[case, pool[k]] <= best + slack[case]:
                    pool[count], count = pool[k], count + 1
            left = count
            if left == 1:
                break
        chosen[parent] = pool[int(uniform(stream) * left)]
