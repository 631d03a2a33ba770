"""De Jong's reproductive plans R1 to R6, for bit strings (1975).

He minimised, with fitness measured from the worst value seen lately, which `Window` does.
His elite joins the population as an extra member; here it takes the place of one child.
"""

from __future__ import annotations

from attrs import evolve

from panmix import GA, Operator
from panmix_binary import BitFlip
from panmix_niching import Crowding
from panmix_operators import (
    ExpectedValue,
    Generational,
    GenerationGap,
    MultiPoint,
    OnePoint,
    Roulette,
    Window,
)


def r1(size: int = 50, crossover: float = 0.6, mutation: float = 0.001, gap: float = 1.0) -> GA:
    """De Jong's plan R1: roulette, one cut, mutation and a generation gap.

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.
        gap: The fraction of the population that is replaced in each generation.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.minimize(sum, Bits(30), r1(), evaluations=3000, seed=1)
    >>> result.value <= 3  # The best of 3,000 random strings has about 6 ones.
    True
    """
    return GA(
        size=size,
        fitness=[Window()],
        selection=Roulette(),
        operators=[OnePoint(rate=crossover), BitFlip(rate=mutation)],
        replacement=GenerationGap(gap),
    )


def r2(size: int = 50, crossover: float = 0.6, mutation: float = 0.001) -> GA:
    """De Jong's plan R2, the elitist model: R1 that keeps its best.

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.minimize(sum, Bits(30), r2(), evaluations=3000, seed=1)
    >>> result.value <= 3  # The best of 3,000 random strings has about 6 ones.
    True
    """
    return evolve(r1(size, crossover, mutation), replacement=Generational(elites=1))


def r3(size: int = 50, crossover: float = 0.6, mutation: float = 0.001) -> GA:
    """De Jong's plan R3, the expected value model: R1 with less chance in its selection.

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.minimize(sum, Bits(30), r3(), evaluations=3000, seed=1)
    >>> result.value <= 3  # The best of 3,000 random strings has about 6 ones.
    True
    """
    return evolve(r1(size, crossover, mutation), selection=ExpectedValue())


def r4(size: int = 50, crossover: float = 0.6, mutation: float = 0.001) -> GA:
    """De Jong's plan R4, the elitist expected value model: R2 and R3 together.

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.minimize(sum, Bits(30), r4(), evaluations=3000, seed=1)
    >>> result.value <= 3  # The best of 3,000 random strings has about 6 ones.
    True
    """
    return evolve(r2(size, crossover, mutation), selection=ExpectedValue())


def r5(
    size: int = 50,
    crossover: float = 0.6,
    mutation: float = 0.001,
    gap: float = 0.1,
    factor: int = 2,
) -> GA:
    """De Jong's plan R5, the crowding factor model: R3 whose children replace their like.

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.
        gap: The fraction of the population that is replaced in each generation.
        factor: The crowding factor: a child replaces the most similar of this many individuals.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.minimize(sum, Bits(30), r5(), evaluations=3000, seed=1)
    >>> result.value <= 3  # The best of 3,000 random strings has about 6 ones.
    True
    """
    return evolve(r3(size, crossover, mutation), replacement=Crowding(factor=factor, gap=gap))


def r6(size: int = 50, crossover: float = 0.6, mutation: float = 0.001, points: int = 2) -> GA:
    """De Jong's plan R6, the generalised crossover model: R4 with several cuts.

    Args:
        size: The number of individuals.
        crossover: The probability that a pair is crossed.
        mutation: The probability that a bit is flipped.
        points: The number of cuts.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> result = panmix.minimize(sum, Bits(30), r6(points=4), evaluations=3000, seed=1)
    >>> result.value <= 3  # The best of 3,000 random strings has about 6 ones.
    True
    """
    operators: list[Operator] = [MultiPoint(rate=crossover, points=points), BitFlip(rate=mutation)]
    return evolve(r4(size), operators=operators)
