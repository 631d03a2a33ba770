"""An algorithm whose population is the distinct optima that it has found."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from attrs import frozen

from panmix import Chain, Context, Genome, Population, Steps, check_fit, measure_noise, populate
from panmix.cube import NUMBERS, UnitCube
from panmix.defaults import operators_for
from panmix.protocols import SuggestingOperators, provides
from panmix.traits import HasWidths, traits_of
from panmix_niching import _mutants, _numbers, _strings
from panmix_niching._schedule import evaluations_left

_MOST_VARIABLES = 300
_MOST_OPTIMA = 10_000


@frozen
class HillValley:
    """Hill-valley search for many optima, with no radius to set (after Maree et al., 2018).

    Its population is the distinct, converged optima so far, best first. `find_optima` runs it;
    choose it yourself for ask and tell. Each generation samples the space, at random and around
    the optima, and starts local searches from the best samples that a valley parts from their
    better neighbours. Where there are many local optima, it also searches again, with a growing
    population, around those that have no better one near.

    For numbers the local search is CMA-ES, which leaps to the bottom of a smooth bowl. For bits and
    letters it changes one position at a time, and for anything else it uses the genome's own
    mutations. It spends hundreds of evaluations on each optimum, in small batches, so it is slower
    than a GA. Under noise the optima get mean scores, and only dips well beyond the noise count as
    valleys.

    >>> import numpy as np
    >>> import panmix
    >>> from panmix_real import Real
    >>> result = panmix.minimize(np.cos, Real([(0, 12)]), HillValley(), evaluations=2000, seed=1)
    >>> np.sort(result.population.x[:, 0]).round(4)
    array([3.1416, 9.4248])
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1

    def check(self, ctx: Context[Any]) -> None:
        if _is_numbers(ctx.genome) and len(ctx.genome.bounds) > _MOST_VARIABLES:
            raise ValueError(
                f"HillValley and find_optima take at most {_MOST_VARIABLES} variables, "
                f"got {len(ctx.genome.bounds):,}: give a GA Clearing or RestrictedTournament"
            )
        if provides(ctx.genome, HasWidths) and not _is_numbers(ctx.genome):
            raise ValueError(
                f"in {type(ctx.genome).__name__}, neighbouring numbers may be many bits apart, so "
                "HillValley and find_optima would see false optima: use Integers, Real or Gray"
            )
        if _explorer(ctx.genome) is _mutants.explore:
            check_fit(Chain(operators_for(ctx.genome)), ctx)

    def start(self, ctx: Context[Any]) -> Steps:
        variables = UnitCube.of(ctx, categories=True).size if _is_numbers(ctx.genome) else 1
        size = int(min(2 * _numbers.SAMPLES * variables, evaluations_left(ctx) / 10)) + 1
        samples = yield from populate(max(size, len(ctx.starts)), ctx)
        yield from measure_noise(samples, ctx)
        return (yield from _explore(samples.take([]), samples, ctx))

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        return _explore(population, None, ctx)


def _explore(known: Population, samples: Population | None, ctx: Context[Any]) -> Steps:
    """The feasible optima after one more generation, or else the one that violates least.

    It shares with `find_optima` by how much a point must beat the best of them to be a better one.
    """
    optima = yield from _explorer(ctx.genome)(known, samples, ctx)
    ctx.shared[HillValley] = ctx.state.get("margin", 0.0)
    return optima.best(min(max(int((optima.violation == 0).sum()), 1), _MOST_OPTIMA))


def _is_numbers(genome: object) -> bool:
    return not set(traits_of(genome)).isdisjoint(NUMBERS)


def _is_string(genome: Genome) -> bool:
    """Whether any bit or letter may change alone. A genome's own operators say otherwise."""
    letters = not {"bits", "letters"}.isdisjoint(traits_of(genome))
    return letters and not provides(genome, SuggestingOperators)


def _explorer(genome: Genome) -> Callable[[Population, Population | None, Context[Any]], Steps]:
    if _is_numbers(genome):
        return _numbers.explore
    return _strings.explore if _is_string(genome) else _mutants.explore
