"""Moving the threshold of a condition to the best of all places between two rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from panmix.arrays import Floats, Indices
from panmix_sklearn._classifier_columns import between
from panmix_sklearn._coverage import Coverage, Words

_OPPOSITES = {"<=": ">", ">": "<="}


class Thresholds:
    """Refines the conditions `<=` and `>`, each by one sweep over the rows in a column's order."""

    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage
        self._orders: dict[int, Indices] = {}

    def refine(
        self, at: int, rows: Words, label: int, merit: Callable[[Floats, Floats], Floats]
    ) -> int:
        """The condition like the one `at` that has the highest merit on these rows.

        `merit(hits, others)` is given, for each threshold, the weight of the rows that meet it in
        the class `label`, and in the other classes.
        """
        coverage = self._coverage
        if not at or (condition := coverage.conditions[at - 1]).relation not in _OPPOSITES:
            return at
        order = self._order(condition.column)
        order = order[coverage.unpack(rows).take(order)][:: 1 if condition.relation == "<=" else -1]
        values, labels = coverage.columns[condition.column].values[order], coverage.labels[order]
        if not len(gaps := np.flatnonzero(values[:-1] != values[1:])):
            return at
        weights, own = coverage.weights[labels], labels == label
        merits = merit((weights * own).cumsum()[gaps], (weights * ~own).cumsum()[gaps])
        best = gaps[merits == merits.max()]
        gap = best[len(best) // 2]
        threshold = between(*sorted(values[gap : gap + 2].tolist()))
        return coverage.index(condition._replace(value=threshold))

    def opposite(self, at: int) -> int:
        """The condition with the same threshold the other way round, or 0 if it has none."""
        condition = self._coverage.conditions[at - 1]
        other = _OPPOSITES.get(condition.relation)
        return self._coverage.index(condition._replace(relation=other)) if other else 0

    def _order(self, column: int) -> Indices:
        """The rows that have a value, by rising value."""
        if column not in self._orders:
            values = self._coverage.columns[column].values
            self._orders[column] = np.argsort(values, kind="stable")[: (~np.isnan(values)).sum()]
        return self._orders[column]
