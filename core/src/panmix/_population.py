"""Scored individuals as arrays, and their natural order."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from attrs import define

from panmix.arrays import Floats, Genes, Indices, Mask


@define(eq=False)
class Population:
    """Individuals and their scores. Treat the arrays as read-only.

    Attributes:
        genes: One individual along axis 0.
        scores: (n, objectives). Higher is better; -inf where the evaluation failed.
        violation: (n,). The sum of the constraints above 0; inf where the evaluation failed.
        constraints: (n, k) as the objective gave them (inf where it failed), or None.
    """

    genes: Genes
    scores: Floats
    violation: Floats
    constraints: Floats | None = None

    def __len__(self) -> int:
        return len(self.violation)

    def __add__(self, other: Population) -> Population:
        return Population.join(self, other)

    @staticmethod
    def join(*parts: Population) -> Population:
        """Concatenate populations."""
        constraints = None
        if widths := [p.constraints.shape[1] for p in parts if p.constraints is not None]:
            # A part without constraints comes from a batch in which everyone failed.
            constraints = np.concatenate([
                np.full((len(p), widths[0]), np.inf) if p.constraints is None else p.constraints
                for p in parts
            ])  # fmt: skip
        return Population(
            np.concatenate([p.genes for p in parts]),
            np.concatenate([p.scores for p in parts]),
            np.concatenate([p.violation for p in parts]),
            constraints,
        )

    def take(self, rows: Indices | list[int]) -> Population:
        """Copy the individuals at these indices."""
        return Population(
            self.genes.take(rows, 0),
            self.scores.take(rows, 0),
            self.violation.take(rows),
            None if self.constraints is None else self.constraints.take(rows, 0),
        )

    def split(self, sizes: Iterable[int]) -> list[Population]:
        """Copy consecutive parts of these sizes."""
        return [self.take(np.arange(*ends)) for ends in pairwise(accumulate(sizes, initial=0))]

    def order(self) -> Indices:
        """Indices from best to worst: by violation, then by the first objective."""
        return np.lexsort((-self.scores[:, 0], self.violation))

    def best(self, n: int = 1) -> Population:
        """The best `n`, best first."""
        return self.take(self.order()[:n])

    def beats(self, rivals: Population) -> Mask:
        """Who violates less than the rival in their row, or as much and dominates it.

        A single rival stands in every row.
        """
        ahead = self.scores > rivals.scores
        wins = (
            ahead[:, 0]
            if ahead.shape[1] == 1
            else ahead.any(1) & (self.scores >= rivals.scores).all(1)
        )
        return np.where(self.violation == rivals.violation, wins, self.violation < rivals.violation)

    def fitness(self) -> Floats:
        """The first objective, with the infeasible below the feasible and the failed last."""
        return demote(self.scores[:, 0], self.violation)


def any_nonzero(values: Floats) -> bool:
    """`values.any()`, several times faster on the small arrays where the call is the cost."""
    return values.tobytes() != b"\0" * values.nbytes


def add_up(values: Floats) -> float:
    """The sum, by the quickest way for its length. It turns inf or NaN without a warning."""
    n = len(values)
    return sum(values.tolist()) if n < 40 else float(np.vdot(values, _ones(n)))


@lru_cache(maxsize=8)
def _ones(n: int) -> Floats:
    return np.ones(n)


def demote(fitness: Floats, violation: Floats) -> Floats:
    """Rank violators below everyone else, by their violation alone.

    The result is finite. Where the others are all positive, the worst violator gets 0.

    >>> demote(np.array([4.0, 9.0, 6.0, 7.0]), np.array([0, 0.1, 0, np.inf]))
    array([4., 2., 6., 0.])
    """
    if not any_nonzero(violation):
        return fitness
    late = violation > 0
    if not late.any():
        return fitness
    sound = np.ones(1) if late.all() else fitness[~late]
    floor, top = float(sound.min()), float(sound.max())
    gap = floor if floor > 0 else max(top - floor, -1e-6 * floor) or 1.0
    bottom = max(floor - gap, -sys.float_info.max)
    levels, level = np.unique(violation[late], return_inverse=True)
    demoted = fitness.copy()
    demoted[late] = floor - (floor - bottom) * ((level + 1) / len(levels))
    return demoted
