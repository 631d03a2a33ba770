"""Digests of an objective's code and of the data that it uses, by name."""

from __future__ import annotations

import copyreg
import random
import re
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from inspect import getmembers_static
from pathlib import PurePath
from tempfile import TemporaryDirectory
from types import FunctionType, MethodType, ModuleType
from typing import Any

import attrs
import numpy as np

from panmix_store._code import installed, is_display, open_function

_ATOMS = {type(None), bool, int, float, complex, str, bytes, range, type(...)}
_DEEPEST = 100
_DERIVED = "derived"  # In place of a digest.
_MOST_NAMES = 200  # In a dict or list. A larger one has one digest.
_MOST_SETTINGS = 8  # In a list of plain values. Likewise.
_OPAQUE = (
    ModuleType,
    random.Random,
    np.random.Generator,
    np.random.RandomState,
    TemporaryDirectory,
)
_SCRATCH = re.compile(r"(?<=[/\\]tmp)[a-z0-9_]{8}(?!\w)")  # The random part of a `tempfile` name.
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
    comments, docstrings, layout, and what is only printed or logged.

    >>> WEIGHT = 3
    >>> sorted(fingerprint(lambda x: WEIGHT * x))
    ['WEIGHT', 'objective']
    """
    while hasattr(objective, "evaluate") and hasattr(objective, "function"):
        objective = objective.function
    parts = (walk := _Walk()).parts("objective", "objective", objective, 0)
    return parts | dict.fromkeys(walk.derived, _DERIVED)


def differences(old: Parts, new: Parts, ignored: Iterable[str] = ()) -> list[str]:
    """The names whose digests differ, except members of those, of the ignored and the derived."""
    names = [name for name in new | old if old.get(name) != new.get(name)]
    wholes = {*ignored, *(name for name, digest in new.items() if digest == _DERIVED)}
    names = [name for name in names if name not in wholes]
    wholes.update(names)
    return [name for name in names if wholes.isdisjoint(_owners(name))]


def _owners(name: str) -> list[str]:
    return [name[:place] for place, character in enumerate(name) if character == "."]


class _Walk:
    """Members get names of their own, so that one that changes does not hide the others.

    Nor does a log that comes to refer to a value take its name: each variable is walked by itself,
    and within it a value is known by its shortest path.
    """

    def __init__(self) -> None:
        self._seen: dict[tuple[str, int], object] = {}  # Held, so that their ids are not reused.
        self.derived: list[str] = []

    def parts(self, name: str, variable: str, value: Any, depth: int) -> Parts:
        parts: Parts = {}
        queue = deque([(name, variable, value, depth)] * self._is_new(variable, value))
        while queue:
            name, variable, value, depth = queue.popleft()
            own, members = self._open(variable, value, depth)
            digest = sha256(ascii(own).encode()).hexdigest()[:16]
            while parts.setdefault(name, digest) != digest:  # Another scope has the same name.
                name += "'"
            kind: type = type(value)
            for key in _derived(kind) if attrs.has(kind) else ():
                members.pop(f".{key}", None)
                self.derived.append(f"{name}.{key}")
            for key, member in members.items() if depth < _DEEPEST else ():
                path, owner = (name + key, variable) if key.startswith(".") else (key, key)
                if self._is_new(owner, member):
                    queue.append((path, owner, member, depth + 1))
        return parts

    def _is_new(self, variable: str, value: Any) -> bool:
        if type(value) in _ATOMS or type(value) is tuple:
            return True
        new = (variable, id(value)) not in self._seen
        self._seen[variable, id(value)] = value
        return new

    def _open(self, variable: str, value: Any, depth: int) -> _Opened:
        """Give a value's own content, and its members by name. Attributes begin with a dot."""
        kind = type(value)
        if kind is str or isinstance(value, PurePath):
            return (kind.__name__, _SCRATCH.sub("", str(value))), {}
        if kind in _ATOMS:
            return value, {}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return (value.dtype.str, value.shape, sha256(value.tobytes()).hexdigest()), {}
        if kind is dict and len(value) <= _MOST_NAMES and all(type(k) is str for k in value):
            return "dict", _dotted(value)
        if kind in (list, tuple) and len(value) <= _MOST_NAMES and not _is_data(value):
            return len(value), _dotted(dict(enumerate(value)))
        if kind in (list, tuple, dict):
            return self._fold(variable, value.items() if kind is dict else value, depth), {}
        if isinstance(value, set | frozenset):
            return sorted(map(ascii, self._fold(variable, value, depth))), {}
        with suppress(Exception):  # A lock, a file or a connection is known only by its class.
            return _open_object(value)
        return kind.__qualname__, {}

    def _fold(self, variable: str, items: Iterable[Any], depth: int) -> list[Any]:
        """What stands for items that are too many to name."""
        return [
            item if type(item) in _ATOMS else [*self.parts("", variable, item, depth + 1).values()]
            for item in items
        ]


@lru_cache(maxsize=256)
def _derived(kind: Any) -> list[str]:
    """What an attrs class of panmix works out from its arguments. It differs by use and release."""
    if not kind.__module__.startswith("panmix"):
        return []
    kept = [field.name for field in attrs.fields(kind) if not field.init and not field.eq]
    cached = getmembers_static(kind, lambda member: isinstance(member, cached_property))
    return kept + [name for name, _ in cached]


def _is_data(items: Sequence[Any]) -> bool:
    return len(items) > _MOST_SETTINGS and _ATOMS.issuperset(map(type, items))


def _open_object(value: Any) -> _Opened:
    if isinstance(value, FunctionType):
        return open_function(value)
    if isinstance(value, type):
        return _open_class(value)
    if isinstance(value, _OPAQUE) or is_display(value):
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


def _dotted(members: dict[Any, Any]) -> dict[str, Any]:
    return {f".{name}": member for name, member in members.items()}
