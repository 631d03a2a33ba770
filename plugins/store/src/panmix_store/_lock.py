"""One run at a time. SQLite would let two take turns; this lock does not, and a kill frees it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold FILE.lock, and remove it afterwards."""
    from filelock import FileLock, Timeout

    if not path.parent.is_dir():
        raise ValueError(f"the Store's path is in a folder that does not exist: {path}")
    file = Path(f"{path.resolve()}.lock")
    lock, held = FileLock(file, thread_local=False), False
    with suppress(Timeout, FileNotFoundError):
        file.touch()
        found = file.stat().st_ino
        lock.acquire(blocking=False)
        held = file.stat().st_ino == found  # Else another run removed the file that is locked.
    try:
        if not held:
            raise ValueError(
                f"{path} is in use by another run: let that end (a Run ends with its `stop()`), "
                "or use another file. `read_store` works meanwhile"
            )
        yield
    finally:
        if held:
            with suppress(OSError):
                file.unlink()
        lock.release()
