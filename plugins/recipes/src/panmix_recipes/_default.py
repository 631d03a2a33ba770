"""The default algorithm for a genome, as a composition to print and to change."""

from __future__ import annotations

from panmix import Algorithm, Genome
from panmix.defaults import Plan, algorithm_for


def default(
    genome: Genome, objectives: int = 1, evaluations: int | None = None, workers: int = 1
) -> Algorithm:
    """The default algorithm: what a run uses when it is given none.

    Such a run also puts `Racing` and `Unrepeated` of `panmix_operators` around it.

    Args:
        genome: The search space.
        objectives: How many there are.
        evaluations: The budget to plan for, if it is known.
        workers: How many evaluations can run at once.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> algorithm = default(Bits(20), evaluations=1000)
    >>> panmix.maximize(sum, Bits(20), algorithm, evaluations=1000, seed=1).value
    20.0
    """
    return algorithm_for(genome, Plan(objectives, evaluations, workers))
