"""Digests of an objective's code and of the data that it uses, by name."""

from __future__ import annotations

import copyreg
import random
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from hashlib import sha256
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from panmix_store._code import installed, open_function

_ATOMS = {type(None), bool, int, float, complex, str, bytes, range, type(...)}
_DEEPEST = 100
_MOST_NAMES = 200  # In a dict or list. A larger one has one digest.
_WRAPPERS: dict[type, tuple[str, ...]] = {
    partial: ("func", "args", "keywords"),
    MethodType: ("__self__", "__func__"),
    property: ("fget",),
    cached_property: ("func",),
}

Parts = dict[str, str]
_Opened = tuple[Any, dict[str, Any]]


def fingerprint(objective: object) -> Parts:
    """Digest a function, and all that it reaches short of installed libraries.

    An evaluator stands for its `function`, so workers and timeouts do not count. Nor do
    comments, docstrings and layout.

    >>> WEIGHT = 3
    >>> sorted(fingerprint(lambda x: WEIGHT * x))
    ['WEIGHT', 'objective']
    """
    while hasattr(objective, "evaluate") and hasattr(objective, "function"):
        objective = objective.function
    walk = _Walk({})
    walk.add("objective", objective, 0)
    return walk.parts


def differences(old: Parts, new: Parts, ignored: Iterable[str] = ()) -> list[str]:
    """The names whose digests differ, except members of those and of the ignored."""
    names = [name for name in new | old if old.get(name) != new.get(name)]
    wholes = {*ignored}
    names = [name for name in names if name not in wholes]
    wholes.update(names)
    return [name for name in names if wholes.isdisjoint(_owners(name))]


def _owners(name: str) -> list[str]:
    return [name[:place] for place, character in enumerate(name) if character == "."]


class _Walk:
    """Members get names of their own, so that one that changes does not hide the others."""

    def __init__(self, seen: dict[int, object]) -> None:
        self.parts: Parts = {}
        self._seen = seen  # Holds the objects, so that their ids are not reused.

    def add(self, name: str, value: Any, depth: int) -> None:
        if id(value) in self._seen or depth > _DEEPEST:
            return
        if type(value) not in _ATOMS and type(value) is not tuple:
            self._seen[id(value)] = value
        own, members = self._open(value, depth)
        digest = sha256(ascii(own).encode()).hexdigest()[:16]
        while self.parts.setdefault(name, digest) != digest:  # Another scope has the same name.
            name += "'"
        for key, member in members.items():
            self.add(name + key if key.startswith(".") else key, member, depth + 1)

    def _open(self, value: Any, depth: int) -> _Opened:
        """Give a value's own content, and its members by name. Attributes begin with a dot."""
        kind = type(value)
        if kind in _ATOMS:
            return value, {}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return (value.dtype.str, value.shape, sha256(value.tobytes()).hexdigest()), {}
        if kind is dict and len(value) <= _MOST_NAMES and all(type(k) is str for k in value):
            return "dict", _dotted(value)
        if kind in (list, tuple) and len(value) <= _MOST_NAMES:
            items = {f".{i}": item for i, item in enumerate(value) if type(item) not in _ATOMS}
            return [item if type(item) in _ATOMS else ... for item in value], items
        if kind in (list, tuple, dict):
            return self._fold(value.items() if kind is dict else value, depth), {}
        if isinstance(value, set | frozenset):
            return sorted(map(ascii, self._fold(value, depth))), {}
        with suppress(Exception):  # A lock, a file or a connection is known only by its class.
            return _open_object(value)
        return kind.__qualname__, {}

    def _fold(self, items: Iterable[Any], depth: int) -> list[Any]:
        """What stands for items that are too many to name."""
        digests = []
        for item in items:
            if type(item) not in _ATOMS:
                (walk := _Walk(self._seen)).add("", item, depth + 1)
                item = list(walk.parts.values())
            digests.append(item)
        return digests


def _open_object(value: Any) -> _Opened:
    if isinstance(value, FunctionType):
        return open_function(value)
    if isinstance(value, type):
        return _open_class(value)
    if isinstance(value, ModuleType | random.Random | np.random.Generator | np.random.RandomState):
        return getattr(value, "__name__", type(value).__name__), {}
    for kind, names in _WRAPPERS.items():
        if isinstance(value, kind):
            return kind.__name__, _dotted({name: getattr(value, name) for name in names})
    if wrapped := getattr(value, "__wrapped__", None):  # Compiled, cached or static.
        return "wrapper", {".function": wrapped}
    reduce = copyreg.dispatch_table.get(type(value))  # Take it apart as pickle would.
    if isinstance(recipe := reduce(value) if reduce else value.__reduce_ex__(4), str):
        return recipe, {}
    kind, arguments = type(value), recipe[1]
    state, items, pairs = (*recipe[2:], None, None, None)[:3]
    members = _dotted(state) if type(state) is dict else {".state": state}
    members[".content"] = (*(a for a in arguments if a is not kind), *(items or ()), *(pairs or ()))
    own = {} if installed(sys.modules.get(kind.__module__)) else {kind.__name__: kind}
    return kind.__name__, own | members


def _open_class(kind: type) -> _Opened:
    if installed(sys.modules.get(kind.__module__)):
        return kind.__qualname__, {}
    members = {
        name: member
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc"))
    }
    members.pop("__hash__", None)  # attrs writes a number into it that differs by process.
    return "class", _dotted(members | {"__bases__": kind.__bases__})


def _dotted(members: dict[str, Any]) -> dict[str, Any]:
    return {f".{name}": member for name, member in members.items()}
