"""A knapsack whose capacity keeps changing, which diploids follow and haploids do not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, field, frozen
from attrs.validators import deep_iterable, min_len

from panmix import GA, Context, Genome, Run, Score, hookimpl
from panmix.arrays import Mask, Rows
from panmix.fields import as_ints, whole
from panmix_binary import BitFlip, Bits
from panmix_diploid import (
    AlleleMutation,
    EvolvingDominance,
    FixedDominance,
    Meiosis,
    Triallelic,
    TwoLocus,
)
from panmix_operators import (
    FixedBound,
    Generational,
    LinearScaling,
    OnePoint,
    QuadraticPenalty,
    StochasticRemainder,
)
from panmix_problems import Problem

VALUES = np.array([2, 3, 9, 2, 4, 4, 2, 7, 8, 10, 3, 6, 5, 5, 7, 8, 6], float)
WEIGHTS = np.array([12, 5, 20, 1, 5, 3, 10, 6, 8, 7, 4, 12, 3, 3, 20, 1, 2], float)
CAPACITIES = (100, 60)

_SCHEMES = {
    "triallelic": Triallelic,
    "fixed": FixedDominance,
    "two-locus": TwoLocus,
    "evolving": EvolvingDominance,
}


@frozen
class OscillatingKnapsack:
    """Values loads under a capacity that changes after every `period` generations.

    Args:
        period: The generations for which each capacity holds.
        capacities: Those that hold in turn.
    """

    period: int = field(default=15, validator=whole())
    capacities: tuple[int, ...] = field(
        default=CAPACITIES, converter=as_ints, validator=[min_len(1), deep_iterable(whole())]
    )

    @cached_property
    def optima(self) -> tuple[float, ...]:
        """The greatest value under each capacity, by dynamic programming."""
        best = np.zeros(int(WEIGHTS.sum()) + 1)
        for value, weight in zip(VALUES, WEIGHTS.astype(int), strict=True):
            best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
        return tuple(best.take(self.capacities, mode="clip").tolist())

    def phase(self, generation: int) -> int:
        """Which of the capacities holds.

        Args:
            generation: Counted from 0.
        """
        return generation // self.period % len(self.capacities)

    def evaluate(self, x: Mask, ctx: Context) -> Iterator[tuple[Rows, Score]]:
        excess = x @ WEIGHTS - self.capacities[self.phase(ctx.generation)]
        yield slice(None), Score(x @ VALUES, excess[:, None])


@define(eq=False)
class PeriodEnds:
    """Notes the best feasible value at the end of each period, as a share of that period's optimum.

    The result of a run is the best load ever found, which says little about following a change.

    Args:
        knapsack: The objective of the run.
    """

    knapsack: OscillatingKnapsack
    shares: list[float] = field(factory=list, init=False)

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if (last := run.population) is not None and not (
            run.generations + 1
        ) % self.knapsack.period:
            best = last.scores[last.violation == 0].max(initial=0)
            self.shares.append(
                float(best) / self.knapsack.optima[self.knapsack.phase(run.generations)]
            )


def oscillating_knapsack(
    dominance: str = "triallelic", period: int = 15, capacities: Sequence[int] = CAPACITIES
) -> Problem:
    """Seventeen items under a capacity that swings between 100 and 60.

    It follows the experiment of Goldberg and Smith (1987). The book does not print their items.

    Args:
        dominance: "triallelic", "fixed", "two-locus", "evolving", or "none" for haploids.
        period: The generations for which each capacity holds.
        capacities: Those that hold in turn. The default optima differ by only two items, and
            those of (100, 40) by five.

    >>> problem = oscillating_knapsack()
    >>> ends = PeriodEnds(problem.objective)
    >>> _ = problem.solve(generations=30, seed=1, plugins=[ends])
    >>> len(ends.shares)
    2
    """
    genome: Genome = Bits(len(VALUES))
    operators: list[Any] = [OnePoint(rate=0.75), BitFlip(rate=0.001)]
    if dominance in _SCHEMES:
        genome = _SCHEMES[dominance](genome)
        operators = [Meiosis(operators[0]), AlleleMutation(rate=0.001)]
    elif dominance != "none":
        raise ValueError(f"dominance must be one of {[*_SCHEMES, 'none']}, got {dominance!r}")

    def details(x: Mask) -> dict[str, Any]:
        return {"items": np.flatnonzero(x), "weight": WEIGHTS[x].sum()}

    return Problem(
        objective=OscillatingKnapsack(period, capacities),
        genome=genome,
        maximize=True,
        evaluations=60_000,
        algorithm=GA(
            size=150,
            fitness=[QuadraticPenalty(20), FixedBound(0), LinearScaling()],
            selection=StochasticRemainder(),
            operators=operators,
            replacement=Generational(elites=0),
        ),
        details=details,
    )
