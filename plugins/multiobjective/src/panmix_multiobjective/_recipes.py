"""The well-known algorithms for several objectives, as compositions."""

from __future__ import annotations

from collections.abc import Iterable

from panmix import GA, Operator
from panmix.fields import as_tuple
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._directed import DirectedRank
from panmix_multiobjective._dominance import ParetoRank
from panmix_multiobjective._scalar import VectorSelection
from panmix_operators import Everyone, Generational, Tournament, Truncation


def _some(operators: Iterable[Operator]) -> tuple[Operator, ...]:
    if given := as_tuple(operators):
        return given
    raise ValueError("give operators that suit the genome, such as operators=[SBX(), Polynomial()]")


def nsga2(size: int = 100, operators: Iterable[Operator] = ()) -> GA:
    """NSGA-II, for two or three objectives (Deb et al., 2002).

    >>> from panmix_operators import Uniform
    >>> nsga2(size=100, operators=[Uniform()]).fitness
    (CrowdedRank(),)
    """
    return GA(
        size=size,
        fitness=[CrowdedRank()],
        selection=Tournament(size=2),
        operators=_some(operators),
        replacement=Truncation(),
    )


def nsga3(size: int = 100, operators: Iterable[Operator] = ()) -> GA:
    """NSGA-III, for four or more objectives (Deb and Jain, 2014).

    >>> from panmix_operators import Uniform
    >>> nsga3(size=210, operators=[Uniform()]).fitness
    (DirectedRank(count=210),)
    """
    return GA(
        size=size,
        fitness=[DirectedRank(count=size)],
        selection=Everyone(),
        operators=_some(operators),
        replacement=Truncation(),
    )


def vega(size: int = 100, operators: Iterable[Operator] = ()) -> GA:
    """The vector evaluated GA, the first for several objectives (Schaffer, 1984).

    Its selection ignores the fitness, which is there for a replacement that keeps elites.

    >>> from panmix_operators import Uniform
    >>> vega(size=30, operators=[Uniform()]).selection
    VectorSelection(selection=Roulette())
    """
    return GA(
        size=size,
        fitness=[ParetoRank()],
        selection=VectorSelection(),
        operators=_some(operators),
        replacement=Generational(elites=0),
    )
