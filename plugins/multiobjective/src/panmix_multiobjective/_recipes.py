"""The well-known algorithms for several objectives, as compositions."""

from __future__ import annotations

from collections.abc import Iterable

from panmix import GA, Operator
from panmix.fields import as_operators
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._directed import DirectedRank
from panmix_multiobjective._dominance import ParetoRank
from panmix_multiobjective._scalar import VectorSelection
from panmix_operators import Everyone, Generational, Tournament, Truncation


def _some(operators: Iterable[Operator]) -> tuple[Operator, ...]:
    if given := as_operators(operators):
        return given
    raise ValueError("give operators that suit the genome, such as operators=[SBX(), Polynomial()]")


def nsga2(size: int = 100, operators: Iterable[Operator] = ()) -> GA:
    """NSGA-II: the usual choice for two or three objectives (Deb et al., 2002).

    Args:
        size: The number of individuals.
        operators: Applied in turn to copies of the parents. They must suit the genome.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> f = lambda x: (x.sum(), x[2:].sum() - x[:2].sum())  # They disagree on two bits.
    >>> ga = nsga2(20, [Uniform(), BitFlip()])
    >>> panmix.maximize(f, Bits(20), ga, objectives=2, generations=99, seed=1).front.values.tolist()
    [[20.0, 16.0], [19.0, 17.0], [18.0, 18.0]]
    """
    return GA(
        size=size,
        fitness=[CrowdedRank()],
        selection=Tournament(size=2),
        operators=_some(operators),
        replacement=Truncation(),
    )


def nsga3(size: int = 100, operators: Iterable[Operator] = ()) -> GA:
    """NSGA-III: the usual choice for four or more objectives (Deb and Jain, 2014).

    Args:
        size: The number of individuals, and the most reference directions.
        operators: Applied in turn to copies of the parents. They must suit the genome.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> quarters = lambda x: x.reshape(4, 5).sum(axis=1)
    >>> ga = nsga3(20, [Uniform(), BitFlip()])
    >>> panmix.maximize(quarters, Bits(20), ga, objectives=4, generations=99, seed=1).front.values
    array([[5., 5., 5., 5.]])
    """
    return GA(
        size=size,
        fitness=[DirectedRank(count=size)],
        selection=Everyone(),
        operators=_some(operators),
        replacement=Truncation(),
    )


def vega(size: int = 100, operators: Iterable[Operator] = ()) -> GA:
    """VEGA: the vector evaluated GA, the first for several objectives (Schaffer, 1984).

    Choose it for teaching: it covers only a part of the front. Its selection ignores the fitness,
    which is there for a replacement that keeps elites.

    Args:
        size: The number of individuals.
        operators: Applied in turn to copies of the parents. They must suit the genome.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> halves = lambda x: (x[:10].sum(), x[10:].sum())
    >>> ga = vega(100, [Uniform(), BitFlip(rate=0.001)])
    >>> result = panmix.maximize(halves, Bits(20), ga, objectives=2, generations=80, seed=1)
    >>> bool(result.population.values.mean() > 8)  # Random strings have 5.
    True
    """
    return GA(
        size=size,
        fitness=[ParetoRank()],
        selection=VectorSelection(),
        operators=_some(operators),
        replacement=Generational(elites=0),
    )
