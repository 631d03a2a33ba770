"""One run at a time. SQLite would let two take turns; this lock does not, and a kill frees it.

The lock is a transaction on an empty database, so it works wherever the store itself does.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold FILE.lock, and remove it afterwards."""
    if not path.parent.is_dir():
        raise ValueError(f"the Store's path is in a folder that does not exist: {path}")
    file = Path(f"{path.resolve()}.lock")
    with ExitStack() as held:
        if not _acquire(file, held):
            raise _refusal(path, file)
        try:
            yield
        finally:
            with suppress(OSError):
                file.unlink()


def _acquire(file: Path, held: ExitStack) -> bool:
    with suppress(FileExistsError):  # To close a file that this process has locked would free it.
        file.touch(exist_ok=False)
    try:
        found = file.stat().st_ino
        lock = sqlite3.connect(file, timeout=0, isolation_level=None, check_same_thread=False)
        held.enter_context(closing(lock))
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        return file.stat().st_ino == found  # Else another run removed the file that is locked.
    except (sqlite3.OperationalError, FileNotFoundError):
        return False


def _refusal(path: Path, file: Path) -> ValueError:
    """A file system without locks answers as if the file were taken. So try one that is not."""
    with TemporaryDirectory(dir=file.parent) as folder, ExitStack() as held:
        has_locks = _acquire(Path(folder, "lock"), held)
    if has_locks:
        return ValueError(
            f"{path} is in use by another run: let that end (a Run ends with its `stop()`), "
            "or use another file. `read_store` works meanwhile"
        )
    with suppress(OSError):
        file.unlink()
    return ValueError(
        f"the file system of {path} cannot lock files, so a store is not safe there: "
        "put it on a local disk"
    )
