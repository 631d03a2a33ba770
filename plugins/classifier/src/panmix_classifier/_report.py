"""A system's rules as a table for a person."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Genes
from panmix_classifier._rules import Rule


def rule_table(given: list[Rule], statistics: dict[str, Genes], most: int | None) -> str:
    """The `most` best distinct rules, ranked by the sum of the first statistic."""
    rules, kind, copies = np.unique([*map(str, given)], return_inverse=True, return_counts=True)
    (ranked, totals), *others = ((k, np.bincount(kind, v)) for k, v in statistics.items())
    columns = {ranked: totals} | {name: sums / copies for name, sums in others}
    columns |= {"copies": copies} if (copies > 1).any() else {}
    order, width = np.argsort(-totals, kind="stable")[:most], max(map(len, ["rule", *rules]))
    floats = {name for name, column in statistics.items() if column.dtype == float}
    lines = ["rule".ljust(width) + "".join(f"{name:>12}" for name in columns)]
    for row in order:
        cells = (f"{v[row]:12.{2 * (k in floats)}f}" for k, v in columns.items())
        lines.append(rules[row].ljust(width) + "".join(cells))
    left = len(rules) - len(order)
    return "\n".join(lines + [f"and {left:,} more"] * (left > 0))
