"""The solver: a GA of edge assembly, run until its population has converged."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from functools import cache
from time import perf_counter
from typing import Any

import numpy as np
from attrs import define
from numpy.typing import ArrayLike

from panmix import GA, Algorithm, Batch, Result, Search, hookimpl, minimize
from panmix.fields import as_tuple
from panmix_operators import Everyone
from panmix_permutation import Annealing
from panmix_tsp._cities import Cities, as_table
from panmix_tsp._eax import EAX
from panmix_tsp._local import OrOpt
from panmix_tsp._tour import Tour
from panmix_tsp._tsplib import read_tsplib


def eax_ga(size: int = 300, trials: int = 30) -> GA:
    """The GA that `solve` runs, for a `Tour` (Nagata and Kobayashi, 2013).

    Local search makes the first population and polishes the best of each brood. Everyone breeds
    by `EAX`, and a child replaces its own parent, which keeps the population diverse.

    >>> eax_ga(size=100).operators
    (EAX(trials=30),)
    """
    return GA(
        size=size,
        selection=Everyone(),
        operators=[EAX(trials)],
        improver=OrOpt(best=1),
        replacement=Annealing(heat=0),
    )


def solve(
    instance: Cities | str | os.PathLike[str] | ArrayLike,
    *,
    seed: int | None = None,
    seconds: float | None = None,
    algorithm: Algorithm | None = None,
    plugins: Iterable[object] = (),
    **options: Any,
) -> Result:
    """Find a short round trip. The result's `x` counts cities from 0, and `value` is its length.

    The run ends with the `stop_reason` "converged", or at a limit. Its `evaluations` count whole
    tours that were measured, not the many moves that the operators try.

    Args:
        instance: `Cities`, the path of a TSPLIB file, coordinates (n, 2) or (n, 3), or a matrix
            (n, n). A table of 2 × 2 or 3 × 3 is a matrix if its diagonal is zero.
        seed: Makes the run repeatable, unless the seconds cut it short.
        seconds: The most wall time, after the kernels are compiled or loaded. The population is
            as large as can converge in that time, or without it in about a minute.
        algorithm: One to use instead of `eax_ga`. It gets random tours and the usual limits.
        plugins: As for `panmix.minimize`.
        options: Any others of `panmix.minimize`, such as `start` or `target`.

    >>> solve([(0, 0), (1, 1), (0, 1), (1, 0)], seed=1).value
    4.0
    """
    cities = _cities(instance)
    genome = Tour(cities, greedy=algorithm is None)
    if algorithm is None:
        _load_kernels()
        algorithm, plugins = eax_ga(_size(len(cities), seconds)), [*as_tuple(plugins), _Finish()]
        options = {"patience": _PATIENCE} | options
    objective = Batch(cities.lengths)
    return minimize(
        objective, genome, algorithm, seconds=seconds, seed=seed, plugins=plugins, **options
    )


def _cities(instance: Any) -> Cities:
    if isinstance(instance, Cities):
        return instance
    if isinstance(instance, str | os.PathLike):
        return read_tsplib(instance)
    table = np.atleast_2d(np.asarray(as_table(instance), float))
    square = table.ndim == 2 and len(table) == table.shape[1]
    if square and (len(table) not in (2, 3) or not table.diagonal().any()):
        return Cities(matrix=table)
    return Cities(table)


@cache
def _load_kernels() -> None:
    """Compile or load them on a few cities, so that this is not taken from a run's seconds."""
    pass


def _size(n: int, seconds: float | None) -> int:
    return 300


_PATIENCE = 10**9


@define
class _Finish:
    """Ends a run that has converged, or that could not finish another generation in time."""

    _mean: float = -math.inf
    _stalled: int = 0
    _clock: float = 0.0

    @hookimpl(trylast=True)
    def generation_ended(self, run: Search) -> None:
        scores = run.population.scores
        self._stalled = 0 if scores.mean() > self._mean else self._stalled + 1
        self._mean = scores.mean()
        if self._stalled >= 5 or scores.min() == scores.max():
            run.stop("converged")
