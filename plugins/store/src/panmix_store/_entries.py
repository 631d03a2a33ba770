"""Evaluations as rows of the journal, and back."""

from __future__ import annotations

import json
import math
import sqlite3
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple, get_type_hints
from zlib import crc32

import numpy as np

from panmix import Failure, Genome, Run, Score, Trials, describe, individuals
from panmix.arrays import Genes, Rows
from panmix_store._answers import is_numeric, table
from panmix_store._file import Damage

Layout = dict[str, Any]
"""The `dtype` and `shape` of one individual's bytes."""


class Entry(NamedTuple):
    """A row of the table `evaluations`."""

    id: int
    generation: int
    progress: float
    budget: int | None
    seconds: float
    serial: int
    genes: bytes
    x: bytes | str | None
    scores: bytes
    value: float | None
    violation: float | None
    failure: str | None
    checksum: int

    @property
    def numbers(self) -> tuple[float, ...]:
        """The objectives, then any constraints."""
        return struct.unpack(f"<{len(self.scores) // 8}d", self.scores)

    def answer(self, objectives: int) -> Score | Failure:
        """What the objective gave."""
        numbers = self.numbers
        if all(map(math.isfinite, numbers[:objectives])):
            return Score(numbers[:objectives], numbers[objectives:])
        return Failure(str(self.failure))

    def individual(self, layouts: dict[str, Any]) -> Any:
        """What the objective was given."""
        if isinstance(self.x, str):
            return json.loads(self.x)
        return unpack([self.genes if self.x is None else self.x], layouts["x"])[0]


_TYPES = tuple(get_type_hints(Entry).values())


def read_entries(file: sqlite3.Connection, where: str, *values: object) -> Iterator[Entry]:
    """The rows that a clause picks, each checked."""
    for row in file.execute(f"SELECT * FROM evaluations WHERE {where}", values):
        if len(row) != len(_TYPES) or not all(map(isinstance, row, _TYPES)):
            raise Damage(f"evaluation {row[0]} has a column of the wrong type")
        entry = Entry._make(row)
        if entry.checksum != crc32(entry.genes + entry.scores):
            raise Damage(f"evaluation {entry.id} fails its checksum")
        yield entry


def unpack(blobs: list[Any], layout: Layout) -> Genes:
    """Stack individuals from their bytes."""
    try:
        flat = np.frombuffer(bytearray().join(blobs), layout["dtype"])
        return flat.reshape(len(blobs), *layout["shape"])
    except (TypeError, ValueError) as error:
        raise Damage(f"an evaluation does not fit the layout {layout}: {error}") from None


def layouts_of(genome: Genome) -> dict[str, Layout | None]:
    """Those of the genes and of `x`, which has none if it is kept as JSON."""
    genes = genome.sample(1, np.random.default_rng(0))
    if genes.dtype.kind in "OV":
        raise ValueError(f"a Store needs genes that are numbers, got the dtype {genes.dtype}")
    x = genome.decode(genes)
    return {"genes": _layout(genes), "x": _layout(x) if is_numeric(x) else None}


def _layout(batch: Genes) -> Layout:
    return {"dtype": batch.dtype.str, "shape": batch.shape[1:]}


class Scribe:
    """Makes the rows for one batch."""

    def __init__(self, run: Run, trials: Trials, layouts: dict[str, Any]) -> None:
        self._run, self.trials, ctx = run, trials, run.context
        self._outlook = ctx.generation, ctx.progress, ctx.budget and int(ctx.budget)
        self._genes = np.ascontiguousarray(trials.genes, layouts["genes"]["dtype"])
        x = run.genome.decode(trials.genes)
        self._x = individuals(x)
        self._as_bytes = is_numeric(x) and _layout(x) == layouts["x"]

    def rows(self, rows: Rows) -> list[tuple[Any, ...]]:
        """Those for the answered rows that were paid for, without their ids."""
        trials, seconds = self.trials, self._run.seconds
        places = range(len(self._genes))[rows] if isinstance(rows, slice) else map(int, rows)
        objectives, made = trials.values.shape[1], []
        for row, numbers in zip(places, table(trials, rows).tolist(), strict=True):
            if trials.free[row]:
                continue
            genes, scores = self._genes[row].tobytes(), struct.pack(f"<{len(numbers)}d", *numbers)
            x = (
                self._x[row].tobytes()
                if self._as_bytes
                else json.dumps(self._x[row], default=plain)
            )
            verdict = _verdict(numbers, objectives, trials.reasons.get(row))
            stored = genes, None if x == genes else x, scores, *verdict, crc32(genes + scores)
            made.append((*self._outlook, seconds, trials.first + row, *stored))
        return made


def _verdict(numbers: list[float], objectives: int, reason: object) -> tuple[Any, Any, str | None]:
    """The value, the violation and the failure."""
    violation = sum(c for c in numbers[objectives:] if not c <= 0) if numbers[objectives:] else 0.0
    if math.isfinite(violation) and all(map(math.isfinite, numbers[:objectives])):
        return numbers[0], violation, None
    text = "the score is not finite" if reason is None else str(reason)
    return None, None, text.encode(errors="backslashreplace").decode()


def plain(value: Any) -> Any:
    """What JSON gets in place of an array or of an object that it does not know."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else describe(value)
