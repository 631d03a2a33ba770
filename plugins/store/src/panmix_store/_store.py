"""The plugin that keeps a run in a file, and resumes it."""

from __future__ import annotations

import os
import platform
import sqlite3
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from attrs import field, frozen
from attrs.validators import optional

from panmix import Evaluation, Run, Snapshot, hookimpl
from panmix.fields import rule
from panmix_store._entries import read_entries, unpack
from panmix_store._facts import configuration, read_facts, session
from panmix_store._file import Damage, Writer, check_pages, count_evaluations, reading
from panmix_store._fingerprint import Parts, differences, fingerprint
from panmix_store._journal import Journal
from panmix_store._lock import locked


def _as_names(names: Any) -> Any:
    return (names,) if isinstance(names, str) else tuple(names)


@frozen
class Store:
    """Keeps every evaluation in one SQLite file as it finishes, and resumes the run from it.

    Run the same script again to go on exactly where it ended or was killed, with or without a
    seed. A larger budget continues it. A file from another genome, algorithm or objective is
    refused and left as it is. Each commit costs tens of microseconds.

    Attributes:
        path: On a local disk.
        version: Your own name for what the objective depends on and panmix cannot see, such as a
            simulator's release. A file with another is refused.
        ignore: Names in the objective that may differ from the stored run's, because they do not
            affect scores. The refusal lists them.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> first = panmix.maximize(sum, Bits(50), evaluations=100, plugins=[Store("ones.db")])
    >>> more = panmix.maximize(sum, Bits(50), evaluations=150, plugins=[Store("ones.db")])
    >>> more.seed == first.seed, more.evaluations
    (True, 150)
    """

    path: str | os.PathLike[str] = field(
        validator=rule(lambda path: isinstance(path, str | os.PathLike) and path, "a file's path")
    )
    version: str | None = field(
        default=None, kw_only=True, validator=optional(rule(lambda v: isinstance(v, str), "text"))
    )
    ignore: tuple[str, ...] = field(default=(), kw_only=True, converter=_as_names)

    @hookimpl(tryfirst=True)  # So that other plugins start from the restored run.
    def run_started(self, run: Run) -> None:
        if sum(isinstance(plugin, Store) for plugin in run.plugins) > 1:
            raise ValueError("a run takes one Store, got several")
        path = Path(self.path).expanduser().absolute()
        parts = None if run.objective is None else fingerprint(run.objective)
        with ExitStack() as held:
            held.enter_context(locked(path))
            with reading(path) as file:
                facts = {} if file is None else self._resume(run, file, parts)
            facts |= configuration(run) | {"version": self.version}
            facts["sessions"] = [*facts.get("sessions", ()), session(run)]
            facts["objective"] = parts or facts.get("objective")
            facts.setdefault("volatile", [])
            held.callback((writer := Writer(path)).close)
            writer.update(facts, {} if file else {"snapshot": run.snapshot().to_bytes()})
            run.plug(Journal(writer, facts, held.pop_all()))
        run.context.latency = 0.0

    def _resume(self, run: Run, file: sqlite3.Connection, parts: Parts | None) -> dict[str, Any]:
        """Restore the snapshot, and the evaluations since, and give the facts."""
        check_pages(file)
        facts = read_facts(file)
        archive = file.execute("SELECT evaluations, npz FROM archives WHERE name = 'snapshot'")
        covered, npz = archive.fetchone() or (None, None)
        if not isinstance(covered, int) or not isinstance(npz, bytes):
            raise Damage("it has no snapshot")
        entries = list(read_entries(file, "id > ?", covered))
        if len(entries) != (count := count_evaluations(file)) - covered:
            raise Damage("evaluations are missing")
        genes = unpack([entry.genes for entry in entries], facts["layouts"]["genes"])
        since = [
            Evaluation(e.serial, own, e.answer(facts["objectives"]), *e[1:4])
            for e, own in zip(entries, genes, strict=True)
        ]
        seconds = [entry.seconds for entry in entries[-1:]] + [facts["sessions"][-1]["seconds"]]
        try:
            run.restore(Snapshot.from_bytes(npz), max(seconds), since)
        except ValueError as error:
            raise ValueError(
                f"cannot resume {self.path}: {error}. For a new run, use another file"
            ) from None
        if count:
            self._check_objective(facts, parts)
        return facts

    def _check_objective(self, facts: dict[str, Any], parts: Parts | None) -> None:
        advice = "Old scores would mix with new, so use another file"
        if facts["version"] != self.version:
            raise ValueError(
                f"{self.path} has version={facts['version']!r}, this run {self.version!r}. {advice}"
            )
        stored, ignored = facts["objective"], (*facts["volatile"], *self.ignore)
        if stored and parts and (changed := differences(stored, parts, ignored)):
            python = facts["sessions"][-1]["packages"]["python"]
            same = python.split(".")[:2] == list(platform.python_version_tuple()[:2])
            writer = "" if same else f" by Python {python}"
            raise ValueError(
                f"the objective has changed since {self.path} was written{writer}, in "
                f"{', '.join(changed):.500}. {advice}. If scores are not affected, "
                f"give the Store ignore={[*self.ignore, *changed][:20]}"
            )
