"""Reading a store without its objective, also while its run goes on."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import History, Snapshot
from panmix.arrays import Genes
from panmix_store._entries import Entry, read_entries, unpack
from panmix_store._facts import read_facts
from panmix_store._file import Damage, blaming, count_evaluations, reading

_PAGE = 10_000  # Rows read at a time: a reader that lingers would make the run's log grow.


@frozen(eq=False, kw_only=True)
class StoredRun:
    """A store as it was when `read_store` opened it. Values are in the user's own sign.

    Attributes:
        x: The best individual, as for a Result, or None if there is no score yet. One that is
            not an array of numbers comes back as JSON would hold it.
        value: What the objective gave for `x`, or None.
        feasible: Whether `x` keeps the constraints.
        evaluations: How many are stored.
        failures: How many of them gave no score.
        stop_reason: None while the run goes on, and after a kill.
        seed: Of the run.
        history: Up to the latest snapshot, or None before the first population is scored.
        configuration: `genome`, `algorithm`, `maximize`, `objectives`, `version`, and `sessions`,
            which has the time, limits and package versions of each start.
        path: Of the file.
    """

    x: Any
    value: Any
    feasible: bool
    evaluations: int
    failures: int
    stop_reason: str | None
    seed: int
    history: History | None = field(repr=False)
    configuration: dict[str, Any] = field(repr=False)
    path: Path = field(repr=False)
    _layouts: dict[str, Any] = field(repr=False)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each evaluation as a flat dict, in the order they finished, for `pandas.DataFrame`."""
        objectives = self.configuration["objectives"]
        for entry in self._entries():
            with blaming(self.path):
                x, numbers = entry.individual(self._layouts), _numbers(entry)
            values = numbers[:objectives] if objectives > 1 else numbers[0]
            yield {
                "generation": entry.generation,
                "seconds": entry.seconds,
                **_spread("x", x.ravel().tolist() if isinstance(x, np.ndarray) else x),
                **_spread("value", values),
                **_spread("constraint", numbers[objectives:]),
                "feasible": entry.violation == 0,
                "failure": entry.failure,
            }

    def arrays(self) -> dict[str, Genes]:
        """Every evaluation along axis 0, in the order they finished.

        The keys are `x`, `genes`, `values`, `constraints`, `feasible`, `failure`, `generation`
        and `seconds`. Values and constraints are NaN where there is a failure.
        """
        with blaming(self.path):
            return self._arrays(list(self._entries()), self.configuration["objectives"])

    def _arrays(self, entries: list[Entry], objectives: int) -> dict[str, Genes]:
        width = max((len(entry.scores) // 8 for entry in entries), default=objectives)
        numbers = np.full((len(entries), width), np.nan)
        scored = [row for row, entry in enumerate(entries) if entry.failure is None]
        numbers[scored] = unpack(
            [entries[row].scores for row in scored], {"dtype": "<f8", "shape": [width]}
        )
        if self._layouts["x"] and not any(isinstance(entry.x, str) for entry in entries):
            x = unpack([entry.x or entry.genes for entry in entries], self._layouts["x"])
        else:
            x = np.fromiter((entry.individual(self._layouts) for entry in entries), object)
        return {
            "x": x,
            "genes": unpack([entry.genes for entry in entries], self._layouts["genes"]),
            "values": numbers[:, :objectives] if objectives > 1 else numbers[:, 0],
            "constraints": numbers[:, objectives:],
            "feasible": np.array([entry.violation == 0 for entry in entries], bool),
            "failure": np.array([entry.failure for entry in entries], object),
            "generation": np.array([entry.generation for entry in entries], np.intp),
            "seconds": np.array([entry.seconds for entry in entries], float),
        }

    def _entries(self) -> Iterator[Entry]:
        for start in range(0, self.evaluations, _PAGE):
            with reading(self.path) as file:
                if file is None:
                    raise FileNotFoundError(f"{self.path} has gone")
                last = min(start + _PAGE, self.evaluations)
                page = list(read_entries(file, "id > ? AND id <= ?", start, last))
            if len(page) < last - start:
                raise ValueError(f"{self.path} is damaged: evaluations are missing")
            yield from page


def read_store(path: str | os.PathLike[str]) -> StoredRun:
    """Read what a `Store` has written so far. It needs neither the objective nor the genome.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_store import Store
    >>> _ = panmix.maximize(sum, Bits(3), evaluations=99, seed=1, plugins=[Store("three.db")])
    >>> stored = read_store("three.db")
    >>> stored.x, stored.value
    (array([ True,  True,  True]), 3.0)
    """
    with reading(place := Path(path).expanduser().absolute()) as file:
        if file is None:
            raise FileNotFoundError(f"there is no store at {path}")
        facts = read_facts(file)
        ranking = f"violation, value {'DESC' if facts['maximize'] else 'ASC'}, serial"
        best = next(read_entries(file, f"failure IS NULL ORDER BY {ranking} LIMIT 1"), None)
        values = best and best.numbers[: facts["objectives"]]
        history = file.execute("SELECT npz FROM archives WHERE name = 'history'").fetchone()
        shown = ("genome", "algorithm", "maximize", "objectives", "version", "sessions")
        return StoredRun(
            x=best and best.individual(facts["layouts"]),
            value=values and (np.array(values) if values[1:] else values[0]),
            feasible=best is not None and best.violation == 0,
            evaluations=count_evaluations(file),
            failures=file.execute("SELECT count(failure) FROM evaluations").fetchone()[0],
            stop_reason=facts["sessions"][-1]["stop_reason"],
            seed=facts["seed"],
            history=history and _history(history[0]),
            configuration={name: facts[name] for name in shown},
            path=place,
            layouts=facts["layouts"],
        )


def _history(archive: bytes) -> History:
    try:
        return History(**Snapshot.from_bytes(archive).state())
    except (TypeError, ValueError):
        raise Damage("its history cannot be read") from None


def _numbers(entry: Entry) -> list[float]:
    return [number if entry.failure is None else np.nan for number in entry.numbers]


def _spread(name: str, value: Any) -> dict[str, Any]:
    """A column for each item of a list or dict."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {f"{name}_{key}": item for key, item in items}
    return {name: value}
