"""Quadratic assignment, read from a file of QAPLIB (Burkard, Karisch and Rendl, 1997)."""

from __future__ import annotations

import os
from itertools import dropwhile

import numpy as np
from attrs import frozen

from panmix import Batch
from panmix.arrays import Floats, Indices
from panmix.draws import blocks
from panmix_permutation import Permutation, as_orders
from panmix_problems import Problem
from panmix_problems._reading import is_number, lines, numbers

MOST_FACILITIES = 1000


@frozen(eq=False)
class Assignment:
    """The flows between facilities, and the distances between the places that they may take.

    Args:
        flows: (n, n), between facilities.
        distances: (n, n), between places.
    """

    flows: Floats
    distances: Floats

    def costs(self, places: Indices) -> Floats:
        """The sum of flow times distance, for each row of the facilities' places.

        Args:
            places: Rows that hold each place once, counted from 0.

        >>> task = Assignment(np.array([[0, 1], [0, 0]]), np.array([[0, 2], [7, 0]]))
        >>> task.costs(np.array([[0, 1], [1, 0]]))
        array([2., 7.])
        """
        if places.shape[1:] != self.flows.shape[:1]:
            raise ValueError(
                f"an assignment needs {len(self.flows)} places, got {places.shape[1:]}"
            )
        places, costs = as_orders(places).astype(np.intp, copy=False), np.empty(len(places))
        for rows in blocks(len(places), self.flows.nbytes):
            apart = self.distances.take(
                places[rows, :, None] * len(self.flows) + places[rows, None]
            )
            costs[rows] = np.einsum("rij,ij->r", apart, self.flows)
        return costs


def read_qap(path: str | os.PathLike[str]) -> Assignment:
    """Read n and then two n × n matrices, for up to 1,000 facilities.

    Lines of text above them are skipped, and so is a best known cost beside n.

    Args:
        path: The file, which may be packed by gzip.
    """
    rows = dropwhile(lambda row: not is_number(row[1][0]), lines(path))
    if (first := next(rows, None)) is None:
        raise ValueError(f"{path} has no line that starts with the number of facilities")
    head = numbers(path, *first)
    if not (1 <= head[0] <= MOST_FACILITIES and head[0].is_integer()):
        raise ValueError(
            f"{path}, line {first[0]}: expected 1 to {MOST_FACILITIES:,} facilities, "
            f"got {head[0]:g}"
        )
    n, entries = int(head[0]), head[1:].tolist() if len(head) > 3 else []
    wanted = f"{n} facilities need two matrices, {2 * n * n:,} numbers"
    for line, words in rows:
        if len(entries) + len(words) > 2 * n * n:
            raise ValueError(f"{path}, line {line}: {wanted}, got more")
        entries += numbers(path, line, words).tolist()
    if len(entries) != 2 * n * n:
        raise ValueError(f"{path}: {wanted}, got {len(entries):,}")
    return Assignment(*np.reshape(entries, (2, n, n)))


def qap(path: str | os.PathLike[str]) -> Problem:
    """The cheapest places for facilities, from a QAPLIB file of n and two matrices.

    Args:
        path: As for `read_qap`.
    """
    task = read_qap(path)
    return Problem(objective=Batch(task.costs), genome=Permutation(len(task.flows)))
