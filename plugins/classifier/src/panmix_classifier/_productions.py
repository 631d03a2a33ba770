"""Rules with several conditions, negation, variables and pass-through."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import field, frozen
from attrs.validators import optional

from panmix.fields import rule, whole
from panmix_classifier._rules import MOST_ACTIONS

_SYNTAX = re.compile(r"(?:([^|>]*)\|)?([^|>]*)->\s*([01#]*[A-Z]?)\s*(?:do\s+([0-9]{1,9}))?")


class _Condition(NamedTuple):
    negated: bool
    match: Callable[[str], object]
    width: int
    variable: str


@lru_cache(maxsize=1 << 14)
def _compiled(text: str) -> _Condition:
    if not (parts := re.fullmatch(r"(-?)([01#]+)([A-Z]?)", text)):
        raise ValueError(
            "a condition is 0, 1 and #, with an optional - before and a capital letter after, "
            f"got {text!r:.200}"
        )
    sign, pattern, variable = parts.groups()
    match = re.compile(pattern.replace("#", ".")).match
    return _Condition(bool(sign), match, len(pattern), variable)


def _as_words(given: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(given.split() if isinstance(given, str) else given)


@frozen(repr=False)
class Production:
    """Production rule: several conditions, with negation, variables and pass-through (Smith, 1980).

    A pattern of 0, 1 and # matches the start of a message. A capital letter after it is a variable
    for the rest: its first use binds it, and later uses must agree. A `-` before it negates.

    Args:
        detectors: A pattern for each reading of the environment, in order. They have no variables.
        conditions: Patterns that some message must match or, if negated, that none may.
        message: What is posted. A # passes on that bit of the message which met the first condition
            that is not negated. A capital letter at the end is that variable's value, if any.
        action: The external action that the rule votes for, or None.

    >>> Production.parse("1##X 0#0X -111 -> 0#1X").posts(["11001", "10010", "00001"])
    ['01101']
    """

    detectors: tuple[str, ...] = field(default=(), converter=_as_words)
    conditions: tuple[str, ...] = field(default=(), converter=_as_words)
    message: str = field(
        default="",
        validator=rule(
            lambda text: isinstance(text, str) and re.fullmatch("[01#]*[A-Z]?", text),
            "0, 1 and #, with an optional capital letter after",
        ),
    )
    action: int | None = field(default=None, validator=optional(whole(0, MOST_ACTIONS)))

    def __attrs_post_init__(self) -> None:
        if any(_compiled(text).variable for text in self.detectors):
            raise ValueError(f"a pattern on a detector has no variable, got {self!s:.200}")
        widths = [c.width for c in map(_compiled, self.conditions) if not c.negated]
        if self.message.rfind("#") >= (widths[0] if widths else 0):
            raise ValueError(
                "a # in the message needs that position in the first condition that is not "
                f"negated, got {self!s:.200}"
            )

    @staticmethod
    def parse(text: str | Production) -> Production:
        """Read `DETECTORS | CONDITIONS -> MESSAGE do ACTION`, of which only the arrow is required.

        Args:
            text: Such as "1#0 -01# | 1#X -> 01X do 2", or a Production.
        """
        if isinstance(text, Production):
            return text
        if not isinstance(text, str) or not (parts := _SYNTAX.fullmatch(text.strip())):
            raise ValueError(
                f"a production is DETECTORS | CONDITIONS -> MESSAGE do ACTION, got {text!r:.200}"
            )
        detectors, conditions, message, action = parts.groups("")
        return Production(detectors, conditions, message, int(action) if action else None)

    def __str__(self) -> str:
        sensed = [*self.detectors, "|"] if self.detectors else []
        action = "" if self.action is None else f"do {self.action}"
        return " ".join(filter(None, [*sensed, *self.conditions, "->", self.message, action]))

    def __repr__(self) -> str:
        return f"<Production {self}>"

    def senses(self, readings: Sequence[str]) -> bool:
        """Whether the patterns on the detectors are met.

        Args:
            readings: The bits of each detector, as text. A rule without such patterns ignores them.
        """
        if self.detectors and len(readings) != len(self.detectors):
            raise ValueError(f"{self!s:.200} needs {len(self.detectors)} readings")
        for (negated, match, _, _), bits in zip(
            map(_compiled, self.detectors), readings, strict=False
        ):
            if negated == bool(match(bits)):
                return False
        return True

    def posts(self, messages: Sequence[str]) -> list[str]:
        """The distinct messages that result from all the ways to meet the conditions.

        Args:
            messages: The message list, as texts of bits.
        """
        # A way is the values bound so far. Under "#" is the message whose bits pass through.
        ways: list[dict[str, str]] = [{}]
        for negated, match, width, variable in map(_compiled, self.conditions):
            found = list(filter(match, messages))
            extended: dict[tuple[str, ...], dict[str, str]] = {}
            for way in ways:
                met = found
                if variable in way:
                    met = [message for message in found if message[width:] == way[variable]]
                if negated:
                    extended |= {} if met else {tuple(way.values()): way}
                    continue
                for message in met:
                    bound = {"#": message} | way | ({variable: message[width:]} if variable else {})
                    extended[tuple(bound.values())] = bound
            if not (ways := list(extended.values())):
                return []
        return list(dict.fromkeys(map(self._filled, ways)))

    def matched(self, messages: Sequence[str]) -> list[str]:
        """The messages that fit the pattern of some condition that is not negated.

        Args:
            messages: The message list, as texts of bits.
        """
        patterns = [c.match for c in map(_compiled, self.conditions) if not c.negated]
        return [message for message in messages if any(match(message) for match in patterns)]

    def _filled(self, way: dict[str, str]) -> str:
        return "".join(
            symbol if symbol in "01" else way["#"][at] if symbol == "#" else way.get(symbol, "")
            for at, symbol in enumerate(self.message)
        )
