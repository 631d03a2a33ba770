"""The plugin that keeps a run in a file, and resumes it."""

from __future__ import annotations

import logging
import os
import sqlite3
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from attrs import field, frozen
from attrs.validators import optional

from panmix import Evaluation, Layout, ObjectiveError, Run, Snapshot, hookimpl
from panmix.fields import flag, rule
from panmix_store._check import Changed, check_objective
from panmix_store._entries import read_entries, unpack
from panmix_store._facts import configuration, read_facts, session
from panmix_store._file import (
    Damage,
    Writer,
    check_pages,
    count_evaluations,
    reading,
    warn_of_missing_log,
)
from panmix_store._journal import Journal
from panmix_store._lock import locked
from panmix_store._mounts import on_network
from panmix_store._source import edited_names, source_digests

_ADVICE = "Old scores would mix with new, so use another file"


def _as_names(names: str | Iterable[str]) -> tuple[str, ...]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return tuple(names) if several else (names,)  # type: ignore[return-value]


@frozen
class Store:
    """Checkpointing: keeps every evaluation in an SQLite file as it finishes, and resumes from it.

    Choose it when evaluations are expensive: each commit costs tens of microseconds. Run the same
    script again to go on exactly where it ended or was killed, with or without a seed. A larger
    budget continues it. On resuming, the best stored point and a few others are evaluated again,
    outside the budget. A file from another genome, algorithm or objective is refused with a
    ValueError, and left as it is.

    Args:
        path: The file, which is made if it does not exist.
        version: Your own name for what the objective depends on, such as a simulator's release.
            A file with another is refused.
        ignore: Names in the objective's source whose edits do not affect scores. Only a noisy
            objective needs them, and the refusal lists them. The scores are still compared.
        check: False resumes without evaluating stored points again, and so trusts the objective.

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
    ignore: tuple[str, ...] = field(
        default=(),
        kw_only=True,
        converter=_as_names,
        validator=rule(lambda names: all(isinstance(n, str) for n in names), "names, as text"),
    )
    check: bool = field(default=True, kw_only=True, validator=flag)

    @hookimpl(tryfirst=True)  # So that other plugins start from the restored run.
    def run_started(self, run: Run) -> None:
        if sum(isinstance(plugin, Store) for plugin in run.plugins) > 1:
            raise ValueError("a run takes one Store, got several")
        path = Path(self.path).expanduser().absolute()
        network, source = on_network(path), source_digests(run.objective)
        with ExitStack() as held:
            held.enter_context(locked(path))
            with reading(path) as file:
                facts = {} if file is None else self._resume(run, file, path, source)
                stored = 0 if file is None else count_evaluations(file)
            facts |= configuration(run) | {"version": self.version}
            facts["sessions"] = [*facts.get("sessions", ()), session(run, stored)]
            facts["source"] = source or facts.get("source", {})
            held.callback((writer := Writer(path)).close)
            writer.begin(facts, {} if file else {"snapshot": run.snapshot().to_bytes()}, network)
            run.plug(Journal(path, writer, facts, held.pop_all()))
        run.context.latency = 0.0

    def _resume(
        self, run: Run, file: sqlite3.Connection, path: Path, source: dict[str, str]
    ) -> dict[str, Any]:
        """Restore the run, check its objective, and give the facts."""
        check_pages(file)
        facts, given = read_facts(file), {"start": run.context.starts, "known": run.best}
        ignored = [name for name, points in given.items() if points]
        if count_evaluations(file) and facts["version"] != self.version:
            theirs = f"{self.path} has version={facts['version']!r}"
            raise ValueError(f"{theirs}, this run {self.version!r}. {_ADVICE}")
        try:
            _restore(run, file, facts)
        except ValueError as error:
            raise ValueError(
                f"cannot resume {self.path}: {error}. For a new run, use another file"
            ) from None
        warn_of_missing_log(file, path)
        if self.check and run.objective is not None:
            self._check(run, file, facts, edited_names(facts["source"], source, self.ignore))
        for name in ignored:
            logging.getLogger("panmix").warning(
                "%s= is ignored: %s goes on from the points that it began with", name, self.path
            )
        return facts

    def _check(
        self, run: Run, file: sqlite3.Connection, facts: dict[str, Any], edited: list[str]
    ) -> None:
        try:
            check_objective(run, file, facts, edited, os.fspath(self.path))
        except (Changed, ObjectiveError) as error:
            if not isinstance(error, Changed | ValueError):  # The objective itself has raised.
                error.add_note(f"This point is in {self.path}, and was being checked to resume it.")
                raise
            where = f", in {', '.join(edited):.500}" if edited else ""
            names = [*self.ignore, *edited][:20]
            noise = f"If the scores differ only by noise, give the Store ignore={names}. "
            raise ValueError(
                f"the objective has changed since {self.path} was written{where}: {error}. "
                f"{_ADVICE}. {noise * bool(edited)}To go on regardless, give the Store check=False"
            ) from None


def _restore(run: Run, file: sqlite3.Connection, facts: dict[str, Any]) -> None:
    """Give the run the snapshot, and the evaluations since."""
    archive = file.execute("SELECT evaluations, npz FROM archives WHERE name = 'snapshot'")
    covered, npz = archive.fetchone() or (None, None)
    if not isinstance(covered, int) or not isinstance(npz, bytes):
        raise Damage("it has no snapshot")
    entries = list(read_entries(file, "id > ?", covered))
    if len(entries) != count_evaluations(file) - covered:
        raise Damage("evaluations are missing")
    genes = unpack([entry.genes for entry in entries], facts["layouts"]["genes"])
    since = [
        Evaluation(e.serial, own, e.answer(facts["objectives"]), e.generation, e.progress, e.budget)
        for e, own in zip(entries, genes, strict=True)
    ]
    seconds = [entry.seconds for entry in entries[-1:]] + [facts["sessions"][-1]["seconds"]]
    run.restore(Snapshot.from_bytes(npz), max(seconds), since, Layout(**facts["scores"]))
