"""Reading a store without its objective, also while its run goes on."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Failure, History, Layout, Score, Snapshot
from panmix.arrays import Genes
from panmix_store._entries import Entry, read_entries, unpack
from panmix_store._facts import read_facts
from panmix_store._file import Damage, blaming, count_evaluations, reading, warn_of_missing_log
from panmix_store._sample import best_entry
from panmix_store._scores import as_returned, headings_of, named_scores, score_tables

_PAGE = 10_000  # Rows read at a time: a reader that lingers would make the run's log grow.


@frozen(eq=False, kw_only=True)
class StoredRun:
    """A stored run, as it was when `read_store` opened it. Values are in the user's own sign.

    Args:
        x: The best individual, as for a Result, or None if there is no score yet. One that is
            not an array of numbers comes back as JSON would hold it.
        value: What the objective gave for `x`, or None.
        standard_error: Under noise, that of `value`, which is then the mean that the run last
            reported and not its luckiest score. Otherwise None.
        feasible: Whether `x` keeps the constraints.
        constraints: The inequalities and then the equalities at `x`: a dict if they have names,
            or else an array. None if there is no score yet.
        extras: The objective's other outputs at `x`, by name.
        evaluations: How many are stored.
        failures: How many of them gave no score.
        stop_reason: None while the run goes on, and after a kill.
        seed: Of the run.
        history: Up to the latest snapshot, or None before the first population is scored.
        configuration: `genome`, `algorithm`, `maximize`, `objectives`, `version`, and `sessions`,
            which has the time, limits and package versions of each start.
        layout: The names and directions of the objectives, and the names of the constraints.
        path: Of the file.
        layouts: The `dtype` and `shape` in which the genes and `x` are stored.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> from panmix_store import Store
    >>> beam = lambda p: panmix.Score({"mass": 3 * p["ribs"]}, {"sag": 4 - p["ribs"]})
    >>> options = {"evaluations": 1, "start": {"ribs": 5}, "plugins": [Store("beam.db")]}
    >>> _ = panmix.minimize(beam, Space(ribs=Int(1, 9)), **options)
    >>> (row,) = read_store("beam.db").rows()
    >>> row["x_ribs"], row["mass"], row["sag"]
    (5, 15.0, -1.0)
    """

    x: Any
    value: Any
    standard_error: Any = field(repr=False)
    feasible: bool
    constraints: Any = field(repr=False)
    extras: dict[str, Any] = field(repr=False)
    evaluations: int
    failures: int
    stop_reason: str | None
    seed: int
    history: History | None = field(repr=False)
    configuration: dict[str, Any] = field(repr=False)
    layout: Layout = field(repr=False)
    path: Path = field(repr=False)
    _layouts: dict[str, Any] = field(repr=False)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each evaluation as a dict, in the order they finished, for `pandas.DataFrame`.

        Variables are `x_NAME`, or `x_0` and so on. Objectives, constraints and extras have their
        own names, with `_` after one that is taken. Unnamed ones are `value`, or `value_0` and so
        on, and `constraint_0` and so on.
        """
        headings = headings_of(self.layout)
        for entry in self._entries():
            with blaming(self.path):
                x, extras = entry.individual(self._layouts), entry.outputs()
                values, limits = score_tables([entry], self.layout)
            row = {"generation": entry.generation, "seconds": entry.seconds}
            row |= _spread("x", x.ravel().tolist() if isinstance(x, np.ndarray) else x)
            last = {"feasible": entry.violation == 0, "failure": entry.failure}
            numbers = zip(headings, values[0].tolist() + limits[0].tolist(), strict=True)
            for name, value in (*numbers, *extras.items()):
                while name in row or name in last:
                    name += "_"
                row[name] = value
            yield row | last

    def arrays(self) -> dict[str, Genes]:
        """Every evaluation along axis 0, in the order they finished.

        The keys are `x`, `genes`, `values`, `constraints`, `extras`, `feasible`, `failure`,
        `generation` and `seconds`. Values and constraints have the columns that `layout` names,
        and are NaN where there is a failure.
        """
        with blaming(self.path):
            return self._arrays(list(self._entries()))

    def evaluated(self) -> tuple[list[Any], list[Score | Failure]]:
        """Every individual and its score, which is what `known=` takes from a store."""
        entries = list(self._entries())
        with blaming(self.path):
            x = [entry.individual(self._layouts) for entry in entries]
            return x, [as_returned(entry, self.layout) for entry in entries]

    def _arrays(self, entries: list[Entry]) -> dict[str, Genes]:
        values, limits = score_tables(entries, self.layout)
        if self._layouts["x"] and not any(isinstance(entry.x, str) for entry in entries):
            x = unpack([entry.x or entry.genes for entry in entries], self._layouts["x"])
        else:
            x = np.fromiter((entry.individual(self._layouts) for entry in entries), object)
        return {
            "x": x,
            "genes": unpack([entry.genes for entry in entries], self._layouts["genes"]),
            "values": values if values.shape[1] > 1 else values[:, 0],
            "constraints": limits,
            "extras": np.fromiter((entry.outputs() for entry in entries), object),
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

    Args:
        path: The store's file. Its run may still be going.

    Raises:
        FileNotFoundError: There is no store.
        ValueError: The file is no store, is damaged, or has a newer format.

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
        warn_of_missing_log(file, place)
        layout = Layout(**facts["scores"])
        history = file.execute("SELECT npz FROM archives WHERE name = 'history'").fetchone()
        shown = ("genome", "algorithm", "maximize", "objectives", "version", "sessions")
        return StoredRun(
            **_answer(file, layout, facts["layouts"]),
            evaluations=count_evaluations(file),
            failures=file.execute("SELECT count(failure) FROM evaluations").fetchone()[0],
            stop_reason=facts["sessions"][-1]["stop_reason"],
            seed=facts["seed"],
            history=history and _history(history[0]),
            configuration={name: facts[name] for name in shown},
            layout=layout,
            path=place,
            layouts=facts["layouts"],
        )


def _answer(file: sqlite3.Connection, layout: Layout, layouts: dict[str, Any]) -> dict[str, Any]:
    """The best individual with its scores: the best row, unless the run has reported a mean."""
    names = "x", "value", "standard_error", "feasible", "constraints", "extras"
    answer: dict[str, Any] = dict.fromkeys(names) | {"feasible": False, "extras": {}}
    if archive := file.execute("SELECT npz FROM archives WHERE name = 'answer'").fetchone():
        try:
            saved = Snapshot.from_bytes(archive[0]).state()
        except (TypeError, ValueError):
            raise Damage("its answer cannot be read") from None
        answer = {name: saved[name] for name in names}
        answer["x"] = json.loads(x) if isinstance(x := saved["x"], str) else x
    elif best := best_entry(file, layout):
        answer["value"], answer["constraints"] = named_scores(best, layout)
        answer.update(x=best.individual(layouts), feasible=best.violation == 0)
        answer["extras"] = best.outputs()
    return answer


def _history(archive: bytes) -> History:
    try:
        return History(**Snapshot.from_bytes(archive).state())
    except (TypeError, ValueError):
        raise Damage("its history cannot be read") from None


def _spread(name: str, value: Any) -> dict[str, Any]:
    """A column for each item of a list or dict."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {f"{name}_{key}": item for key, item in items}
    return {name: value}
