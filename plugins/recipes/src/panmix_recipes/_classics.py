"""The book's simple GA, and a plain modern one."""

from __future__ import annotations

import math

from panmix import GA, Genome
from panmix_binary import BitFlip
from panmix_operators import Generational, OnePoint, Roulette, Tournament, Truncation
from panmix_recipes._default import operators_for


def sga(size: int = 30, crossover: float = 0.6, mutation: float = 0.0333) -> GA:
    """The simple GA, with the settings of the book's own run (Goldberg, 1989).

    >>> sga().selection
    Roulette()
    """
    return GA(
        size=size,
        selection=Roulette(),
        operators=[OnePoint(rate=crossover), BitFlip(rate=mutation)],
        replacement=Generational(elites=0),
    )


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
