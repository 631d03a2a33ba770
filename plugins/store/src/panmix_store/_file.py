"""The SQLite file: its tables, and opening it to read or to write."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from panmix_store._pace import Pace

FORMAT = 2
_APPLICATION = int.from_bytes(b"PMIX")
_SMALLEST = 512  # Bytes in a page. SQLite would take some shorter files for empty ones.
_WAIT = 600  # Seconds for which a run waits for a reader, where there is no write-ahead log.
_UPGRADES = (  # Each leads from the format of its index to the next. A new file has format 0.
    f"""
    PRAGMA application_id = {_APPLICATION};
    CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE archives (name TEXT PRIMARY KEY, evaluations INTEGER, npz BLOB);
    CREATE TABLE evaluations (
        id INTEGER PRIMARY KEY, generation INTEGER, progress REAL, budget INTEGER, seconds REAL,
        serial INTEGER, genes BLOB, x, scores BLOB, value REAL, violation REAL, failure TEXT,
        checksum INTEGER
    );
    """,
    """
    ALTER TABLE evaluations ADD COLUMN extras;
    DELETE FROM facts WHERE name IN ('objective', 'volatile');
    """,
)
_INSERT = f"INSERT INTO evaluations VALUES (NULL{', ?' * 13})"
_FACT = "REPLACE INTO facts VALUES (?, ?)"
_ARCHIVE = "REPLACE INTO archives VALUES (?, (SELECT coalesce(max(id), 0) FROM evaluations), ?)"


class Damage(Exception):
    """Raised inside `reading` or `blaming`, for content that cannot be right."""


class _Reader(sqlite3.Connection):
    """Closes its cursors too. A half-read one, kept by a traceback, would keep the file locked."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        self._cursors.add(cursor := self.cursor())
        return cursor.execute(sql, parameters)

    def close(self) -> None:
        for cursor in self._cursors:
            cursor.close()
        super().close()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection | None]:
    """One consistent view of a store that changes nothing, or None if nothing is stored yet."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        yield None
        return
    if not path.is_file() or path.stat().st_size < _SMALLEST:
        raise ValueError(f"{path} is not a panmix store")
    # A kill while a store is opened or closed leaves a rollback, which only a writer can finish.
    mode = "rw" if Path(f"{path.resolve()}-journal").exists() else "ro"
    address = f"{path.resolve().as_uri()}?mode={mode}"
    with blaming(path), closing(sqlite3.connect(address, uri=True, factory=_Reader)) as file:
        file.execute("BEGIN")
        yield file if _holds_a_run(file, path) else None


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn what goes wrong with a store's content into an error that names the file."""
    try:
        yield
    except (sqlite3.DatabaseError, Damage, KeyError, json.JSONDecodeError, UnicodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise OSError(f"cannot read {path}: {error}") from None
        raise ValueError(f"{path} is not a panmix store, or it is damaged: {error}") from None


def format_of(file: sqlite3.Connection) -> int:
    """The version of the format that a store is in."""
    version: int = file.execute("PRAGMA user_version").fetchone()[0]
    return version


def _holds_a_run(file: sqlite3.Connection, path: Path) -> bool:
    application, version = file.execute("PRAGMA application_id").fetchone()[0], format_of(file)
    if not application and not file.execute("SELECT 1 FROM sqlite_master").fetchone():
        return False
    if application != _APPLICATION:
        raise ValueError(f"{path} is not a panmix store, but another SQLite database")
    if version > FORMAT:
        raise ValueError(f"{path} has the newer format {version}: upgrade panmix-store")
    if version < 1:
        raise Damage("it names no format")
    return True


def check_pages(file: sqlite3.Connection) -> None:
    """Read the whole file for broken structure."""
    if (verdict := file.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise Damage(" ".join(verdict.split()))


def count_evaluations(file: sqlite3.Connection) -> int:
    """How many there are."""
    return file.execute("SELECT max(id) FROM evaluations").fetchone()[0] or 0


def warn_of_missing_log(file: sqlite3.Connection, path: Path) -> None:
    """Say so if this is a copy of an open or killed store, without its write-ahead log."""
    log = Path(f"{path.resolve()}-wal")
    with suppress(FileNotFoundError):  # To read a store makes an empty log, if it has none.
        if file.execute("PRAGMA journal_mode").fetchone()[0] == "wal" and not log.stat().st_size:
            logging.getLogger("panmix").warning(
                "%s was not closed, and its %s is missing. It holds %d evaluations, and may lack "
                "the latest: copy both files together",
                *(path, log.name, count_evaluations(file)),
            )


class Writer:
    """A store that is open for a run. Each call is one transaction."""

    def __init__(self, path: Path) -> None:
        self._path, self._checkpoints = path, Pace()
        with self._writing():
            self._file = sqlite3.connect(
                path, timeout=_WAIT, isolation_level=None, check_same_thread=False
            )

    def begin(self, facts: dict[str, Any], archives: dict[str, bytes], network: bool) -> None:
        """Make the tables or bring them to today's format, and write a session's first facts.

        That is one transaction, so a kill leaves the file either as it was or complete.
        """
        with self._writing():
            # Each commit writes whole pages, so small ones halve its cost.
            self._file.execute("PRAGMA page_size = 1024")
            upgrades = "".join(_UPGRADES[format_of(self._file) :])
            self._file.executescript(f"BEGIN; {upgrades} PRAGMA user_version = {FORMAT};")
            self.write([], facts, archives)
            # With the write-ahead log, a commit survives a kill without waiting for the disk.
            # It needs shared memory, which machines on a network do not have.
            self._file.executescript(
                "PRAGMA journal_mode = DELETE"
                if network
                else "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"PRAGMA wal_autocheckpoint = 4000; PRAGMA user_version = {FORMAT}"
            )  # The last statement writes, so that an open store's log is never empty.

    def write(
        self, rows: list[tuple[Any, ...]], facts: dict[str, Any], archives: dict[str, bytes]
    ) -> None:
        """Add evaluations, replace facts, and replace archives that take in every evaluation."""
        try:
            if len(rows) == 1 and not facts and not archives:
                self._file.execute(_INSERT, rows[0])  # One statement is a transaction by itself.
            else:
                with self._file:
                    if not self._file.in_transaction:
                        self._file.execute("BEGIN")
                    self._file.executemany(_INSERT, rows)
                    self._file.executemany(_FACT, [(k, json.dumps(v)) for k, v in facts.items()])
                    self._file.executemany(_ARCHIVE, archives.items())
            if rows:
                self._checkpoints.when_due(self._checkpoint)
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def close(self) -> None:
        """Fold the log into the file, if there is room and nobody is reading."""
        with closing(self._file), suppress(sqlite3.Error):
            self._checkpoint()
            self._file.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def _checkpoint(self) -> None:
        """Copy the log into the file, so that the file alone is of use after a kill."""
        self._file.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: sqlite3.Error) -> OSError:
        return OSError(
            f"cannot write to {self._path}: {error}. If the disk is full, make room and run again: "
            "what was stored is intact"
        )
