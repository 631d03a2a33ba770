"""The text file of a learned rule set: a version, facts and settings, then a table of rules."""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from panmix.arrays import Genes
from panmix.text import read_text
from panmix_classifier._rules import Rule

VERSION = 1
CLOCK = ("trials", "time", "scale")
_IMPLIED = {"positive_bids": False}
"""Settings that a file names only where they differ from these."""
_FACTS = ("system", "length", "actions", *CLOCK)
_MOST_BYTES = 1 << 29
_MOST = 1e150  # The product of two numbers stays finite.
_LEAST = {"fitness": 5e-324, "numerosity": 1, "niche": 0.5, "distance": 0.5}
_LEAST |= {"prediction": -_MOST, "scale": -_MOST}


class Stored(NamedTuple):
    facts: dict[str, Any]
    settings: dict[str, Any]
    rules: list[Rule]
    columns: dict[str, Genes]


def write(path: str | os.PathLike[str], stored: Stored) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    named = stored.facts | stored.settings
    rows = zip(stored.rules, *(column.tolist() for column in stored.columns.values()), strict=True)
    lines = [
        f"panmix rules {VERSION}",
        *(
            f"{name} = {json.dumps(value, default=lambda x: x.item())}"
            for name, value in named.items()
            if (name, value) not in _IMPLIED.items()
        ),
        " ".join(["rule", *stored.columns]),
        *(" ".join(map(str, row)) for row in rows),
        "end\n",
    ]
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    try:
        draft.write_text("\n".join(lines), "utf-8")
        draft.replace(target)
    except OSError as error:  # The user knows nothing of the draft.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def read(path: str | os.PathLike[str], system: str, record: Mapping[str, type]) -> Stored:
    """Read a file that this system saved, whose table has the columns of `record`."""
    lines, named, rules, rows = _lines(path), {}, [], []
    heading: list[str] = []
    for number, line in lines:
        name, equals, value = line.partition("=")
        try:
            if heading:
                rule, *cells = line.split()
                if len(cells) != len(heading):
                    raise ValueError(f"a rule needs its {', '.join(heading)}, got {line!r:.200}")
                rules.append(Rule.parse(rule))
                rows.append([_number(k, c, record[k]) for k, c in zip(heading, cells, strict=True)])
            elif equals and name.strip().lower() not in named:
                named[name.strip().lower()] = json.loads(value)
            elif named.get("system") != system:
                raise ValueError(f"{system} cannot load the rules of {named.get('system')!r:.40}")
            elif sorted(heading := line.lower().split()[1:]) != sorted(record):
                wanted = f"a new NAME = VALUE, or the heading 'rule {' '.join(record)}'"
                raise ValueError(f"expected {wanted}, got {line!r:.200}")
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    if missing := [name for name in _FACTS if name not in named] + ["rule"] * (not heading):
        raise ValueError(f"{path} has no line that begins with {missing[0]!r}")
    facts = {name: named.pop(name) for name in _FACTS}
    try:
        for name in _FACTS[1:]:
            facts[name] = _number(name, str(facts[name]), float if name == "scale" else int)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    columns = np.array(rows).reshape(-1, len(heading)).T
    return Stored(facts, named, rules, dict(zip(heading, columns, strict=True)))


def _lines(path: str | os.PathLike[str]) -> list[tuple[int, str]]:
    """The numbered lines between the version and the end."""
    numbered = enumerate(map(str.strip, read_text(path, _MOST_BYTES).split("\n")), 1)
    rows = ((number, line) for number, line in numbered if line)
    first = next(rows, (0, ""))[1]
    if not (version := re.fullmatch(r"panmix\s+rules\s+(\d{1,99})", first, re.IGNORECASE)):
        raise ValueError(f"{path} must be UTF-8 text that begins 'panmix rules {VERSION}'")
    if int(version[1]) != VERSION:
        raise ValueError(f"{path} has format {version[1]}, not {VERSION}: upgrade panmix")
    lines = list(rows)
    if not lines or lines.pop()[1].lower() != "end":
        raise ValueError(f"{path} is cut short, or has more after it: its last line must be 'end'")
    return lines


def _number(name: str, text: str, kind: type) -> Any:
    whole = kind is not float
    least, most = _LEAST.get(name, 0), 2**53 if whole else _MOST
    try:
        if least <= (value := (int if whole else float)(text)) <= most:
            return value
    except ValueError:
        pass
    wanted = f"a {'whole ' * whole}number from {least:g} to {most:g}"
    raise ValueError(f"{name} must be {wanted}, got {text!r:.40}")
