"""The variables of modules and classes, which a script may have changed since their import."""

from __future__ import annotations

import ctypes
import hashlib
import re
import sqlite3
from collections.abc import Iterator, Set
from contextlib import suppress
from enum import Enum, EnumType
from types import CellType, FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from panmix_parallel._modules import namespace

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_ADDRESS = re.compile(r"0x[0-9a-fA-F]+|handle \w+|fd=\d+")


def variables(owner: Any) -> dict[str, Any]:
    """Those of a module, a class or an enum's member, without what Python keeps there."""
    held = vars(owner) if issubclass(type(owner), type) else namespace(owner)
    skipped = {"_abc_impl", "__annotate__", "__annotate_func__"}
    skipped.update(owner.__members__ if issubclass(type(owner), EnumType) else ())
    return {
        name: value
        for name, value in held.copy().items()
        if str(name).isidentifier() and name not in skipped and _is_variable(name, value)
    }


def _is_variable(name: str, value: Any) -> bool:
    if name[0] == name[-1] == "_":  # Of special names, only methods that someone wrote.
        return type(value) is FunctionType and not value.__code__.co_filename.startswith("<")
    return type(value) not in (GetSetDescriptorType, MemberDescriptorType)


def constants(library: object, words: Set[str], capitals: bool) -> dict[str, Any]:
    """A library's public numbers and strings: those named in `words`, and any in `capitals`."""
    return {
        name: value
        for name, value in variables(library).items()
        if (name in words or (capitals and name.isupper()))
        and name[0] != "_"
        and type(value) in _ATOMS
    }


def patches(library: object, words: Set[str], authors: Set[str]) -> dict[str, str]:
    """Fingerprints of the functions of the modules `authors` that a library has under `words`."""
    return {
        name: fingerprint(value)
        for name, value in variables(library).items()
        if name in words
        and type(value) is FunctionType
        and value.__globals__.get("__name__") in authors
    }


def assign(owner: Any, values: dict[str, Any], kept: set[str]) -> None:
    """Make these the owner's variables, beside those that it has under the names in `kept`."""
    for name, value in variables(owner).items():
        if name not in values and name not in kept and not isinstance(value, ModuleType):
            delattr(owner, name)
    for name, value in values.items():
        if isinstance(owner, type):
            type.__setattr__(owner, name, value)
        else:
            vars(owner)[name] = value


def title(owner: Any, name: str) -> str:
    """A variable as the user would write it."""
    return f"{owner if isinstance(owner, Enum) else owner.__name__}.{name}"


def reduction(value: Any) -> Any:
    """What pickle would make of an object. It raises if that is tied to this process."""
    if issubclass(type(value), ctypes.CDLL):
        raise TypeError("cannot pickle a loaded C library")
    return value.__reduce_ex__(5)


def fingerprint(value: Any) -> str:
    """A digest of a value that cannot be pickled, which is the same in every process."""
    digest = hashlib.sha256()
    for part in _parts(value):
        digest.update(part.encode(errors="backslashreplace"))
    return digest.hexdigest()


def _parts(root: Any) -> Iterator[str]:
    waiting, seen = [root], {}
    while waiting:
        kind = type(value := waiting.pop())
        if kind in _ATOMS:
            yield repr(value)
        elif issubclass(kind, type | ModuleType):
            yield value.__name__
        elif kind in (WeakKeyDictionary, WeakValueDictionary):  # These are caches.
            yield kind.__name__
        elif kind in (set, frozenset):
            yield from sorted(repr(v) if type(v) in _ATOMS else type(v).__name__ for v in value)
        elif kind is tuple:
            waiting += value
        elif id(value) not in seen:
            seen[id(value)] = value
            waiting += _contents(value)


def _contents(value: Any) -> list[Any]:
    if type(value) in (list, dict):
        return list(value.items() if type(value) is dict else value)
    if type(value) is CellType:
        with suppress(ValueError):
            return [value.cell_contents]
    if type(value) is FunctionType:
        return [value.__code__.co_code, value.__defaults__, *(value.__closure__ or ())]
    try:
        if isinstance(value, sqlite3.Connection):
            return [value.total_changes, *map(tuple, value.execute("PRAGMA database_list"))]
        return [list(part) if isinstance(part, Iterator) else part for part in _reduced(value)]
    except Exception:
        return [_ADDRESS.sub("", repr(value))]


def _reduced(value: Any) -> Any:
    reduction(value)
    return value.__reduce_ex__(4)  # With this protocol an array gives its bytes.
