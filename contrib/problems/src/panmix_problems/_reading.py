"""Reading the numbers in an instance file, with errors that name the line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from panmix.arrays import Floats
from panmix.text import read_text

MOST_BYTES = 1 << 25
_MOST_WORDS = 2_500_000
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_COMMENT = re.compile(r"#.*")
# A comma between digits may be a decimal or a thousands mark, so it does not split.
_SEPARATOR = re.compile(r",(?:(?!\d)|(?<!\d,))")
_ROW = re.compile(r"\S.*")


Row: TypeAlias = tuple[int, list[str]]
"""The number of a line, and its words."""


def lines(path: str | os.PathLike[str]) -> Iterator[Row]:
    """Each line of a file that has words. `#` starts a comment."""
    return split(path, read_text(path, MOST_BYTES))


def split(path: str | os.PathLike[str], text: str) -> Iterator[Row]:
    """The same for a file that has been read."""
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
