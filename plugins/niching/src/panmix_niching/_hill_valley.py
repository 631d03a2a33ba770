"""An algorithm whose population is the distinct optima that it has found."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from panmix import Context, Genome, Population, Steps, populate
from panmix_niching import _numbers, _strings
from panmix_niching._climbers import left
from panmix_niching._cube import Cube
from panmix_niching._noise import noise_among

_MOST_VARIABLES = 300
_MOST_OPTIMA = 10_000


@frozen
class HillValley:
    """Collects distinct, polished optima, with no radius to set (after Maree et al., 2018).

    Each generation sends out scouts: at random, near the optima so far, and as their children by
    uniform or differential crossover. The best of those that a valley parts from their better
    neighbours climb, and the new summits join the population: the optima so far, best first.
    It spends a few hundred evaluations on each, in small batches, so it is slower than a GA.
    The time for an evaluation grows with the square of the variables.

    Bits and letters climb by changing one at a time. If an individual scores differently twice,
    the summits get mean scores, and only dips well beyond the noise count as valleys.

    >>> import panmix
    >>> from panmix_real import Real
    >>> result = panmix.minimize(np.cos, Real([(0, 12)]), HillValley(), evaluations=999, seed=1)
    >>> np.sort(result.population.x[:, 0]).round(4)
    array([3.1416, 9.4248])
    """

    multiobjective: ClassVar = False

    def check(self, ctx: Context) -> None:
        genome: Any = ctx.genome
        if not (_is_numbers(genome) or _is_string(genome)):
            raise ValueError(
                "HillValley and find_optima need numbers within bounds (Real, Space or Gray), "
                f"Bits or Letters, got {type(genome).__name__}: "
                "give a GA Clearing or RestrictedTournament"
            )
        if _is_numbers(genome) and len(genome.bounds) > _MOST_VARIABLES:
            raise ValueError(
                f"HillValley and find_optima take at most {_MOST_VARIABLES} variables, "
                f"got {len(genome.bounds):,}: give a GA Clearing or RestrictedTournament"
            )

    def start(self, ctx: Context) -> Steps:
        axes = Cube(ctx.genome).axes if _is_numbers(ctx.genome) else 1
        size = min(2 * _numbers.SCOUTS * axes, int(min(left(ctx), 1e9)) // 10 + 1)
        scouts = yield from populate(max(size, len(ctx.starts)), ctx)
        values = np.abs(scouts.scores[np.isfinite(scouts.scores)])
        ctx.state["scale"] = float(np.quantile(values, 0.25)) if len(values) else 0.0
        ctx.state["noise"] = yield from noise_among(scouts)
        ctx.state["scouts"] = scouts
        return scouts.best()

    def step(self, population: Population, ctx: Context) -> Steps:
        known = population.take([]) if "scouts" in ctx.state else population  # None has climbed.
        explore = _numbers.explore if _is_numbers(ctx.genome) else _strings.explore
        pool = yield from explore(known, ctx.state.pop("scouts", None), ctx)
        order = pool.order()
        keep = pool.violation == 0
        keep[order[0]] = True
        return pool.take(order[keep[order]][:_MOST_OPTIMA])


def _is_numbers(genome: Genome) -> bool:
    traits = set(getattr(genome, "traits", ()))
    coded = "fixed-point" in traits and hasattr(genome, "widths")
    return hasattr(genome, "bounds") and bool(coded or traits & {"reals", "mixed"})


def _is_string(genome: Genome) -> bool:
    traits = set(getattr(genome, "traits", ()))
    coded = hasattr(genome, "widths")  # Neighbouring numbers may be many steps apart.
    return "string" in traits and bool(traits & {"bits", "letters"}) and not coded
