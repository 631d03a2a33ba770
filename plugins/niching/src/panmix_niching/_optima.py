"""Finding the distinct optima of a function."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

import panmix
from panmix import Genome, Population, Result, Run, Solutions, hookimpl
from panmix.fields import as_tuple
from panmix_niching._hill_valley import HillValley


def find_optima(
    objective: Any,
    genome: Genome,
    *,
    maximize: bool = False,
    evaluations: int | None = None,
    seconds: float | None = None,
    start: Any = None,
    seed: int | None = None,
    plugins: Iterable[object] = (),
) -> Solutions:
    """The distinct optima of a function, local ones too, polished and best first.

    It runs `HillValley`, and the arguments are those of `panmix.minimize`. If the run ends during a
    climb that has passed all the optima, the first is that climb's best point, not yet polished.
    Under noise the values are means, and no such point is given.

    >>> from panmix_real import Real
    >>> optima = find_optima(lambda x: x / 9 + np.cos(x), Real([(1, 12)]), evaluations=999, seed=1)
    >>> optima.x[:, 0].round(3), optima.values.round(3)
    (array([3.03 , 9.313]), array([-0.657,  0.041]))
    """
    if not isinstance(maximize, bool | np.bool_):
        raise ValueError(f"maximize must be True or False, got {maximize!r:.200}")
    watch = _Noise()
    result = (panmix.maximize if maximize else panmix.minimize)(
        objective,
        genome,
        HillValley(),
        evaluations=evaluations,
        seconds=seconds,
        start=start,
        seed=seed,
        plugins=[*as_tuple(plugins), watch],
    )
    return _with_best(result, watch.noisy)


class _Noise:
    """Notes whether `HillValley` met noise, under which the best score seen is only luck."""

    noisy = False

    @hookimpl
    def run_ended(self, run: Run) -> None:
        self.noisy = bool(run.context.child("algorithm").state.get("noise"))


def _with_best(result: Result, noisy: bool) -> Solutions:
    """The optima, led by the best point seen if the run ended on the way to a better one."""
    optima, best = result.population, result.front
    if not result.generations or not optima.feasible[0]:
        return best
    lead, gain = result.value - optima.values[0], result.value - result.history.best[0]
    if noisy or abs(lead) <= 1e-4 * abs(np.nan_to_num(gain)):
        return optima
    genes, values = np.concatenate([best.genes, optima.genes]), np.r_[best.values, optima.values]
    everyone = Population(genes, values[:, None] * result.sign, np.zeros(len(values)))
    return Solutions.of(everyone, result.genome, result.sign)
