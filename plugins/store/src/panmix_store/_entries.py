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

from panmix import Failure, Genome, Run, Score, Snapshot, Trials, individuals
from panmix.arrays import Genes, Rows
from panmix_store._answers import is_numeric, table
from panmix_store._file import Damage, format_of
from panmix_store._json import as_json

ArrayType = dict[str, Any]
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
    extras: bytes | str | None

    @property
    def numbers(self) -> tuple[float, ...]:
        """The objectives, then any constraints."""
        return struct.unpack(f"<{len(self.scores) // 8}d", self.scores)

    def answer(self, objectives: int) -> Score | Failure:
        """What the objective gave."""
        numbers, extras = self.numbers, self.outputs()
        if extras or all(map(math.isfinite, numbers[:objectives])):
            return Score(numbers[:objectives], numbers[objectives:], extras=extras or None)
        return Failure(str(self.failure))

    def outputs(self) -> dict[str, Any]:
        """The extras of its score."""
        if self.extras and isinstance(self.extras, bytes):
            return Snapshot.from_bytes(self.extras).state()
        return dict(json.loads(self.extras or "{}"))

    def individual(self, layouts: dict[str, Any]) -> Any:
        """What the objective was given."""
        if isinstance(self.x, str):
            return json.loads(self.x)
        return unpack([self.genes if self.x is None else self.x], layouts["x"])[0]


_TYPES = tuple(get_type_hints(Entry).values())


def read_entries(file: sqlite3.Connection, where: str, *values: object) -> Iterator[Entry]:
    """The rows that a clause picks, each checked."""
    columns = "*, NULL" if format_of(file) == 1 else "*"  # Format 1 has no extras.
    for row in file.execute(f"SELECT {columns} FROM evaluations WHERE {where}", values):
        if len(row) != len(_TYPES) or not all(map(isinstance, row, _TYPES)):
            raise Damage(f"evaluation {row[0]} has a column of the wrong type")
        entry = Entry._make(row)
        if entry.checksum != _checksum(entry.genes, entry.scores, entry.extras):
            raise Damage(f"evaluation {entry.id} fails its checksum")
        yield entry


def _checksum(genes: bytes, scores: bytes, extras: bytes | str | None) -> int:
    return crc32(genes + scores + (extras.encode() if isinstance(extras, str) else extras or b""))


def unpack(blobs: list[Any], layout: ArrayType) -> Genes:
    """Stack individuals from their bytes."""
    try:
        flat = np.frombuffer(bytearray().join(blobs), layout["dtype"])
        return flat.reshape(len(blobs), *layout["shape"])
    except (TypeError, ValueError) as error:
        raise Damage(f"an evaluation does not fit the layout {layout}: {error}") from None


def layouts_of(genome: Genome) -> dict[str, ArrayType | None]:
    """Those of the genes and of `x`, which has none if it is kept as JSON."""
    genes = genome.sample(1, np.random.default_rng(0))
    if genes.dtype.kind == "V":
        raise ValueError(f"a Store needs genes that are numbers, got the dtype {genes.dtype}")
    x = genome.decode(genes)
    return {"genes": _layout(genes), "x": _layout(x) if is_numeric(x) else None}


def _layout(batch: Genes) -> ArrayType:
    return {"dtype": batch.dtype.str, "shape": batch.shape[1:]}


class RowMaker:
    """Makes the rows for one batch."""

    def __init__(self, run: Run, trials: Trials, layouts: dict[str, Any]) -> None:
        self._run, self.trials, ctx = run, trials, run.context
        self._progress = ctx.generation, ctx.progress, ctx.budget and int(ctx.budget)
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
            x = self._x[row].tobytes() if self._as_bytes else as_json(self._x[row])
            summary = _summary(numbers, objectives, trials.reasons.get(row))
            extras = _encoded(trials.extras[row]) if row in trials.extras else None
            checksum = _checksum(genes, scores, extras)
            stored = genes, None if x == genes else x, scores, *summary, checksum, extras
            made.append((*self._progress, seconds, trials.first + row, *stored))
        return made


def _summary(numbers: list[float], objectives: int, reason: object) -> tuple[Any, Any, str | None]:
    """The value, the violation and the failure."""
    violation = sum(c for c in numbers[objectives:] if not c <= 0) if numbers[objectives:] else 0.0
    if math.isfinite(violation) and all(map(math.isfinite, numbers[:objectives])):
        return numbers[0], violation, None
    text = "the score is not finite" if reason is None else str(reason)
    return None, None, text.encode(errors="backslashreplace").decode()


def _encoded(extras: dict[str, Any]) -> bytes | str:
    """JSON, or the format of a snapshot if they hold arrays."""
    try:
        return json.dumps(extras)
    except TypeError:
        return Snapshot.of(extras).to_bytes()
