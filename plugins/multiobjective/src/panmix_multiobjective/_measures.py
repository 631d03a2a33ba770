"""Judging a front, and choosing from it. Values are in the user's own sign and units."""

from __future__ import annotations

import math

import numpy as np

from panmix.arrays import Floats, Indices
from panmix_multiobjective._archive import normalised, spread
from panmix_multiobjective._dominance import costs_of, nondominated
from panmix_multiobjective._table import Maximize, PerObjective, Table, Values

_MOST_EXACT = 6  # The time for a hypervolume grows exponentially with the objectives.
_MOST_ESTIMATED = 31  # The limit of moocore.


def hypervolume(values: Values, reference: PerObjective, *, maximize: Maximize = None) -> float:
    """Hypervolume: the volume that a front dominates, up to a point (Zitzler and Thiele, 1998).

    More is better. Choose it to compare runs when the true front is unknown. It is exact up to
    6 objectives, and estimated up to 31.

    Args:
        values: A front or a population, whose infeasible points count for nothing, or a table with
            a column for each objective.
        reference: A bad value of each objective, in their order or by name. Only the points that
            beat it on all of them count.
        maximize: Whether a table's objectives are maximised: one answer, or one for each.

    >>> hypervolume([[2, 10], [4, 6], [8, 4]], reference=[10, 12])
    44.0
    >>> hypervolume([[2, 10], [4, 16]], reference=[5, 0], maximize=[False, True])
    36.0
    """
    import moocore

    table = Table.of("values", values, maximize)
    point = table.per_objective("reference", reference)
    if len(point) > _MOST_ESTIMATED:
        raise ValueError(f"hypervolume takes up to {_MOST_ESTIMATED} objectives, got {len(point)}")
    gains = (table.values[table.feasible] - point) * table.signs
    gains = gains[(gains > 0).all(axis=1)]
    if not len(gains):
        return 0.0
    if len(point) <= _MOST_EXACT:
        return float(moocore.hypervolume(-gains, ref=0))
    # The estimate samples directions, which cover a box evenly only if it is a cube.
    sides = gains.max(axis=0)
    return float(moocore.hv_approx(-gains / sides, ref=0) * sides.prod())


def igd(values: Values, front: Values) -> float:
    """Inverted generational distance, IGD (Coello and Reyes Sierra, 2004).

    It is the mean distance from each point of the true front to the nearest that was found, in the
    objectives' own units. Less is better. Choose it when the true front is known.

    Args:
        values: A front or a population, or a table with a column for each objective. Infeasible
            points count for nothing, and without any others the distance is infinite.
        front: The true front, likewise.

    >>> igd([[0, 1]], front=[[0, 1], [3, 5]])
    2.5
    """
    import moocore

    found = Table.of("values", values)
    true = Table.of("front", front, columns=len(found.signs))
    if not true.feasible.any():
        raise ValueError("front must have a feasible point")
    if not found.feasible.any():
        return math.inf
    return float(moocore.igd(found.values[found.feasible], ref=true.values[true.feasible]))


def compromise(
    values: Values, weights: PerObjective | None = None, *, maximize: Maximize = None
) -> int:
    """Compromise programming: the row whose worst weighted shortfall is least (Zeleny, 1973).

    A shortfall runs from 0 at the front's best on an objective to 1 at its worst, so units do not
    matter. Unlike a weighted sum, this can choose from a hollow part of the front.

    Args:
        values: A front or a population, or a table with a column for each objective. The choice is
            nondominated, and feasible if any point is.
        weights: How much each objective matters, in their order or by name. Equal by default.
        maximize: Whether a table's objectives are maximised: one answer, or one for each.

    >>> plans = [[2, 10], [4, 6], [8, 4], [9, 5]]
    >>> compromise(plans), compromise(plans, weights=[1, 9])
    (1, 2)
    """
    table = Table.of("values", values, maximize)
    rows, costs = _front(table)
    scale = np.ones(costs.shape[1]) if weights is None else table.per_objective("weights", weights)
    if (scale < 0).any() or not scale.any():
        raise ValueError(f"weights must be 0 or more, and not all 0, got {weights!r:.200}")
    shortfalls = normalised(costs) * (scale / scale.max())
    # Rounding keeps a change of units from settling a tie.
    total, worst = shortfalls.sum(axis=1).round(12), shortfalls.max(axis=1).round(12)
    return int(rows[np.lexsort((*costs.T, total, worst))[0]])


def thin(values: Values, size: int, *, maximize: Maximize = None) -> Indices:
    """Subset selection: the rows of a few well-spread nondominated points, for a shortlist.

    The best on each objective are among them. Time grows with the square of the front.

    Args:
        values: A front or a population, or a table with a column for each objective. The choices
            are feasible if any point is.
        size: The most rows to give.
        maximize: Whether a table's objectives are maximised: one answer, or one for each.

    >>> thin([[0, 9], [1, 8], [4, 4], [5, 5], [9, 0]], size=3)
    array([0, 2, 4])
    """
    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"size must be a whole number of at least 1, got {size!r:.200}")
    rows, costs = _front(Table.of("values", values, maximize))
    return rows[spread(costs, size)]


def _front(table: Table) -> tuple[Indices, Floats]:
    """The rows of the distinct nondominated points, and their costs."""
    scored = np.isfinite(table.values).all(axis=1)
    rows = np.flatnonzero(table.feasible if table.feasible.any() else scored)
    if not len(rows):
        raise ValueError("values has no point to choose: every evaluation failed")
    costs = costs_of(table.values[rows] * table.signs)
    first = nondominated(costs)
    return rows[first], costs[first]
