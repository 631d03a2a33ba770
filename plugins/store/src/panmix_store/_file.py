"""The SQLite file: its tables, and opening it to read or to write."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

FORMAT = 1
_APPLICATION = int.from_bytes(b"PMIX")
_SMALLEST = 512  # Bytes in a page. SQLite would take some shorter files for empty ones.
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS archives (name TEXT PRIMARY KEY, evaluations INTEGER, npz BLOB);
CREATE TABLE IF NOT EXISTS evaluations (
    id INTEGER PRIMARY KEY, generation INTEGER, progress REAL, budget INTEGER, seconds REAL,
    serial INTEGER, genes BLOB, x, scores BLOB, value REAL, violation REAL, failure TEXT,
    checksum INTEGER
);
"""


class Damage(Exception):
    """Raised inside `reading` or `blaming`, for content that cannot be right."""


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
    with blaming(path), closing(sqlite3.connect(address, uri=True)) as file:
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


def _holds_a_run(file: sqlite3.Connection, path: Path) -> bool:
    application, version = (
        file.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    if not application and not file.execute("SELECT 1 FROM sqlite_master").fetchone():
        return False
    if application != _APPLICATION:
        raise ValueError(f"{path} is not a panmix store, but another SQLite database")
    if version > FORMAT:
        raise ValueError(f"{path} has the newer format {version}: upgrade panmix-store")
    return True


def check_pages(file: sqlite3.Connection) -> None:
    """Read the whole file for broken structure."""
    if (verdict := file.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise Damage(" ".join(verdict.split()))


def count_evaluations(file: sqlite3.Connection) -> int:
    """How many there are."""
    return file.execute("SELECT max(id) FROM evaluations").fetchone()[0] or 0


class Writer:
    """A store that is open for a run. Each call is one transaction."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._file = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            # Each commit writes whole pages, so small ones halve its cost. With the write-ahead
            # log, a commit survives a kill without waiting for the disk.
            self._file.executescript(
                "PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"PRAGMA wal_autocheckpoint = 4000; {_SCHEMA}"
            )  # The transaction stays open: a file with tables always holds a run.
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def append(self, rows: list[tuple[Any, ...]]) -> None:
        """Add evaluations."""
        insert = "INSERT INTO evaluations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        if len(rows) > 1:
            self._transact({insert: rows})
            return
        try:
            self._file.execute(insert, rows[0])
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def update(self, facts: dict[str, Any], archives: dict[str, bytes]) -> None:
        """Replace facts, and archives that take in every evaluation so far."""
        count = "(SELECT coalesce(max(id), 0) FROM evaluations)"
        self._transact({
            "REPLACE INTO facts VALUES (?, ?)": [(k, json.dumps(v)) for k, v in facts.items()],
            f"REPLACE INTO archives VALUES (?, {count}, ?)": list(archives.items()),
        })  # fmt: skip

    def close(self) -> None:
        """Fold the log into the file, if there is room and nobody is reading."""
        with closing(self._file), suppress(sqlite3.Error):
            self._file.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")

    def _transact(self, statements: dict[str, list[Any]]) -> None:
        try:
            with self._file:
                if not self._file.in_transaction:
                    self._file.execute("BEGIN")
                for statement, rows in statements.items():
                    self._file.executemany(statement, rows)
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: sqlite3.Error) -> OSError:
        return OSError(
            f"cannot write to {self._path}: {error}. If the disk is full, make room and run again: "
            "what was stored is intact"
        )
