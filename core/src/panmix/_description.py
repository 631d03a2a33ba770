"""Describing components in text that is the same in every process."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from panmix._composition import arguments, defaults_of


def describe(value: Any) -> str:
    """Like `repr`, but the same in every process, and with a digest for each array.

    Args:
        value: A component, or anything that one holds. An object with no `repr` of its own shows
            its `arguments`.

    >>> describe({"f": len, "table": np.eye(2)})[:40]
    "{'f': len, 'table': array(2, 2; float64;"
    """
    return _Description().of(value)


def is_described(value: Any, text: str) -> bool:
    """Whether this release or an earlier one described the value so."""
    return describe(value) == text or bool(re.fullmatch(_Pattern().of(value), text))


class _Description:
    def __init__(self) -> None:
        self._within: set[int] = set()

    def of(self, value: Any) -> str:
        if type(value) in (int, float, bool):
            return self.literal(repr(value))
        if id(value) in self._within:
            return self.literal("...")
        self._within.add(id(value))
        try:
            return self._whole(value)
        finally:
            self._within.remove(id(value))

    def literal(self, text: str) -> str:
        return text

    def call(self, name: str, value: Any) -> str:
        listed = (f"{key}={self.of(part)}" for key, part in arguments(value).items())
        return f"{name}({', '.join(listed)})"

    def plain_object(self, value: Any) -> str:
        name = type(value).__qualname__
        return self.call(name, value) if arguments(value) else self.literal(name)

    def _whole(self, value: Any) -> str:
        if attrs.has(type(value)):
            return self.call(type(value).__name__, value)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            digest = hashlib.sha256(value.ravel().view(np.uint8).data).hexdigest()[:16]
            shape = ", ".join(map(str, value.shape))
            return self.literal(f"array({shape}; {value.dtype}; {digest})")
        if isinstance(value, np.ndarray | np.generic):
            return self.of(value.tolist())
        if isinstance(value, Mapping):
            return self._listed("{}", (f"{self.of(k)}: {self.of(v)}" for k, v in value.items()))
        if isinstance(value, set | frozenset):
            return self._listed("{}", map(self.of, sorted(value, key=describe)))
        if isinstance(value, tuple | list):
            return self._listed("[]", map(self.of, value))
        if hasattr(value, "__qualname__"):
            return self.literal(str(value.__qualname__))
        if repr(value) == object.__repr__(value):
            return self.plain_object(value)
        return self.literal(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value)))

    def _listed(self, brackets: str, items: Iterable[str]) -> str:
        return self.literal(brackets[0]) + ", ".join(items) + self.literal(brackets[1])


class _Pattern(_Description):
    """A regular expression for a description that may lack what was added since it was stored.

    That is any argument that has its default, and all the arguments of a plain object.
    """

    def literal(self, text: str) -> str:
        return re.escape(text)

    def call(self, name: str, value: Any) -> str:
        defaults, listed = defaults_of(type(value)), ""
        for key, part in arguments(value).items():
            optional = key in defaults and describe(defaults[key]) == describe(part)
            listed += f"(?:(?:, )?{key}={self.of(part)})" + "?" * optional
        return rf"{re.escape(name)}\({listed}\)"

    def plain_object(self, value: Any) -> str:
        return f"(?:{super().plain_object(value)}|{re.escape(type(value).__qualname__)})"
