"""De Jong's five test functions (1975), in his own codings. All are minimised."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from panmix import Batch
from panmix.arrays import Floats
from panmix_binary import FixedPoint
from panmix_problems import Problem

_GRID = np.arange(-32.0, 33.0, 16.0)
_HOLES = np.stack([np.tile(_GRID, 5), _GRID.repeat(5)], axis=1)


def _problem(f: Callable[[Floats], Floats], variables: int, reach: float, bits: int) -> Problem:
    genome = FixedPoint([(-reach, reach)] * variables, bits=bits)
    return Problem(objective=Batch(f), genome=genome, evaluations=10_000)


def f1() -> Problem:
    """De Jong's F1: a sphere in 3 variables, least 0."""
    return _problem(lambda x: (x**2).sum(axis=1), 3, 5.12, 10)


def f2() -> Problem:
    """De Jong's F2: Rosenbrock's curved valley in 2 variables, least 0."""
    return _problem(
        lambda x: 100 * (x[:, 0] ** 2 - x[:, 1]) ** 2 + (1 - x[:, 0]) ** 2, 2, 2.048, 12
    )


def f3() -> Problem:
    """De Jong's F3: steps in 5 variables, least -30."""
    return _problem(lambda x: np.floor(x).sum(axis=1), 5, 5.12, 10)


def f4(seed: int | None = None) -> Problem:
    """De Jong's F4: a quartic in 30 variables under Gaussian noise, least 0 on average.

    Args:
        seed: Makes the noise repeatable.
    """
    noise = np.random.default_rng(None if seed is None else [seed, 4])

    def quartic(x: Floats) -> Floats:
        values: Floats = ((x * x) ** 2 * np.arange(1, 31)).sum(axis=1)
        return values + noise.standard_normal(len(x))

    return _problem(quartic, 30, 1.28, 8)


def f5() -> Problem:
    """De Jong's F5: Shekel's 25 foxholes in 2 variables, least 0.998004."""

    def foxholes(x: Floats) -> Floats:
        squares = (x[:, None] - _HOLES) ** 2
        depths = np.arange(1, 26) + (squares * squares * squares).sum(axis=2)
        values: Floats = 1 / (0.002 + (1 / depths).sum(axis=1))
        return values

    return _problem(foxholes, 2, 65.536, 17)
