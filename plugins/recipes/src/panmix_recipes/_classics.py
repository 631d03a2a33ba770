"""The book's simple GA."""

from __future__ import annotations

from panmix import GA
from panmix_binary import BitFlip
from panmix_operators import Generational, OnePoint, Roulette


def sga(size: int = 30, crossover: float = 0.6, mutation: float = 0.0333) -> GA:
    """The simple genetic algorithm (SGA), with the settings of the book's own run (Goldberg, 1989).

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.maximize(lambda x: x.mean() ** 10, Bits(30), sga(), generations=30, seed=1)
    >>> bool(result.x.sum() >= 26)  # The best of as many random strings has about 23 ones.
    True
    """
    return GA(
        size=size,
        selection=Roulette(),
        operators=[OnePoint(rate=crossover), BitFlip(rate=mutation)],
        replacement=Generational(elites=0),
    )
