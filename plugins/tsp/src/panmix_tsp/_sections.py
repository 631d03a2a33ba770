"""The syntax of a TSPLIB file: `KEY : value` lines, and sections of numbers."""

from __future__ import annotations

import os
import re
from itertools import islice

import numpy as np

from panmix.arrays import Floats
from panmix.text import read_text

_MOST_BYTES = 1 << 27
_MOST_KEYS = 10_000
_LARGEST = 1e15
_KEY = re.compile(
    r"\n[ \t]*(?:([A-Z_]{1,40}_SECTION|EOF)\b[ \t]*:?|([A-Z_]{1,40})[ \t]*:"
    r"|(NAME|TYPE|COMMENT|DIMENSION|[A-Z_]{1,40}_(?:TYPE|FORMAT))\b)",
    re.ASCII | re.IGNORECASE,
)
_ROW = re.compile(r"\S.*")
_BLOCK = re.compile(r".{1,65536}\S*", re.DOTALL)


class Sections:
    """A file's entries by their keys, with errors that name the line."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = path
        text = "\n" + read_text(path, _MOST_BYTES)
        self._entries: dict[str, tuple[int, str]] = {}
        _, *parts = pieces = _KEY.split(text.replace("\xa0", " "), _MOST_KEYS)
        line = pieces[0].count("\n") + 1
        for i in range(0, len(parts), 4):
            key, body = "".join(filter(None, parts[i : i + 3])).upper(), parts[i + 3]
            if key == "EOF":
                break
            if key in self._entries and key != "COMMENT":
                raise self.error(line, f"{key} comes a second time")
            self._entries[key] = line, body
            line += body.count("\n") + 1

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def error(self, where: str | int, message: str) -> ValueError:
        """The error for a line, or for the line of a key."""
        line = self._entries[where][0] if isinstance(where, str) else where
        return ValueError(f"{self._path}, line {line}: {message}")

    def _entry(self, key: str) -> tuple[int, str]:
        if key not in self._entries:
            raise ValueError(f"{self._path} has no {key}: is it a whole TSPLIB file?")
        return self._entries[key]

    def text(self, key: str) -> str:
        return self._entry(key)[1].partition("\n")[0].strip()

    def choice(self, key: str, options: list[str]) -> str:
        """The first word of a value, which a remark may follow."""
        word = re.split(r"[\s(]", self.text(key), maxsplit=1)[0].upper()
        if word not in options:
            raise self.error(key, f"{key} {word!r:.40} is not supported: use {', '.join(options)}")
        return word

    def count(self, key: str, most: int) -> int:
        text = self.text(key)
        if not (re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= most):
            raise self.error(
                key, f"{key} must be a whole number of 1 to {most:,}, got {text!r:.40}"
            )
        return int(text)

    def numbers(self, key: str, most: int) -> Floats:
        """The numbers of a section, however they are spread over lines, or at least `most`."""
        line, body = self._entry(key)
        parts, count = [np.empty(0)], 0
        for block in _BLOCK.finditer(body):
            parts.append(self._parse(line, block[0]))
            line, count = line + block[0].count("\n"), count + len(parts[-1])
            if count >= most:
                break
        return np.concatenate(parts)

    def rows(self, key: str, most: int, width: int, wanted: str) -> tuple[Floats, list[int]]:
        """Up to `most` rows of a section that has `width` numbers on each line, and their lines."""
        (line, body), rows, seen = self._entry(key), {}, 0
        for row in islice(_ROW.finditer(body), most):
            line, seen = line + body.count("\n", seen, row.start()), row.start()
            rows[line] = self._parse(line, row[0][:1000])
            if len(rows[line]) != width:
                raise self.error(line, f"expected {wanted}, got {row[0].strip()!r:.60}")
        return np.array(list(rows.values())).reshape(-1, width), list(rows)

    def _parse(self, line: int, text: str) -> Floats:
        if (numbers := _finite(text.split())) is None:
            word = next(w for w in re.finditer(r"\S+", text) if _finite([w[0]]) is None)
            advice = "; put spaces between numbers, and use a decimal point" * ("," in word[0])
            line += text.count("\n", 0, word.start())
            raise self.error(line, f"{word[0]!r:.40} is not a number up to 1e15{advice}")
        return numbers


def _finite(words: list[str]) -> Floats | None:
    try:
        numbers = np.array(words, float)
    except ValueError:
        return None
    return numbers if (abs(numbers) <= _LARGEST).all() else None
