"""Reading and showing text that came from users, files or other packages."""

from __future__ import annotations

import gzip
import io
import os
import zlib

_GZIP = b"\x1f\x8b"


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    r"""Read a UTF-8 text file of bounded size, which may be packed by gzip.

    Every line end becomes "\n". A byte order mark is dropped, and bytes that are no UTF-8 become
    U+FFFD, so that an accent in a comment does no harm.

    Args:
        path: The file, or a pipe.
        limit: The most bytes, after unpacking. No more than these are read.

    Raises:
        ValueError: If the file is over the limit, is a damaged archive, or is not text.

    >>> import pathlib
    >>> _ = pathlib.Path("sizes.gz").write_bytes(gzip.compress(b"3 10\r\n"))
    >>> read_text("sizes.gz", limit=100)
    '3 10\n'
    >>> read_text("sizes.gz", limit=5)
    Traceback (most recent call last):
    ValueError: sizes.gz is over the limit of 5 bytes
    """
    with open(path, "rb") as file:
        source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        try:
            data = source.read(limit + 1)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path} is a damaged gzip file: {error}") from None
    if len(data) > limit:
        size = f"{limit:,} bytes" if limit % (1 << 20) else f"{limit >> 20:,} MiB"
        raise ValueError(f"{path} is over the limit of {size}")
    if b"\0" in data:
        raise ValueError(f"{path} is not UTF-8 text: unpack it, or save it as such")
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would act on.

    Args:
        text: Any text.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
