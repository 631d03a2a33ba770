"""Judging a front, and choosing from it. Values are in the user's own sign and units."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from panmix.arrays import Floats, Indices
from panmix_multiobjective._archive import spread
from panmix_multiobjective._dominance import costs_of, nondominated

_MOST_EXACT = 6  # The time for a hypervolume grows exponentially with the objectives.


def _table(name: str, values: ArrayLike, columns: int | None = None) -> Floats:
    try:
        table = np.array(values, float)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be a table of numbers, such as result.front.values, got {values!r:.200}"
        ) from None
    if table.ndim != 2 or not table.size or table.shape[1] != (columns or table.shape[1]):
        each = f"{columns} numbers" if columns else "a column for each objective"
        raise ValueError(f"{name} must have rows with {each}, got the shape {np.shape(values)}")
    if not np.isfinite(table).all():
        raise ValueError(f"{name} must be finite: leave out failed points, as result.front does")
    return table


def _point(name: str, values: ArrayLike, objectives: int) -> Floats:
    point = np.array(values, float)
    if point.shape != (objectives,) or not np.isfinite(point).all():
        raise ValueError(f"{name} must be {objectives} finite numbers, got {values!r:.200}")
    return point


def _front(values: ArrayLike, maximize: bool) -> tuple[Indices, Floats]:
    """The rows of the distinct nondominated values, and their costs."""
    costs = costs_of(_table("values", values) * (1 if maximize else -1))
    rows = np.flatnonzero(nondominated(costs))
    return rows, costs[rows]


def hypervolume(values: ArrayLike, reference: ArrayLike, *, maximize: bool = False) -> float:
    """The volume between a front and a `reference` point that is worse on every objective.

    More is better (Zitzler and Thiele, 1998). It is exact up to 6 objectives, and estimated to 31.

    >>> hypervolume([[2, 10], [4, 6], [8, 4]], reference=[10, 12])
    44.0
    """
    import moocore

    table = _table("values", values)
    point = _point("reference", reference, table.shape[1])
    measure = moocore.hypervolume if len(point) <= _MOST_EXACT else moocore.hv_approx
    return float(measure(table, ref=point, maximise=maximize))


def igd(values: ArrayLike, front: ArrayLike) -> float:
    """The mean distance from each point of the true `front` to the nearest of the values.

    This is the inverted generational distance (Coello and Reyes Sierra, 2004). Less is better.

    >>> igd([[0, 1]], front=[[0, 1], [3, 5]])
    2.5
    """
    import moocore

    table = _table("values", values)
    return float(moocore.igd(table, ref=_table("front", front, table.shape[1])))


def compromise(
    values: ArrayLike, weights: ArrayLike | None = None, *, maximize: bool = False
) -> int:
    """The row of the nondominated point whose worst weighted shortfall is least (Zeleny, 1973).

    A shortfall runs from 0 at the front's best on an objective to 1 at its worst, so units do not
    matter. Unlike a weighted sum, this can choose from a hollow part of the front.

    >>> plans = [[2, 10], [4, 6], [8, 4], [9, 5]]
    >>> compromise(plans), compromise(plans, weights=[1, 9])
    (1, 2)
    """
    rows, costs = _front(values, maximize)
    objectives = costs.shape[1]
    scale = np.ones(objectives) if weights is None else _point("weights", weights, objectives)
    if (scale < 0).any() or not scale.any():
        raise ValueError(f"weights must be 0 or more, and not all 0, got {weights!r:.200}")
    extent = np.ptp(costs, axis=0)
    shortfalls = (costs - costs.min(axis=0)) / np.where(extent, extent, 1) * (scale / scale.max())
    return int(rows[np.lexsort((*costs.T, shortfalls.sum(axis=1), shortfalls.max(axis=1)))[0]])


def thin(values: ArrayLike, size: int, *, maximize: bool = False) -> Indices:
    """The rows of up to `size` nondominated points that are well spread, as `Archived` keeps them.

    Time grows with the square of the front.

    >>> thin([[0, 9], [1, 8], [4, 4], [5, 5], [9, 0]], size=3)
    array([0, 2, 4])
    """
    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"size must be a whole number of at least 1, got {size!r:.200}")
    rows, costs = _front(values, maximize)
    return rows[spread(costs, size)]
