"""Problems whose scores are sampled, or won against rivals who change."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve, frozen

from panmix import Algorithm, Result, Solutions
from panmix_problems import Problem


@frozen(kw_only=True)
class Unsteady(Problem):
    """Here the best score ever is only the luckiest, so the answer comes from the last population.

    Attributes:
        settle: Gives its `x` and `value`. None takes the member with the best score.
    """

    settle: Callable[[Solutions], tuple[Any, float]] | None = None

    def solve(self, algorithm: Algorithm | None = None, **options: Any) -> Result:
        result = super().solve(algorithm, **options)
        last = result.population
        best = np.nanargmax(last.values * result.sign)
        x, value = self.settle(last) if self.settle else (last.x[best], last.values[best])
        return evolve(result, x=x, value=float(value))
