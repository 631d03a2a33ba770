"""An instance of the travelling salesman problem."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Floats
from panmix.draws import blocks
from panmix_permutation import as_orders
from panmix_tsp import _distances
from panmix_tsp._distances import Graph

MOST_POINTS = 200_000
MOST_ROWS = 10_000
METRICS = {
    "EXACT": _distances.EXACT,
    "EUC_2D": _distances.ROUNDED,
    "EUC_3D": _distances.ROUNDED,
    "CEIL_2D": _distances.CEILED,
    "ATT": _distances.PSEUDO,
    "GEO": _distances.GLOBE,
}
_NEIGHBOURS = 32
_LARGEST = 1e100
_TSPLIB_PI = 3.141592


def as_table(values: Any) -> Floats:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        raise ValueError(f"cities need a table of numbers, got {values!r:.200}") from None


def _copy(values: ArrayLike | None) -> Floats | None:
    return None if values is None else as_table(values).copy()


def _locked(table: Floats) -> Floats:
    """An edit would get past the checks, and leave what was worked out from the table stale."""
    table.flags.writeable = False
    return table


@frozen(eq=False, repr=False, slots=False)
class Cities:
    """Cities, numbered from 0, and the distances between them. The arrays are read-only.

    Args:
        coordinates: (n, 2) or (n, 3), for up to 200,000 cities. Beside a matrix, only for plots.
        matrix: (n, n), from row to column, for up to 10,000 cities. The diagonal is ignored.
        metric: How coordinates give distances: "EXACT" is Euclidean, and the others are
            TSPLIB's "EUC_2D", "EUC_3D", "CEIL_2D", "ATT" and "GEO", which give whole numbers.
        name: Shown in plots and written to tour files.

    >>> Cities([(0, 0), (3, 0), (3, 4)]).length([0, 1, 2])
    12.0
    """

    coordinates: Floats | None = field(default=None, converter=_copy)
    matrix: Floats | None = field(default=None, converter=_copy, kw_only=True)
    metric: str = field(default="EXACT", kw_only=True)
    name: str = field(default="", kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.metric not in METRICS:
            raise ValueError(f"the metric must be one of {list(METRICS)}, got {self.metric!r:.200}")
        if self.matrix is not None:
            _check_matrix(self.matrix)
            _locked(self.matrix)
        elif self.coordinates is None:
            raise ValueError("Cities needs coordinates or a matrix")
        if self.coordinates is not None:
            _check_points(_locked(self.coordinates))
            if len(self.coordinates) != len(self):
                raise ValueError(f"{len(self)} cities have {len(self.coordinates)} coordinates")

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<Cities {self.name!r}: {len(self):,}>"

    @cached_property
    def symmetric(self) -> bool:
        """Whether each distance is the same as the one back, rounding errors apart."""
        if (matrix := self.matrix) is None:
            return True
        parts = blocks(len(matrix), matrix[0].nbytes, 1 << 22)
        return all(np.allclose(matrix[rows], matrix.T[rows], 1e-13, 0) for rows in parts)

    def length(self, tour: ArrayLike) -> float:
        """The length of a round trip that visits each city once.

        Args:
            tour: The cities' numbers, in the order of the visits.
        """
        return float(self.lengths(np.asarray(tour)[None])[0])

    def lengths(self, tours: ArrayLike) -> Floats:
        """The length of each row's round trip: the objective, for `panmix.Batch`.

        Args:
            tours: A tour in each row.
        """
        shape = np.shape(tours)
        if len(shape) != 2 or shape[1] != len(self):
            raise ValueError(f"a tour needs {len(self)} cities, got the shape {shape[1:]}")
        lengths = np.empty(shape[0])
        _distances.measure(self._table, self._rule, as_orders(tours).astype(np.int32), lengths)
        return lengths

    @cached_property
    def _graph(self) -> Graph:
        near = _distances.neighbours(self._table, self._rule, min(_NEIGHBOURS, len(self) - 1))
        return Graph(self._table, self._rule, not self.symmetric, near)

    @property
    def _rule(self) -> int:
        return METRICS[self.metric] if self.matrix is None else _distances.MATRIX

    @cached_property
    def _table(self) -> Floats:
        if self.matrix is not None:
            return self.matrix
        given = np.asarray(self.coordinates)
        if self.metric != "GEO":
            return _locked(np.pad(given, [(0, 0), (0, 3 - given.shape[1])]))
        minutes, degrees = np.modf(given[:, :2].T)
        north, east = _TSPLIB_PI * (degrees + 5 * minutes / 3) / 180
        across = np.cos(north)
        on_sphere = across * np.cos(east), across * np.sin(east), np.sin(north)
        return _locked(np.column_stack(on_sphere))


def _check_points(points: Floats) -> None:
    if points.ndim != 2 or points.shape[1] not in (2, 3) or not 1 <= len(points) <= MOST_POINTS:
        raise ValueError(
            f"coordinates must be 2 or 3 numbers for each of 1 to {MOST_POINTS:,} cities, "
            f"got the shape {points.shape}"
        )
    if not (sound := (abs(points) <= _LARGEST).all(axis=1)).all():
        city = sound.argmin()
        raise ValueError(f"coordinates must be finite, up to 1e100: city {city} has {points[city]}")


def _check_matrix(matrix: Floats) -> None:
    if matrix.ndim != 2 or not 1 <= len(matrix) == matrix.shape[1] <= MOST_ROWS:
        raise ValueError(
            f"the matrix must be square, with 1 to {MOST_ROWS:,} rows, got the shape {matrix.shape}"
        )
    np.fill_diagonal(matrix, 0)
    if not (sound := (matrix >= 0) & (matrix <= _LARGEST)).all():
        a, b = divmod(sound.argmin(), len(matrix))
        raise ValueError(
            f"distances must be 0 to 1e100, got {matrix[a, b]} from city {a} to city {b}: "
            "give a road that does not exist a large length"
        )
