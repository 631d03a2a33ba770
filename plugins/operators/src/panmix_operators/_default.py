"""The plain GA, which is the default for a genome that has only operators."""

from __future__ import annotations

import math

from panmix import GA, Genome
from panmix.defaults import Plan, operators_for
from panmix_operators._ranked import Tournament
from panmix_operators._replacement import Truncation


def plain_ga(genome: Genome, evaluations: int | None = None) -> GA:
    """Tournaments, the genome's usual operators, and the best of parents and children.

    The population grows with the root of the budget, from 10 to 300.

    >>> from panmix_binary import Bits
    >>> plain_ga(Bits(50), evaluations=10_000).size
    70
    """
    size = 100 if evaluations is None else min(max(round(0.7 * math.sqrt(evaluations)), 10), 300)
    return GA(
        size=size,
        selection=Tournament(size=2),
        operators=operators_for(genome),
        replacement=Truncation(),
    )


def algorithm(genome: Genome, plan: Plan) -> GA:
    """The plain GA, for any genome that has operators."""
    return plain_ga(genome, plan.evaluations)


def usual_parts(genome: Genome, plan: Plan) -> GA:
    """What a GA takes for the parts that were left out."""
    return GA(selection=Tournament(size=2), replacement=Truncation())
