"""Finding the distinct optima of a function."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, overload

import numpy as np
from attrs import astuple, frozen

import panmix
from panmix import Evaluator, Genome, Population, Run, Solution, Solutions, hookimpl
from panmix.arrays import Indices, Mask
from panmix.fields import as_tuple
from panmix_niching._hill_valley import HillValley
from panmix_niching._resampling import clearly_beats

X = TypeVar("X")


@frozen(eq=False)
class Optima(Solutions[X]):
    """The optima that `find_optima` gives: `panmix.Solutions` that say which have converged.

    Args:
        x: Decoded, as a batch. It is indexed by row, and named variables also by name.
        values: What the objective gave for each.
        feasible: Whether each keeps the constraints.
        genes: As the genome codes them.
        constraints: Their values: columns by name if they have names, or else an array.
        extras: For each individual, the objective's other outputs by name.
        layout: The names of the objective and the constraints.
        columns: The constraints in the columns of the layout.
        converged: Whether each is an optimum. Only the first can be False: it is then the best
            point seen, in a search that the end of the run cut short.

    >>> from panmix_real import Real
    >>> bowl, box = lambda x: (x**2).sum(), Real([(-1, 2)] * 3)
    >>> [find_optima(bowl, box, evaluations=n, seed=1).converged.tolist() for n in (50, 3000)]
    [[False], [True]]
    """

    converged: Mask

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> Solution[X]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | Indices | Mask) -> Optima[X]: ...
    def __getitem__(self, rows: Any) -> Solution[X] | Optima[X]:
        taken: Solution[X] | Solutions[X] = super().__getitem__(rows)
        return _marked(taken, self.converged[rows]) if isinstance(taken, Solutions) else taken

    def rows(self) -> list[dict[str, Any]]:
        """The dicts of `Solutions.rows`, each with `converged` too."""
        rows = super().rows()
        for row, converged in zip(rows, self.converged.tolist(), strict=True):
            name = "converged"
            while name in row:
                name += "_"
            row[name] = converged
        return rows


def find_optima(
    objective: Callable[[Any], Any] | Evaluator,
    genome: Genome[X],
    *,
    maximize: bool = False,
    evaluations: int | None = None,
    seconds: float | None = None,
    start: Any = None,
    seed: int | None = None,
    plugins: Iterable[object] = (),
) -> Optima[X]:
    """Multimodal optimisation: find the distinct optima of a function, local ones too.

    Choose it when you want the alternatives as well as the best. It runs `HillValley` (after Maree
    et al., 2018), which needs no radius. With no limit it gets the budget of `panmix.minimize`.

    Args:
        objective: A function of one individual, `Batch(f)` of many, or any evaluator. It gives
            a number, a `Score` with constraints, or a `Failure`.
        genome: The search space.
        maximize: Whether to look for maxima.
        evaluations: The most calls of the objective, kept exactly.
        seconds: Wall time.
        start: An individual or several, to evaluate first.
        seed: Makes the run repeatable.
        plugins: Objects with hooks, such as a store or an observer.

    Returns:
        The optima, best first. Under noise their values are means. If the run ends on the way to a
        better optimum than all of these, its best point comes first, with `converged` False.

    Raises:
        ValueError: An argument is wrong. Nothing has been evaluated.
        ObjectiveError: The objective raised an exception or returned no score.

    >>> from panmix_real import Real
    >>> optima = find_optima(lambda x: x / 9 + np.cos(x), Real([(1, 12)]), evaluations=2000, seed=1)
    >>> optima.x[:, 0].round(3), optima.values.round(3)
    (array([3.03 , 9.313]), array([-0.657,  0.041]))
    """
    if not isinstance(maximize, bool | np.bool_):
        raise ValueError(f"maximize must be True or False, got {maximize!r:.200}")
    ending = _Ending()
    result = (panmix.maximize if maximize else panmix.minimize)(
        objective,
        genome,
        HillValley(),
        evaluations=evaluations,
        seconds=seconds,
        start=start,
        seed=seed,
        plugins=[*as_tuple(plugins), ending],
    )
    points, converged = ending.points()
    if not converged[0]:
        logging.getLogger("panmix").warning(
            "find_optima ended before its best point converged: it may be no optimum"
        )
    return _marked(Solutions.of(points, genome, result.sign, result.layout), converged)


def _marked(solutions: Solutions[X], converged: Mask) -> Optima[X]:
    fields: list[Any] = [*astuple(solutions, recurse=False), converged]
    return Optima(*fields)


class _Ending:
    """A plugin that keeps the run, for its last population and its best individual."""

    @hookimpl
    def run_started(self, run: Run[Any]) -> None:
        self._run = run

    def points(self) -> tuple[Population, Mask]:
        """The optima, led by the best point seen if that is better, and which have converged."""
        optima, best = self._run.population, self._run.best
        assert best is not None  # Or there would have been no result.
        if optima is None or optima.violation[0] > 0:
            return best, np.array([False])
        ctx = self._run.context
        if ctx.noise or not clearly_beats(best, optima.best(), ctx.shared.get(HillValley, 0.0))[0]:
            return optima, np.ones(len(optima), bool)
        return best + optima, np.arange(len(optima) + 1) > 0
