"""Problems whose scores are sampled, or won against rivals who change."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve, frozen

from panmix import Algorithm, Result, Solutions
from panmix_problems import Problem


@frozen(kw_only=True)
class NoisyProblem(Problem):
    """A problem whose best score is only the luckiest, so that the last population answers.

    Args:
        estimate: Gives its `x` and `value`. None takes the member with the best score.
    """

    estimate: Callable[[Solutions], tuple[Any, float]] | None = None

    def solve(self, algorithm: Algorithm | None = None, **options: Any) -> Result:
        result = super().solve(algorithm, **options)
        last = result.population
        best = np.nanargmax(last.values * result.sign)
        x, value = self.estimate(last) if self.estimate else (last.x[best], last.values[best])
        return evolve(result, x=x, value=float(value))
