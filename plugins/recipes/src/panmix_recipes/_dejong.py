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

    >>> r1(gap=0.2).offspring(50)
    10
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

    >>> r2().replacement
    Generational(elites=1)
    """
    return evolve(r1(size, crossover, mutation), replacement=Generational(elites=1))


def r3(size: int = 50, crossover: float = 0.6, mutation: float = 0.001) -> GA:
    """De Jong's plan R3, the expected value model: R1 with less chance in its selection.

    >>> r3().selection
    ExpectedValue()
    """
    return evolve(r1(size, crossover, mutation), selection=ExpectedValue())


def r4(size: int = 50, crossover: float = 0.6, mutation: float = 0.001) -> GA:
    """De Jong's plan R4, the elitist expected value model: R2 and R3 together.

    >>> r4().selection, r4().replacement
    (ExpectedValue(), Generational(elites=1))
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

    >>> r5().replacement.factor
    2
    """
    return evolve(r3(size, crossover, mutation), replacement=Crowding(factor=factor, gap=gap))


def r6(size: int = 50, crossover: float = 0.6, mutation: float = 0.001, points: int = 2) -> GA:
    """De Jong's plan R6, the generalised crossover model: R4 with several cuts.

    >>> r6(points=4).operators[0].points
    4
    """
    operators: list[Operator] = [MultiPoint(rate=crossover, points=points), BitFlip(rate=mutation)]
    return evolve(r4(size), operators=operators)
