"""Digests of an objective's code and of the data that it uses, by name."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from panmix_store._code import installed, open_function

_ATOMS = {type(None), bool, int, float, complex, str, bytes, range, type(...)}
_DEEPEST = 60
_MOST_NAMES = 200  # In a dict. A larger one has one digest.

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
    """The names whose digests differ, except those that are ignored or part of one that is."""
    wholes = tuple(f"{name}." for name in ignored)
    names = (name for name in new | old if old.get(name) != new.get(name))
    return [name for name in names if not f"{name}.".startswith(wholes)]


class _Walk:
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

    def _whole(self, items: Iterable[Any], depth: int) -> list[Any]:
        """What stands for items that have no names."""
        digests = []
        for item in items:
            if type(item) not in _ATOMS:
                (walk := _Walk(self._seen)).add("", item, depth + 1)
                item = list(walk.parts.values())
            digests.append(item)
        return digests

    def _open(self, value: Any, depth: int) -> _Opened:
        """Give a value's own content, and its members by name. Attributes begin with a dot."""
        kind = type(value)
        if kind in _ATOMS:
            return value, {}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return (value.dtype.str, value.shape, sha256(value.tobytes()).hexdigest()), {}
        if kind is dict and len(value) <= _MOST_NAMES and all(type(k) is str for k in value):
            return "dict", _dotted(value)
        if kind in (list, tuple, dict):
            return self._whole(value.items() if kind is dict else value, depth), {}
        if isinstance(value, set | frozenset):
            return sorted(map(ascii, self._whole(value, depth))), {}
        if isinstance(value, FunctionType):
            return open_function(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, property):
            return "property", {".get": value.fget}
        if isinstance(value, ModuleType | random.Random | np.random.Generator):
            return getattr(value, "__name__", kind.__name__), {}
        with suppress(Exception):  # A lock, a file or a connection is known only by its class.
            return self._instance(value, depth)
        return kind.__qualname__, {}

    def _class(self, kind: type) -> _Opened:
        if installed(sys.modules.get(kind.__module__)):
            return kind.__qualname__, {}
        members = {
            name: member
            for name, member in vars(kind).items()
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc"))
        }
        return "class", _dotted(members | {"__bases__": kind.__bases__})

    def _instance(self, value: Any, depth: int) -> _Opened:
        """Take it apart as pickle would. Nothing is pickled."""
        if isinstance(value, MethodType):
            return "method", {".self": value.__self__, ".function": value.__func__}
        if wrapped := getattr(value, "__wrapped__", None):  # Compiled, cached or static.
            return "wrapper", {".function": wrapped}
        if isinstance(recipe := value.__reduce_ex__(4), str):
            return recipe, {}
        _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
        members = _dotted(state) if type(state) is dict else {".state": state}
        if not installed(sys.modules.get(type(value).__module__)):
            members = {type(value).__name__: type(value)} | members
        arguments = [argument for argument in arguments if argument is not type(value)]
        content = self._whole([*arguments, *(items or ()), *(pairs or ())], depth)
        return (type(value).__name__, content), members


def _dotted(members: dict[str, Any]) -> dict[str, Any]:
    return {f".{name}": member for name, member in members.items()}
