"""Ternary rules, the messages that they match, and both as bit masks."""

from __future__ import annotations

import re
from typing import Any, Protocol, TypeAlias

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from panmix.arrays import Genes, Mask
from panmix.fields import rule
from panmix.protocols import provides

Words: TypeAlias = NDArray[np.uint64]

SYMBOLS = "01#"
WILD = SYMBOLS.index("#")
MOST_BITS = 100_000
MOST_ACTIONS = 10_000


class _Frame(Protocol):
    def to_numpy(self) -> Any: ...


def _matcher(pattern: str) -> Any:
    matches = re.compile(pattern).fullmatch
    return lambda text: isinstance(text, str) and matches(text)


@frozen(repr=False)
class Rule:
    """Classifier: a ternary condition, and what follows where it matches (Holland, 1976).

    Args:
        condition: A symbol for each bit of a message: 0, 1, or the wildcard #, which matches both.
        consequent: The number of an action or, in a `MessageSystem`, the message to post.

    >>> rule = Rule.parse("01##:0")
    >>> rule.matches("0110"), rule.action, rule.specificity, str(rule)
    (True, 0, 2, '01##:0')
    """

    condition: str = field(validator=rule(_matcher("[01#]+"), "text made of 0, 1 and #"))
    consequent: str = field(converter=str, validator=rule(_matcher("[0-9]+"), "made of digits"))

    @staticmethod
    def parse(text: str | Rule) -> Rule:
        """Read `CONDITION:CONSEQUENT`. Spaces may group the symbols.

        Args:
            text: Such as "01## : 0", or a Rule.
        """
        condition, colon, consequent = "".join(str(text).split()).partition(":")
        if not colon:
            raise ValueError(f"a rule is CONDITION:ACTION, such as 01##:0, got {text!r:.200}")
        return Rule(condition, consequent)

    def __str__(self) -> str:
        return f"{self.condition}:{self.consequent}"

    def __repr__(self) -> str:
        return f"Rule({self.condition!r}, {self.consequent!r})"

    @property
    def action(self) -> int:
        """The consequent as a number."""
        return int(self.consequent)

    @property
    def specificity(self) -> int:
        """How many positions are not wild."""
        return len(self.condition) - self.condition.count("#")

    def matches(self, message: Any) -> bool:
        """Whether a message meets the condition.

        Args:
            message: Bits, or text such as "0110".
        """
        words = pack(as_messages([message], len(self.condition)))
        return bool(matching(*masks(to_trits(self.condition)[None]), words)[0, 0])


def to_trits(text: str) -> Genes:
    """The place of each symbol in "01#"."""
    codes = np.frombuffer(text.encode(), np.uint8)
    return np.where(codes == ord("#"), WILD, codes - ord("0")).astype(np.int16)


def to_text(trits: Genes) -> str:
    return np.frombuffer(SYMBOLS.encode(), np.uint8).take(trits).tobytes().decode()


def to_texts(rows: Genes) -> list[str]:
    """Each row as text."""
    text, width = to_text(rows), rows.shape[1]
    return [text[at : at + width] for at in range(0, len(text), width)]


def as_messages(messages: Any, length: int) -> Mask:
    """Check messages, each text or bits, and give them as rows."""
    if isinstance(messages, str):
        raise ValueError(f"give a list of messages, got the text {messages!r:.200}")
    if not isinstance(messages, np.ndarray) or messages.dtype.kind not in "biuf":
        rows = messages.to_numpy() if provides(messages, _Frame) else messages
        messages = np.array([_bits(message, length) for message in rows]).reshape(-1, length)
    if messages.ndim != 2 or messages.shape[1] != length:
        raise ValueError(f"each message needs {length} bits, got the shape {messages.shape[1:]}")
    if messages.dtype != bool and len(odd := messages[(messages != 0) & (messages != 1)]):
        raise ValueError(
            f"a message is made of 0 and 1, got {odd[0]}: Detectors map readings to bits"
        )
    bits: Mask = messages.astype(bool, copy=False)
    return bits


def _bits(message: Any, length: int) -> Genes:
    if isinstance(message, str) and message.strip("01"):
        raise ValueError(f"a message is made of 0 and 1, got {message!r:.200}")
    bits = to_trits(message) if isinstance(message, str) else np.asarray(message)
    if bits.shape != (length,) or bits.dtype.kind not in "biuf":
        raise ValueError(f"each message needs {length} bits, got {message!r:.200}")
    return bits


def pack(bits: Mask) -> Words:
    """Rows of bits as rows of 64-bit words. Position p is bit p % 64 of word p // 64."""
    rows, length = bits.shape
    octets = np.zeros((rows, -(-length // 64) * 8), np.uint8)
    octets[:, : -(-length // 8)] = np.packbits(bits, axis=1, bitorder="little")
    return octets.view("<u8").astype(np.uint64, copy=False)


def unpack(words: Words, length: int) -> Mask:
    octets = np.ascontiguousarray(words, "<u8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=length, bitorder="little").view(bool)


def masks(trits: Genes) -> tuple[Words, Words]:
    """Rows of conditions as `care` and `value`, each (words, rules).

    A message matches where `message & care == value` in every word.
    """
    return pack(trits != WILD).T, pack(trits == 1).T


def unmask(care: Words, value: Words, length: int) -> Genes:
    return np.where(unpack(care.T, length), unpack(value.T, length), np.int16(WILD))


def matching(care: Words, value: Words, messages: Words) -> Mask:
    """For each rule, which of the messages it matches."""
    found = np.ones((care.shape[1], len(messages)), bool)
    for word in range(len(care)):
        found &= messages[:, word] & care[word, :, None] == value[word, :, None]
    return found
