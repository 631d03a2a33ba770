"""Problems F1 to F10 of the CEC 2013 niching benchmark (Li, Engelbrecht and Epitropakis, 2013).

All are maximised. A run by `HillValley` ends with the optima that it found as its population.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from panmix import Batch, Result
from panmix.arrays import Floats
from panmix_niching import HillValley
from panmix_problems import Problem
from panmix_real import Real


def _trap(x: Floats) -> Floats:
    corners = [0, 2.5, 5, 7.5, 12.5, 17.5, 22.5, 27.5, 30]
    return np.interp(x[:, 0], corners, [200, 0, 160, 0, 140, 0, 160, 0, 200])


def _equal(x: Floats) -> Floats:
    return np.sin(5 * np.pi * x[:, 0]) ** 6


def _uneven(x: Floats) -> Floats:
    return 4.0 ** -(((x[:, 0] - 0.08) / 0.854) ** 2) * _equal(x**0.75 - 0.05)


def _himmelblau(x: Floats) -> Any:
    a, b = x.T
    return 200 - (a * a + b - 11) ** 2 - (a + b * b - 7) ** 2


def _camel(x: Floats) -> Any:
    a, b = x.T
    return -((4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2)


def _shubert(x: Floats) -> Any:
    j = np.arange(1, 6)
    return -(np.cos((j + 1) * x[:, :, None] + j) @ j).prod(axis=1)


def _vincent(x: Floats) -> Any:
    return np.sin(10 * np.log(x)).mean(axis=1)


def _rastrigin(x: Floats) -> Any:
    return -(10 + 9 * np.cos(2 * np.pi * x * [3, 4])).sum(axis=1)


@frozen(kw_only=True)
class Niches(Problem):
    """A problem with several global optima.

    Args:
        objective: As for `panmix.minimize`.
        genome: The search space.
        maximize: Whether higher is better.
        objectives: How many there are, or their names, as for `panmix.minimize`.
        evaluations: The budget, when no limit is given.
        algorithm: One that knows this problem, or None for the genome's default.
        details: Gives further facts about a solution, by name.
        height: The value of the global optima.
        peaks: How many there are.
        radius: The benchmark counts points this close together as one.
    """

    height: float
    peaks: int
    radius: float

    def peak_ratio(self, x: Floats, values: Floats, accuracy: float = 1e-4) -> float:
        """The share of the global optima that these points have found, as the benchmark counts.

        Args:
            x: The points, a row each.
            values: What the objective gave for them.
            accuracy: How near to `height` a value must be.
        """
        order = np.argsort(-values, kind="stable")
        left, found = x[order[np.abs(values[order] - self.height) <= accuracy]], 0
        while len(left):
            left, found = left[np.linalg.norm(left - left[0], axis=1) > self.radius], found + 1
        return min(found / self.peaks, 1.0)

    def answer(self, result: Result) -> dict[str, Any]:
        ratio = self.peak_ratio(result.population.x, result.population.values)
        return super().answer(result) | {"peak_ratio": ratio}


_Row = tuple[Callable[[Floats], Floats], list[tuple[float, float]], float, int, float, int]
_FUNCTIONS: dict[int, _Row] = {  # The function, bounds, height, peaks, radius and budget.
    1: (_trap, [(0, 30)], 200, 2, 0.01, 50_000),
    2: (_equal, [(0, 1)], 1, 5, 0.01, 50_000),
    3: (_uneven, [(0, 1)], 1, 1, 0.01, 50_000),
    4: (_himmelblau, [(-6, 6)] * 2, 200, 4, 0.01, 50_000),
    5: (_camel, [(-1.9, 1.9), (-1.1, 1.1)], 1.031628453489877, 2, 0.5, 50_000),
    6: (_shubert, [(-10, 10)] * 2, 186.7309088310239, 18, 0.5, 200_000),
    7: (_vincent, [(0.25, 10)] * 2, 1, 36, 0.2, 200_000),
    8: (_shubert, [(-10, 10)] * 3, 2709.09350557282, 81, 0.5, 400_000),
    9: (_vincent, [(0.25, 10)] * 3, 1, 216, 0.2, 400_000),
    10: (_rastrigin, [(0, 1)] * 2, -2, 12, 0.01, 200_000),
}


def cec2013(function: int = 4) -> Niches:
    """One of the CEC 2013 niching problems 1 to 10, with its budget.

    Args:
        function: Its number.
    """
    if type(function) is not int or function not in _FUNCTIONS:
        raise ValueError(f"cec2013's function must be from 1 to 10, got {function!r:.200}")
    f, bounds, height, peaks, radius, budget = _FUNCTIONS[function]
    return Niches(
        objective=Batch(f),
        genome=Real(bounds),
        maximize=True,
        evaluations=budget,
        algorithm=HillValley(),
        height=height,
        peaks=peaks,
        radius=radius,
    )
