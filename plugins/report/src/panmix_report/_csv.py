"""A run's history as CSV."""

from __future__ import annotations

import csv
import math
import os

import numpy as np

from panmix import Result


def write_history(result: Result, path: str | os.PathLike[str]) -> None:
    """Write `result.history` as CSV, with every digit, replacing a file that is there.

    The columns are generation, evaluations, best, mean, online and offline. Several objectives
    give best_1, best_2 and so on. A cell is empty where there was nothing to report yet.
    """
    history, measures = result.history, ["best", "mean", "online", "offline"]
    table = np.column_stack([getattr(history, measure) for measure in measures])
    if (count := np.size(result.value)) > 1:
        measures = [f"{measure}_{k + 1}" for measure in measures for k in range(count)]
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["generation", "evaluations", *measures])
        for generation, (spent, row) in enumerate(zip(history.evaluations, table, strict=True)):
            writer.writerow(
                [generation, spent, *("" if math.isnan(v) else v for v in row.tolist())]
            )
