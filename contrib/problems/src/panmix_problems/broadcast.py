"""Holland's broadcast language, in which rules and signals are the same strings (Holland, 1975).

| Symbol | The book's | Meaning |
| --- | --- | --- |
| `0` `1` | | Plain symbols |
| `*` | | Begins a unit |
| `:` | | Parts its fields |
| `#` | ◊ | Matches any symbol or, at the end, any suffix |
| `v` `V` | ▽ ▼ | At the start or the end, captures a prefix or a suffix. Elsewhere it is ignored |
| `d` | △ | Captures one symbol |
| `p` | | At the start of a signal, makes it last until it is deleted |
| `'` | | Makes the next symbol plain |

`*a:b` broadcasts b if a is matched, and `*:a:b` if it is not. `*a::b` deletes the persistent
signals that match b, and `*a:b:c` broadcasts c if both a and b are matched. Others are skipped.
The timing, the limits and the choice among several matches are panmix's own.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

MOST_SIGNALS, MOST_SYMBOLS = 200, 200
_Field: TypeAlias = list[str]
_Captures: TypeAlias = dict[str, str]


def _tokens(text: str) -> _Field:
    """Symbols, each with its quote if it has one."""
    return re.findall("'?[^']|''", text)


def _units(text: str) -> list[list[_Field]]:
    units: list[list[_Field]] = []
    for token in _tokens(text):
        if token == "*":
            units.append([[]])
        elif units and token == ":":
            units[-1].append([])
        elif units:
            units[-1][-1].append(token)
    return units


def match(pattern: str, signal: str) -> _Captures | None:
    """What a pattern captures from a signal, or None if it does not match.

    A prefix is as short as it can be. A symbol that captures twice must capture the same.

    Args:
        pattern: One field of a unit.
        signal: Without its mark of persistence.

    >>> match("1dv", "10110"), match("v00", "101")
    ({'d': '0', 'v': '110'}, None)
    """
    return _match(_tokens(pattern), signal, {})


def _match(field: _Field, signal: str, known: _Captures) -> _Captures | None:
    head = field[0] if field[:1] in (["v"], ["V"]) else ""
    rest = field[len(head) :]
    tail = rest.pop() if rest[-1:] in (["v"], ["V"], ["#"]) else ""
    body = [token for token in rest if token not in ("v", "V")]
    for start in range(len(signal) - len(body) + 1 if head else len(signal) >= len(body)):
        end, captures = start + len(body), dict(known)
        parts = [(head, signal[:start]), *zip(body, signal[start:end], strict=True)]
        if all(_fits(token, text, captures) for token, text in [*parts, (tail, signal[end:])]):
            return captures
    return None


def _fits(token: str, text: str, captures: _Captures) -> bool:
    if token in ("v", "V", "d"):
        return captures.setdefault(token, text) == text
    return token == "#" or token[-1:] == text


def _matches(field: _Field, signals: Iterable[str], known: _Captures) -> Iterator[_Captures]:
    for signal in signals:
        if (captures := _match(field, signal.removeprefix("p"), known)) is not None:
            yield captures


def _filled(field: _Field, captures: _Captures) -> str:
    return "".join(captures.get(t, "") if t in ("v", "V", "d") else t[-1] for t in field)


def step(signals: Iterable[str]) -> list[str]:
    """Let all the units in some signals act at once, and give the signals of the next step.

    A unit acts on its first match, in the order of the signals. Signals that hold units are not
    themselves matched, except for deletion. Those beyond 200, or of over 200 symbols, are not sent.

    Args:
        signals: Texts. A program begins with p, so that it lasts.

    >>> step(["p*1v:0V:vV", "1001", "011"])
    ['p*1v:0V:vV', '00111']
    """
    present = list(signals)
    units = [unit for signal in present for unit in _units(signal)]
    heard = [signal for signal in present if not _units(signal)]
    kept, sent = [signal for signal in present if signal.startswith("p")], []
    for unit in units:
        shape = tuple(map(bool, unit))
        found: Iterable[_Captures] = ()
        if shape == (True, True):
            found = _matches(unit[0], heard, {})
        elif shape == (False, True, True) and not list(_matches(unit[1], heard, {})):
            found = [{}]
        elif shape == (True, True, True):
            found = (b for a in _matches(unit[0], heard, {}) for b in _matches(unit[1], heard, a))
        elif shape == (True, False, True):
            for known in list(_matches(unit[0], heard, {}))[:1]:
                kept = [signal for signal in kept if _match(unit[2], signal[1:], known) is None]
        if (captures := next(iter(found), None)) is not None:
            sent.append(_filled(unit[-1], captures))
    fitting = [signal for signal in sent if 0 < len(signal) <= MOST_SYMBOLS]
    return list(dict.fromkeys(kept + fitting))[: max(MOST_SIGNALS, len(kept))]
