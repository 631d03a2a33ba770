"""Distances and nearest neighbours, as the compiled loops see them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from panmix.arrays import Floats, Genes
from panmix_permutation import kernel, wide

MATRIX, EXACT, ROUNDED, CEILED, PSEUDO, GLOBE = range(6)
_EARTH_RADIUS = 6378.388


class Atlas(NamedTuple):
    """What the kernels know of an instance.

    Attributes:
        table: The matrix, or a point for each city.
        rule: How the table gives a distance.
        directed: Whether a distance may differ from the one back.
        near: For each city, those that are closest to go to, the closest first.
    """

    table: Floats
    rule: int
    directed: bool
    near: Genes


@kernel
def distance(table: Floats, rule: int, a: int, b: int) -> float:
    if rule == MATRIX:
        return float(table[a, b])
    squared = _squared(table, a, b)
    if rule == ROUNDED:
        return float(np.floor(math.sqrt(squared) + 0.5))
    if rule == EXACT:
        return math.sqrt(squared)
    if rule == GLOBE:  # The arc over a chord of the unit sphere.
        return float(np.floor(2 * _EARTH_RADIUS * math.asin(min(math.sqrt(squared) / 2, 1)) + 1))
    return float(np.ceil(math.sqrt(squared / 10 if rule == PSEUDO else squared)))


@kernel
def _squared(points: Floats, a: int, b: int) -> float:
    x, y, z = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1], points[a, 2] - points[b, 2]
    return float(x * x + y * y + z * z)


@kernel
def measure(table: Floats, rule: int, tours: Genes, lengths: Floats) -> None:
    for row in range(len(tours)):
        total, last = 0.0, wide(tours[row, -1])
        for i in range(tours.shape[1]):
            city = wide(tours[row, i])
            total += distance(table, rule, last, city)
            last = city
        lengths[row] = total


def neighbours(table: Floats, rule: int, count: int) -> Genes:
    """The `count` closest others of each city."""
    near = np.empty((len(table), count), np.int32)
    if rule == MATRIX:
        for city, row in enumerate(table):
            others = np.argpartition(row, count)[: count + 1]
            others = np.sort(others[others != city][:count])
            near[city] = others[row[others].argsort(kind="stable")]
    elif count:
        along = table[:, table.std(axis=0).argmax()]
        order = along.argsort(kind="stable")
        _sweep(table[order], along[order], near, np.empty(count))
        near[order] = order[near]
    return near


@kernel
def _sweep(points: Floats, along: Floats, near: Genes, gaps: Floats) -> None:
    """Look both ways along the sorted axis, until the step on it alone is too long."""
    n = len(points)
    for city in range(n):
        gaps[:] = np.inf
        for offset in range(1, n):
            hopeful = False
            for other in (city - offset, city + offset):
                if 0 <= other < n and (along[other] - along[city]) ** 2 < gaps[-1]:
                    hopeful, gap, k = True, _squared(points, city, other), len(gaps) - 1
                    if gap < gaps[k]:
                        while k and gap < gaps[k - 1]:
                            gaps[k], near[city, k] = gaps[k - 1], near[city, k - 1]
                            k -= 1
                        gaps[k], near[city, k] = gap, other
            if not hopeful:
                break
