"""Scored individuals as arrays, and their natural order."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from attrs import define, evolve
from numpy.typing import NDArray

from panmix.arrays import Floats, Genes, Indices, Mask

_LARGE = 1 << 19  # Bytes of genes, from which a copy costs more than the calls that avoid it.


@define(eq=False)
class Population:
    """Population: individuals and their scores, as arrays. Treat the arrays as read-only.

    Args:
        genes: One individual along axis 0.
        scores: (n, objectives). Higher is better; -inf where the evaluation failed.
        violation: (n,). The sum of the constraints above 0; inf where the evaluation failed.
        constraints: (n, k) in the columns of the run's `Layout` (inf where it failed), or None.
        extras: (n,) dicts of the objective's other outputs, or None.

    >>> three = Population(np.eye(3), np.array([[1.0], [9.0], [5.0]]), np.array([0, 0.5, 0]))
    >>> three.best(2).scores.tolist()  # The feasible come first.
    [[5.0], [1.0]]
    """

    genes: Genes
    scores: Floats
    violation: Floats
    constraints: Floats | None = None
    extras: NDArray[np.object_] | None = None

    def __len__(self) -> int:
        return len(self.violation)

    def __add__(self, other: Population) -> Population:
        return Population.join(self, other)

    @staticmethod
    def join(*parts: Population) -> Population:
        """Concatenate populations.

        Args:
            *parts: One or more.
        """
        return Population(
            np.concatenate([p.genes for p in parts]),
            np.concatenate([p.scores for p in parts]),
            np.concatenate([p.violation for p in parts]),
            _joined(parts, [p.constraints for p in parts], np.inf),
            _joined(parts, [p.extras for p in parts], None),
        )

    def take(self, rows: Indices | list[int]) -> Population:
        """Copy some individuals.

        Args:
            rows: Their indices.
        """
        return Population(
            self.genes.take(rows, 0),
            self.scores.take(rows, 0),
            self.violation.take(rows),
            None if self.constraints is None else self.constraints.take(rows, 0),
            None if self.extras is None else self.extras.take(rows),
        )

    def take_with(self, others: Population, rows: Indices) -> Population:
        """`(self + others).take(rows)`, without copying the genes that are not taken.

        Args:
            others: Those that are counted after these.
            rows: Indices into both.
        """
        size, count = len(self.violation), len(others.violation)
        if rows is consecutive(size, count):
            return others  # As when children replace their parents.
        if self.genes.nbytes < _LARGE or not count or self.genes.dtype != others.genes.dtype:
            return (self + others).take(rows)
        places = np.arange(size + count)
        taken = (self.with_genes(places[:size]) + others.with_genes(places[size:])).take(rows)
        rows, own = taken.genes, (taken.genes < size).nonzero()[0]
        taken.genes = others.genes.take(rows - size, 0, mode="clip")
        taken.genes[own] = self.genes[rows[own]]
        return taken

    def with_genes(self, genes: Genes) -> Population:
        """The same individuals and scores, in the genes of another genome.

        Args:
            genes: A row for each individual, or as many consecutive rows for each, such as its
                two homologues. Every row gets the scores of its individual.

        >>> two = Population(np.eye(2), np.array([[1.0], [9.0]]), np.zeros(2))
        >>> two.with_genes(two.genes.reshape(4, 1)).scores.ravel()
        array([1., 1., 9., 9.])
        """
        if len(genes) == len(self):
            return evolve(self, genes=genes)
        copies, left = divmod(len(genes), len(self))
        if left or not copies:
            raise ValueError(
                f"each of {len(self)} individuals needs as many rows of genes, got {len(genes)}"
            )
        return evolve(self.take(np.arange(len(self)).repeat(copies)), genes=genes)

    def split(self, sizes: Iterable[int]) -> list[Population]:
        """Copy consecutive parts.

        Args:
            sizes: The number of individuals in each.
        """
        return [self.take(np.arange(*ends)) for ends in pairwise(accumulate(sizes, initial=0))]

    def order(self) -> Indices:
        """Indices from best to worst: by violation, then by the first objective."""
        return np.lexsort((-self.scores[:, 0], self.violation))

    def standing(self, row: int = 0) -> tuple[float, float]:
        """A key by which individuals of any populations compare as in `order`. Higher is better.

        Args:
            row: The individual.
        """
        return -self.violation.item(row), self.scores.item(row, 0)

    def best(self, n: int = 1) -> Population:
        """The best individuals, best first.

        Args:
            n: How many.
        """
        return self.take(self.order()[:n])

    def front(self) -> Population:
        """The distinct nondominated among those who violate least, by the first objective."""
        rows = np.flatnonzero(self.violation == self.violation.min(initial=np.inf))
        return self.take(rows[_nondominated(self.scores[rows])] if len(rows) else rows)

    def beats(self, rivals: Population) -> Mask:
        """Who violates less than the rival in their row, or as much and dominates it.

        Args:
            rivals: One for each row, or a single one for all.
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


def any_nonzero(values: Floats | Mask) -> bool:
    """`values.any()`, several times faster on the small arrays where the call is the cost."""
    return values.tobytes() != b"\0" * values.nbytes


def _joined(parts: Sequence[Population], columns: list[Any], filler: object) -> Any:
    """Join a column that some parts lack, as one in which everyone failed lacks constraints."""
    for model in columns:
        if model is not None:
            shape = model.shape[1:]
            return np.concatenate([
                np.full((len(part), *shape), filler) if column is None else column
                for part, column in zip(parts, columns, strict=True)
            ])  # fmt: skip
    return None


@lru_cache(maxsize=16)
def consecutive(first: int, count: int) -> Indices:
    """A run of rows. It is the same read-only array each time, so `is` recognises it."""
    rows = np.arange(first, first + count)
    rows.flags.writeable = False
    return rows


def demote(fitness: Floats, violation: Floats) -> Floats:
    """Rank violators below everyone else, by their violation alone.

    The result is finite. Where the others are all positive, the worst violator gets 0.

    Args:
        fitness: Higher is better.
        violation: 0 for the feasible, and inf for the failed.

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
    demoted[late] = (floor / 2 - (floor / 2 - bottom / 2) * ((level + 1) / len(levels))) * 2
    return demoted


def _nondominated(scores: Floats) -> Indices:
    """In lexicographic order, the first row left is undominated and removes those it covers."""
    left = np.lexsort(-scores.T[::-1])
    columns = scores[left].T[1:]
    if len(columns) == 1:
        return left[np.r_[True, columns[0, 1:] > np.maximum.accumulate(columns[0, :-1])]]
    front = []
    while len(left):
        front.append(left[0])
        escapes = (columns > columns[:, :1]).any(axis=0)
        left, columns = left[escapes], columns.compress(escapes, axis=1)
    return np.array(front)
