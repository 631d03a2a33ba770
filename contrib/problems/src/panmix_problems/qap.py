"""Quadratic assignment, read from a file of QAPLIB (Burkard, Karisch and Rendl, 1997)."""

from __future__ import annotations

import os

import numpy as np
from attrs import frozen

from panmix import Batch
from panmix.arrays import Floats, Indices
from panmix.draws import blocks
from panmix_permutation import Permutation
from panmix_problems import Problem
from panmix_problems._reading import is_number, lines, numbers

MOST_FACILITIES = 1000


@frozen(eq=False)
class Assignment:
    """The flows between facilities, and the distances between the places that they may take."""

    flows: Floats
    distances: Floats

    def costs(self, places: Indices) -> Floats:
        """The sum of flow times distance, for each row of the facilities' places.

        >>> task = Assignment(np.array([[0, 1], [0, 0]]), np.array([[0, 2], [7, 0]]))
        >>> task.costs(np.array([[0, 1], [1, 0]]))
        array([2., 7.])
        """
        costs = np.empty(len(places))
        for rows in blocks(len(places), self.flows.nbytes):
            apart = self.distances.take(
                places[rows, :, None] * len(self.flows) + places[rows, None]
            )
            costs[rows] = np.einsum("rij,ij->r", apart, self.flows)
        return costs


def read_qap(path: str | os.PathLike[str]) -> Assignment:
    """Read n and then two n × n matrices, for up to 1,000 facilities.

    Lines of text above them are skipped, and so is a best known cost beside n.
    """
    rows = list(lines(path))
    first = next((i for i, (_, words) in enumerate(rows) if is_number(words[0])), None)
    if first is None:
        raise ValueError(f"{path} has no line that starts with the number of facilities")
    head, *rest = (numbers(path, *row) for row in rows[first:])
    if not (1 <= head[0] <= MOST_FACILITIES and head[0].is_integer()):
        raise ValueError(
            f"{path}, line {rows[first][0]}: expected 1 to {MOST_FACILITIES:,} facilities, "
            f"got {head[0]:g}"
        )
    n, entries = int(head[0]), np.concatenate([head[1:] if len(head) > 3 else [], *rest])
    if len(entries) != 2 * n * n:
        raise ValueError(
            f"{path}: {n} facilities need two matrices, {2 * n * n:,} numbers, got {len(entries):,}"
        )
    return Assignment(*entries.reshape(2, n, n))


def qap(path: str | os.PathLike[str]) -> Problem:
    """The cheapest places for facilities, from a QAPLIB file of n and two matrices."""
    task = read_qap(path)
    return Problem(objective=Batch(task.costs), genome=Permutation(len(task.flows)))
