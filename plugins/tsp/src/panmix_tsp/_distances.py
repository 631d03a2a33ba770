"""Distances and nearest neighbours, as the compiled loops see them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from panmix.arrays import Floats, Genes
from panmix.draws import blocks
from panmix_kernel import kernel, wide

MATRIX, EXACT, ROUNDED, CEILED, PSEUDO, GLOBE = range(6)
_EARTH_RADIUS = 6378.388


class Graph(NamedTuple):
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
    x, y, z = table[a, 0] - table[b, 0], table[a, 1] - table[b, 1], table[a, 2] - table[b, 2]
    squared = x * x + y * y + z * z
    if rule == ROUNDED:
        return float(np.floor(math.sqrt(squared) + 0.5))
    if rule == EXACT:
        return math.sqrt(squared)
    if rule == GLOBE:  # The arc over a chord of the unit sphere.
        return float(np.floor(2 * _EARTH_RADIUS * math.asin(min(math.sqrt(squared) / 2, 1)) + 1))
    return float(np.ceil(math.sqrt(squared / 10 if rule == PSEUDO else squared)))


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
    n = len(table)
    near = np.empty((n, count), np.int32)
    if rule == MATRIX:
        for city, row in enumerate(table):
            others = np.flatnonzero(row <= np.partition(row, count)[count])  # With all ties.
            others = others[others != city]
            near[city] = others[row[others].argsort(kind="stable")[:count]]
    elif count:
        from scipy.spatial import KDTree

        # A tiny fourth coordinate parts cities that coincide, so that each is its own closest.
        tree = KDTree(np.column_stack([table, np.arange(n) * 1e-150]))
        for part in blocks(n, 16 * count, 1 << 20):
            cities = tree.indices[part]  # In the tree's order, its nodes stay in the cache.
            _, closest = tree.query(tree.data[cities], count + 1)
            near[cities] = np.asarray(closest)[:, 1:]
    return near
