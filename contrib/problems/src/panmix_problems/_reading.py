"""Reading the numbers in an instance file, with errors that name the line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

import numpy as np

from panmix.arrays import Floats

MOST_BYTES = 1 << 25
_MOST_WORDS = 2_500_000
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_COMMENT = re.compile(r"#.*")
# A comma between digits may be a decimal or a thousands mark, so it does not split.
_SEPARATOR = re.compile(r",(?:(?!\d)|(?<!\d,))")
_ROW = re.compile(r"\S.*")


def lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that has any. `#` starts a comment."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MOST_BYTES + 1)
    if len(text) > MOST_BYTES:
        raise ValueError(f"{path} is over the limit of {MOST_BYTES >> 20} MiB")
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text: save it as such")
    text = _SEPARATOR.sub(" ", _COMMENT.sub("", text)).replace(";", " ").replace('"', " ")
    line, seen = 1, 0
    for row in _ROW.finditer(text):
        line, seen = line + text.count("\n", seen, row.start()), row.start()
        if len(words := row[0].split(maxsplit=_MOST_WORDS)) > _MOST_WORDS:
            raise ValueError(f"{path}, line {line}: over the limit of {_MOST_WORDS:,} words")
        yield line, words


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def numbers(path: str | os.PathLike[str], line: int, words: list[str]) -> Floats:
    """The words of a line as finite numbers."""
    for word in words:
        if not is_number(word) or abs(float(word)) > 1e15:
            advice = "; put spaces between numbers, and use a decimal point" * ("," in word)
            raise ValueError(
                f"{path}, line {line}: {word!r:.40} is not a number up to 1e15{advice}"
            )
    return np.array(words, float)
