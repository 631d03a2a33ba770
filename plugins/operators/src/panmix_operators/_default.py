"""The default for a genome that has only operators, and the plain GA."""

from __future__ import annotations

import math

from panmix import GA, Algorithm, Genome, altered
from panmix.defaults import Plan, operators_for
from panmix_operators._filling import fill_workers
from panmix_operators._if_noisy import IfNoisy
from panmix_operators._move_sets import MoveSet, annealer_for, moves_for
from panmix_operators._ranked import Tournament
from panmix_operators._replacement import Truncation

_HEAVY_NOISE = 0.04  # Of the range of the first, random scores.


def plain_ga(genome: Genome, evaluations: int | None = None) -> GA:
    """A plain GA: tournaments, the genome's usual operators, and (μ + λ) survival.

    Choose it as a baseline, or as a composition to change.

    Args:
        genome: The search space.
        evaluations: The budget. The population grows with its root, from 10 to 300, and is 100
            without one.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = plain_ga(Bits(20), evaluations=2500)
    >>> ga.size, panmix.maximize(sum, Bits(20), ga, evaluations=2500, seed=1).value
    (35, 20.0)
    """
    size = 100 if evaluations is None else min(max(round(0.7 * math.sqrt(evaluations)), 10), 300)
    return GA(
        size=size,
        selection=Tournament(size=2),
        operators=operators_for(genome),
        replacement=Truncation(),
    )


def discrete_default(genome: Genome, plan: Plan, moves: MoveSet | None = None) -> Algorithm:
    """The default for discrete genomes, and for any that has only operators: an `Annealer`.

    Under heavy noise it is the plain GA, whose population averages the noise out. So it is where
    all moves are crossovers, which need a population. It fills the plan's workers.

    Args:
        genome: The search space.
        plan: The run.
        moves: In place of `moves_for(genome)`.

    >>> import panmix
    >>> from panmix_real import Integers
    >>> genome = Integers([(0, 20)] * 30)
    >>> search = discrete_default(genome, Plan(evaluations=3000))
    >>> f = lambda x: abs(x - 7).sum()
    >>> panmix.minimize(f, genome, search, evaluations=3000, target=0).value
    0.0
    """
    moves, ga = moves or moves_for(genome), plain_ga(genome, plan.evaluations)
    ga = altered(ga, size=ga.size + -ga.size % plan.workers)
    if all(move.arity > 1 for move in moves.moves):
        return ga
    either = IfNoisy(ga, otherwise=annealer_for(genome, plan, moves), slight=_HEAVY_NOISE)
    return fill_workers(either, moves.moves, plan)


def usual_parts(genome: Genome, plan: Plan) -> GA:
    """What a GA takes for the parts that were left out."""
    return GA(selection=Tournament(size=2), replacement=Truncation())
