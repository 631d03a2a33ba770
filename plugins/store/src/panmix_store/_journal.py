"""Writing one run to its store."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from time import perf_counter
from typing import Any

from attrs import asdict

from panmix import Run, Snapshot, Trials, hookimpl
from panmix.arrays import Rows
from panmix_store._entries import Scribe
from panmix_store._file import Writer
from panmix_store._fingerprint import differences, fingerprint

_PATIENCE = 50  # A snapshot is due after this many times what the last one took.


class Journal:
    """The hooks of one run's store."""

    def __init__(self, writer: Writer, facts: dict[str, Any], held: ExitStack) -> None:
        self._writer, self._facts, self._held = writer, facts, held
        self._called = False
        self._scribe: Scribe | None = None
        self._due = 0.0

    @hookimpl(tryfirst=True)  # Before another plugin can fail.
    def batch_answered(self, run: Run, trials: Trials, rows: Rows) -> None:
        if run.replaying or 0 not in trials.free[rows].tobytes():
            return
        if self._scribe is None or self._scribe.trials is not trials:
            self._scribe = Scribe(run, trials, self._facts["layouts"])
        self._writer.append(self._scribe.rows(rows))
        if not self._called:
            self._called = True
            self._writer.update(self._volatile(run), {})

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if run.between_steps and (began := perf_counter()) >= self._due:
            archives = {"snapshot": run.snapshot().to_bytes(), **_history(run)}
            self._writer.update(self._volatile(run), archives)
            self._due = began + _PATIENCE * (perf_counter() - began)

    @hookimpl(tryfirst=True)  # So that other plugins report the whole result.
    def run_ended(self, run: Run) -> None:
        troubled = run.stop_reason in ("error", "interrupted")
        with self._held, suppress(*[OSError] * troubled):
            exact = run.between_steps and not troubled
            self._facts["sessions"][-1] |= {"seconds": run.seconds, "stop_reason": run.stop_reason}
            archives = _history(run)
            if exact:
                archives["snapshot"] = run.snapshot().to_bytes()
            self._writer.update(
                self._volatile(run) | {"sessions": self._facts["sessions"]}, archives
            )

    def _volatile(self, run: Run) -> dict[str, Any]:
        """What the objective changes as it is called, such as a counter, is no part of it."""
        if run.objective is not None and self._called:
            known = self._facts["volatile"]
            known += differences(self._facts["objective"], fingerprint(run.objective), known)
        return {"volatile": self._facts["volatile"]}


def _history(run: Run) -> dict[str, bytes]:
    if run.best is None:
        return {}
    return {"history": Snapshot.of(asdict(run.result().history)).to_bytes()}
