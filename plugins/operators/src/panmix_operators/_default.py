"""The default for a genome that has only operators, and the plain GA."""

from __future__ import annotations

import math

from panmix import GA, Algorithm, Genome
from panmix.defaults import Plan, operators_for
from panmix_operators._move_sets import annealer_for, moves_for
from panmix_operators._ranked import Tournament
from panmix_operators._replacement import Truncation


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


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """Annealing. Crossover alone needs a population, and gets the plain GA."""
    moves = moves_for(genome)
    if any(move.arity == 1 for move in moves.moves):
        return annealer_for(genome, plan, moves)
    return plain_ga(genome, plan.evaluations)


def usual_parts(genome: Genome, plan: Plan) -> GA:
    """What a GA takes for the parts that were left out."""
    return GA(selection=Tournament(size=2), replacement=Truncation())
