"""The book's simple GA."""

from __future__ import annotations

from panmix import GA
from panmix_binary import BitFlip
from panmix_operators import Generational, OnePoint, Roulette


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
