"""Writing one run to its store."""

from __future__ import annotations

from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from attrs import asdict

from panmix import Run, Snapshot, Trials, hookimpl
from panmix.arrays import Rows
from panmix_store._answers import is_numeric
from panmix_store._entries import RowMaker
from panmix_store._facts import read_facts
from panmix_store._file import Writer, reading
from panmix_store._json import as_json
from panmix_store._lock import locked
from panmix_store._pace import Pace


class Journal:
    """The hooks of one run's store. `held` has the lock and closes the writer."""

    def __init__(self, path: Path, writer: Writer, facts: dict[str, Any], held: ExitStack) -> None:
        self._path, self._writer, self._facts, self._held = path, writer, facts, held
        self._maker: RowMaker | None = None
        self._layout: object = None  # The one that was last written.
        self._snapshots, self._closed = Pace(), False

    @hookimpl(tryfirst=True)  # Before another plugin can fail.
    def batch_answered(self, run: Run, trials: Trials, rows: Rows) -> None:
        if not run.replaying and 0 in trials.free[rows].tobytes():
            self._append(self._writer, run, trials, rows, {})

    @hookimpl(tryfirst=True)
    def answered_late(self, run: Run, trials: Trials) -> None:
        if not self._closed:
            self._append(self._writer, run, trials, slice(None), {})
            return
        with locked(self._path):
            with reading(self._path) as file:
                now = file and read_facts(file)
            if not now or _identity(now) != _identity(self._facts):
                raise OSError(f"cannot store a late score: {self._path} no longer holds this run")
            # If another session has gone on since, the history is no longer this one's to write.
            latest = len(now["sessions"]) == len(self._facts["sessions"])
            with closing(Writer(self._path)) as writer:
                self._append(writer, run, trials, slice(None), _summaries(run) if latest else {})

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if run.between_steps and not self._closed:
            self._snapshots.when_due(partial(self._save, run))

    @hookimpl(tryfirst=True)  # So that other plugins report the whole result.
    def run_ended(self, run: Run) -> None:
        troubled, self._closed = run.stop_reason in ("error", "interrupted"), True
        with self._held, suppress(*[OSError] * troubled):
            self._facts["sessions"][-1] |= {"seconds": run.seconds, "stop_reason": run.stop_reason}
            archives = _summaries(run)
            if run.between_steps and not troubled:
                archives["snapshot"] = run.snapshot().to_bytes()
            self._writer.write([], {"sessions": self._facts["sessions"]}, archives)

    def _append(
        self, writer: Writer, run: Run, trials: Trials, rows: Rows, archives: dict[str, bytes]
    ) -> None:
        """The names of the scores go into the same transaction as the first that has them."""
        if self._maker is None or self._maker.trials is not trials:
            self._maker = RowMaker(run, trials, self._facts["layouts"])
        layout = run.context.layout
        known = layout is self._layout or layout == self._layout
        writer.write(self._maker.rows(rows), {} if known else {"scores": asdict(layout)}, archives)
        self._layout = layout

    def _save(self, run: Run) -> None:
        self._writer.write([], {}, {"snapshot": run.snapshot().to_bytes(), **_summaries(run)})


def _identity(facts: dict[str, Any]) -> list[Any]:
    return [facts["sessions"][0]["started"], facts["seed"], facts["genome"], facts["version"]]


def _summaries(run: Run) -> dict[str, bytes]:
    if run.best is None:
        return {}
    result = run.result()
    archives = {"history": asdict(result.history)}
    if result.standard_error is not None:  # Under noise, the answer is not the best row.
        archives["answer"] = {
            "x": result.x if is_numeric(result.x) else as_json(result.x),
            "value": result.value,
            "standard_error": result.standard_error,
            "feasible": result.feasible,
            "constraints": result.constraints,
            "extras": result.extras,
        }
    return {name: Snapshot.of(state).to_bytes() for name, state in archives.items()}
