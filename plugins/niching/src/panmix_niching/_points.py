"""Individuals as points, and the distances between them, a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from attrs import frozen

from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import blocks

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_LEAF = 64
_MANY_AXES = 10
_BLUR = 1e-6  # Rounding in a matrix product hides smaller distances.
_BLOCK_BYTES = 1 << 21


@frozen(slots=False, eq=False)
class Points:
    """One row for each individual. A subclass says how far apart two rows are."""

    rows: Genes

    def _apart(self, a: Genes, b: Genes) -> Floats:
        """Distances from rows (n, 1, ...) to rows (n, k, ...)."""
        raise NotImplementedError

    def between(self, these: Indices, those: Indices) -> Floats:
        """Distances (n, k) from each of `these` (n,) to its own row of `those` (n, k)."""
        distances = np.empty(those.shape)
        for part in blocks(len(these), those.shape[1] * self.rows[:1].nbytes, _BLOCK_BYTES):
            a, b = self.rows.take(these[part], 0), self.rows.take(those[part], 0)
            distances[part] = self._apart(a[:, None], b)
        return distances

    def around(self, radius: float) -> Iterator[tuple[Indices, Floats]]:
        """Give some rows at a time, with their distances to at least all within `radius`."""
        everyone = np.arange(n := len(self.rows))
        for part in blocks(n, 8 * n, _BLOCK_BYTES):
            yield everyone[part], self._to_all(everyone[part])

    def _to_all(self, these: Indices) -> Floats:
        n = len(self.rows)
        return self.between(these, np.broadcast_to(np.arange(n), (len(these), n)))

    def near(self, these: Indices, radius: float) -> tuple[Indices, Indices]:
        """The pairs closer than `radius`, in order: a place in `these`, and a row."""
        close = np.flatnonzero(self._to_all(these) < radius)
        places, rows = np.divmod(close, len(self.rows))
        return places, rows


def _all_pairs(these: Floats, those: Floats) -> Floats:
    """Straight-line distances. With many variables, a matrix product is the faster way."""
    from scipy.spatial.distance import cdist

    if these.shape[1] < _MANY_AXES or len(those) <= 4 * _LEAF:
        return cdist(these, those)
    squares: Floats = (-2 * these) @ those.T
    squares += np.einsum("ij,ij->i", these, these)[:, None]
    squares += np.einsum("ij,ij->i", those, those)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


class Euclidean(Points):
    """Straight-line distances. A k-d tree keeps far pairs from being measured at all."""

    @cached_property
    def _tree(self) -> KDTree:
        from scipy.spatial import KDTree

        return KDTree(self.rows)

    def _apart(self, a: Genes, b: Genes) -> Floats:
        b -= a
        distances: Floats = np.sqrt(np.einsum("ijk,ijk->ij", b, b))
        return distances

    def around(self, radius: float) -> Iterator[tuple[Indices, Floats]]:
        if len(self.rows) <= 4 * _LEAF:
            yield np.arange(len(self.rows)), _all_pairs(self.rows, self.rows)
            return
        # In the tree's order, consecutive rows lie close together and share their neighbours.
        for members in np.array_split(self._tree.indices, len(self.rows) // _LEAF):
            own = self.rows[members]
            centre = own.mean(axis=0)
            limit = radius + np.linalg.norm(own - centre, axis=1).max()
            others = self.rows[self._tree.query_ball_point(centre, limit)]
            others -= centre
            for part in blocks(len(own), 8 * len(others), 8 * _BLOCK_BYTES):
                yield members[part], _all_pairs(own[part] - centre, others)

    def _to_all(self, these: Indices) -> Floats:
        return _all_pairs(self.rows[these], self.rows)

    def near(self, these: Indices, radius: float) -> tuple[Indices, Indices]:
        if len(self.rows) <= 4 * _LEAF or (self.rows.shape[1] >= _MANY_AXES and radius > _BLUR):
            return super().near(these, radius)
        limit = np.nextafter(radius, 0)
        found: Any = self._tree.query_ball_point(self.rows[these], limit, return_sorted=True)
        return np.arange(len(these)).repeat([len(rows) for rows in found]), np.concatenate(found)


class Hamming(Points):
    """The share of positions that differ."""

    @cached_property
    def _signs(self) -> Genes:
        return np.where(self.rows, np.float32(1), np.float32(-1))

    def _apart(self, a: Genes, b: Genes) -> Floats:
        distances: Floats = (a != b).sum(axis=2) / self.rows.shape[1]
        return distances

    def _to_all(self, these: Indices) -> Floats:
        if self.rows.dtype != bool:
            return super()._to_all(these)
        # As ±1, two strings' product is their agreements less their differences.
        length = self.rows.shape[1]
        distances: Floats = (length - self._signs[these] @ self._signs.T) / np.float64(2 * length)
        return distances.astype(float, copy=False)


class Sets(Points):
    """The share of the larger set's items that the other lacks. Negative entries are no items."""

    def _apart(self, a: Genes, b: Genes) -> Floats:
        both = np.sort(np.concatenate(np.broadcast_arrays(a, b), axis=2))
        shared = ((both[..., 1:] == both[..., :-1]) & (both[..., 1:] >= 0)).sum(axis=2)
        larger = np.maximum((a >= 0).sum(axis=2), (b >= 0).sum(axis=2))
        distances: Floats = (larger - shared) / np.maximum(larger, 1)
        return distances


@frozen(slots=False, eq=False)
class Measured(Points):
    """Distances by a function of two decoded individuals. The rows are their indices."""

    x: Any
    function: Callable[[Any, Any], float]

    def _apart(self, a: Genes, b: Genes) -> Floats:
        pairs = zip(a[:, 0].tolist(), b.tolist(), strict=True)
        given = [[self.function(self.x[i], self.x[j]) for j in row] for i, row in pairs]
        distances = np.array(given, float)
        if distances.shape != b.shape or not (distances >= 0).all():
            raise ValueError(f"distance must give one number of 0 or more, got {given!r:.200}")
        return distances


class Slots(NamedTuple):
    """One part of a composite genome, or all the items of a list.

    Attributes:
        points: A row for each slot of each individual.
        used: (individuals, slots). Which reach the objective.
        weight: How much each slot counts.
    """

    points: Points
    used: Mask
    weight: float


@frozen(slots=False, eq=False)
class Combined(Points):
    """The root mean square of the distances in the parts. The rows are the individuals' indices.

    A slot that only one of two individuals uses is at distance 1. One that neither uses
    is left out.
    """

    parts: list[Slots]

    def _apart(self, a: Genes, b: Genes) -> Floats:
        squares, weights = np.zeros((2, *b.shape))
        for points, used, weight in self.parts:
            for slot in np.flatnonzero(used.any(axis=0)):
                own, other, count = used[a, slot], used[b, slot], used.shape[1]
                distances = points.between(a[:, 0] * count + slot, b * count + slot)
                squares += weight * np.where(own & other, distances * distances, own != other)
                weights += weight * (own | other)
        return np.asarray(np.sqrt(squares / np.maximum(weights, 1)))
