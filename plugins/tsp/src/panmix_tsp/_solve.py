"""The solver: a GA of edge assembly, run until its population has converged."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from numbers import Real
from time import perf_counter
from typing import Any

import numpy as np
from attrs import define, evolve
from numpy.typing import ArrayLike

from panmix import GA, Algorithm, Batch, Context, Population, Result, Run, hookimpl, minimize
from panmix.arrays import Indices
from panmix.fields import as_tuple
from panmix_operators import Annealing, Everyone
from panmix_tsp._cities import Cities, as_table
from panmix_tsp._eax import EAX
from panmix_tsp._local import OrOpt
from panmix_tsp._tour import Tour, graph_of
from panmix_tsp._tsplib import read_tsplib

_PATIENCE = 30
_SECONDS = 55


def eax_ga(size: int = 300, trials: int = 30) -> GA:
    """GA-EAX: the GA that `solve` runs, for a `Tour` (Nagata and Kobayashi, 2013).

    Local search makes the first population and polishes the best offspring. Everyone breeds
    by `EAX`, and a child replaces its own parent, which keeps the population diverse. The time to
    converge is about quadratic in the cities, and linear in the `size`.

    Args:
        size: The number of tours.
        trials: As for `EAX`.

    >>> line = Cities([(x, 0) for x in range(12)])
    >>> minimize(line.length, Tour(line), eax_ga(size=10), generations=3, seed=1).value
    22.0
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
) -> Result[Indices]:
    """Find a short round trip. The result's `x` counts cities from 0, and `value` is its length.

    The run ends with the `stop_reason` "converged", or at a limit. Its `evaluations` count whole
    tours that were measured, not the many moves that the operators try.

    Args:
        instance: `Cities`, the path of a TSPLIB file, coordinates (n, 2) or (n, 3), or a matrix
            (n, n). A table of 2 × 2 or 3 × 3 is a matrix if its diagonal is zero.
        seed: Makes the run repeatable, unless the seconds cut it short.
        seconds: The most wall time, but for the compiling on first use; 55 if no limit is given.
            The population is as large as can converge in that time.
        algorithm: One to use instead of `eax_ga`. It gets random tours and the usual limits.
        plugins: As for `panmix.minimize`.
        **options: Any others of `panmix.minimize`, such as `start` or `target`.

    >>> solve([(0, 0), (1, 1), (0, 1), (1, 0)], seed=1).value
    4.0
    """
    cities, began = _cities(instance), perf_counter()
    objective, genome = Batch(cities.lengths), Tour(cities, greedy=algorithm is None)
    if algorithm is not None:
        options |= {"seed": seed, "seconds": seconds, "plugins": plugins}
        return minimize(objective, genome, algorithm, **options)
    if seconds is None and not any(options.get(name) for name in ("evaluations", "generations")):
        seconds = _SECONDS
    algorithm = eax_ga(_size(len(cities), seconds))
    _compile(cities)
    if seconds is not None:  # Compiling may take longer than all of them, so it gets only half.
        began = max(began, perf_counter() - seconds / 2)
        graph_of(Context(genome))  # Finding the neighbours counts too.
        seconds = max(began + seconds - perf_counter(), 1e-9)
    own_patience = options.get("patience") is None
    options |= {"patience": _PATIENCE} if own_patience else {}
    plugins = [*as_tuple(plugins), _Finish()]
    result = minimize(
        objective, genome, algorithm, seed=seed, seconds=seconds, plugins=plugins, **options
    )
    stalled = own_patience and result.stop_reason == "patience"
    return evolve(result, stop_reason="converged") if stalled else result


def _cities(instance: Any) -> Cities:
    if isinstance(instance, Cities):
        return instance
    if isinstance(instance, str | os.PathLike):
        return read_tsplib(instance)
    table = as_table(instance)
    square = table.ndim == 2 and len(table) == table.shape[1]
    if square and (len(table) not in (2, 3) or not table.diagonal().any()):
        return Cities(matrix=table)
    return Cities(table)


def _compile(cities: Cities) -> None:
    """Compile or load the kernels that this kind of instance needs, by a try on three cities."""
    few = Cities(np.eye(3)) if cities.matrix is None else Cities(matrix=np.ones((3, 3)))
    ctx = Context(Tour(few, greedy=True), seed=0)
    tours = EAX().vary(ctx.genome.sample(2, ctx.rng)[None], ctx)[0]
    scores = -few.lengths(ctx.genome.decode(tours))[:, None]
    next(OrOpt().improve(Population(tours, scores, np.zeros(2)), ctx), None)


def _size(n: int, seconds: float | None) -> int:
    """The population for a time. It never looks at the clock, so that seeds repeat."""
    if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
        raise ValueError(f"seconds must be a finite number above 0, or None, got {seconds!r:.200}")
    each = 1e-5 * n + 1e-9 * n**2.25  # About the seconds that an individual takes to converge.
    seconds = seconds or _SECONDS
    fewest = 8 if seconds > 2e-5 * n else 2  # Sampling the tours must not take all the time.
    return 2 * round(min(max(seconds / each, fewest), 300) / 2)


@define
class _Finish:
    """Ends a run whose tours are all as long, or that has no time for another generation.

    Stopping between generations leaves a best tour that the local search has finished with.
    """

    _clock: float = math.inf

    @hookimpl(trylast=True)
    def generation_ended(self, run: Run) -> None:
        last, self._clock = self._clock, perf_counter()
        if run.population and np.ptp(run.population.scores) <= -1e-12 * run.population.scores[0, 0]:
            run.stop("converged")
        elif self._clock + 1.5 * (self._clock - last) > run.context.deadline:
            run.stop("seconds")
