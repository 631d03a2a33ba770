"""Keeping an objective from altering the options of a `Choice`."""

from __future__ import annotations

import hashlib
import inspect
import io
import pickle
import random
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from enum import Enum
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np

from panmix import describe
from panmix.arrays import Genes, Indices

_LARGEST_COPY = 1 << 16  # Bytes. A larger array is handed out read-only.
_MOST_OBJECTS = 10_000  # A digest reads this many objects, and this many numbers of each array.
_CONSTANTS = (str, bytes, Number, np.generic, Enum, type(None))
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


class Options:
    """Hands out options: a copy where that equals the original, or else the object, watched.

    Args:
        options: As the user gave them.
        copy: True copies every option that can change, and False hands all out as they are.
    """

    def __init__(self, options: tuple[Any, ...], copy: bool | None) -> None:
        self._options, self._copy = options, copy
        self._stand_ins: dict[int, Any] = {}  # What a copy holds in place of an object, by its id.
        self._watched: list[tuple[Any, dict[str, bytes]]] = []
        plain = set(map(type, options)) in ({bool}, {int}, {float})
        if not plain or (column := np.array(options)).dtype != type(options[0]):
            column = np.fromiter(options, object)
        self._column = column
        self._copied = np.zeros(len(options), bool)
        if copy is not False and not plain:
            for leaf in _leaves(options, set()):
                self._sort(leaf)
            self._copied[:] = [self._copy_of(option) is not option for option in options]

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (self._options, self._copy)  # Ids and digests hold in one process only.

    def take(self, indices: Indices) -> Genes:
        """The options at these indices, for an objective."""
        self._check()
        column = self._column[indices]
        for row in np.flatnonzero(self._copied[indices]).tolist():
            column[row] = self._copy_of(column[row])
        return column

    def index(self, value: Any) -> int:
        """The position of an option, of a copy of one, or of what a store has kept of one."""
        for same in (_identical, _equal, _both_missing, _same_state):
            if found := [i for i, option in enumerate(self._options) if same(option, value)]:
                # True equals 1, so the type decides.
                return min(found, key=lambda i: type(self._options[i]) is not type(value))
        found = [i for i, option in enumerate(self._options) if _is_stored_as(option, value)]
        if len(found) == 1:  # Two lambdas, say, have the same description.
            return found[0]
        raise ValueError(f"{value!r:.100} is not one of {self._options!r:.200}")

    def _sort(self, leaf: Any) -> None:
        if _is_constant(leaf):
            self._stand_ins[id(leaf)] = leaf
        elif self._copy:
            return
        elif isinstance(leaf, np.ndarray):
            if leaf.nbytes > _LARGEST_COPY:
                self._stand_ins[id(leaf)] = view = leaf.view()
                view.flags.writeable = False
        elif not _can_be_copied(leaf):
            self._stand_ins[id(leaf)] = leaf
            self._watched.append((leaf, _state(leaf)))

    def _copy_of(self, option: Any) -> Any:
        if id(option) in self._stand_ins:
            return self._stand_ins[id(option)]
        return deepcopy(option, dict(self._stand_ins))

    def _check(self) -> None:
        for watched, before in self._watched:
            now = _state(watched)
            added = {name for name in now.keys() - before.keys() if not name.startswith("_")}
            if changed := added | {name for name in before if now.get(name) != before[name]}:
                raise ValueError(
                    f"{watched!r:.100}, in the options of a Choice, has changed (see "
                    f"{', '.join(sorted(changed))}), so that a score may depend on the evaluations "
                    "before it. Pass copy=True to the Choice to give each evaluation a copy of its "
                    "own, or copy=False if the change is meant"
                )


def _leaves(value: Any, seen: set[int]) -> Iterator[Any]:
    """All that is not a container, within any containers."""
    if id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, dict | list | tuple | set | frozenset) and not isinstance(value, Enum):
            for item in (*value, *value.values()) if isinstance(value, dict) else value:
                yield from _leaves(item, seen)
        else:
            yield value


def _is_constant(value: Any) -> bool:
    """Whether it is a plain value, a module, a class, or a function of any make."""
    named = callable(value) and hasattr(value, "__name__")
    return isinstance(value, _CONSTANTS) or inspect.ismodule(value) or named


def _can_be_copied(value: Any) -> bool:
    """Whether a copy serves as well: it equals the original."""
    if type(value).__hash__ is not None:
        return False  # It is compared by identity, or is not meant to change.
    try:
        copy = deepcopy(value)
    except Exception:
        return False
    with suppress(Exception):  # A table, say, compares cell by cell.
        return bool(copy == value)
    return True


def _identical(a: Any, b: Any) -> bool:
    return a is b


def _equal(a: Any, b: Any) -> bool:
    arrays = isinstance(a, np.ndarray) or isinstance(b, np.ndarray)
    with suppress(TypeError, ValueError):
        return bool(np.array_equal(a, b) if arrays else a == b)
    return False


def _both_missing(option: Any, value: Any) -> bool:
    """A data frame turns None into NaN."""
    return all(x is None or (isinstance(x, float) and np.isnan(x)) for x in (option, value))


def _same_state(a: Any, b: Any) -> bool:
    if type(a) is not type(b) or _is_constant(a):
        return False
    first, second = _Digest(a, limited=False), _Digest(b, limited=False)
    return first.complete and second.complete and first.value == second.value


def _is_stored_as(option: Any, value: Any) -> bool:
    """A store keeps JSON: lists for tuples and arrays, and descriptions for other objects."""
    if isinstance(option, dict) and isinstance(value, dict):
        return _is_stored_as([(str(k), v) for k, v in option.items()], [*map(list, value.items())])
    if isinstance(option, tuple | list) and isinstance(value, list):
        return len(option) == len(value) and all(map(_is_stored_as, option, value))
    described = isinstance(value, str) and not isinstance(option, str | Number | None)
    return _equal(option, value) or (described and describe(option) == value)


def _state(value: Any) -> dict[str, bytes]:
    """A digest of each attribute, apart from caches."""
    if not (attributes := getattr(value, "__dict__", None)):
        return {} if attributes == {} else {"its contents": _Digest(value).value}
    return {
        name: _Digest(held).value
        for name, held in attributes.items()
        if "cache" not in name and not isinstance(getattr(type(value), name, 0), cached_property)
    }


class _Digest(pickle.Pickler):
    """A digest of what pickle would write of an object, as far as it can. Nothing is unpickled."""

    def __init__(self, value: Any, limited: bool = True) -> None:
        super().__init__(written := io.BytesIO())
        self.fast = True  # No memo, so that the bytes do not depend on which objects are shared.
        self._limited, self._count, self.complete = limited, 0, False
        self._sum = hashlib.sha256()
        with suppress(Exception):
            self.dump(value)
            self.complete = True
        self._sum.update(written.getvalue())
        self.value = self._sum.digest()

    def persistent_id(self, value: Any) -> Any:
        self._count += 1
        if self._limited and self._count > _MOST_OBJECTS:
            raise OverflowError
        if isinstance(value, str | int | float):
            self._sum.update(repr(value).encode())  # These count even if pickle gives up later.
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            stride = 1 + self._limited * value.size // _MOST_OBJECTS
            self._sum.update(value.flat[::stride].tobytes())
            return str(value.shape)
        elif isinstance(value, _GENERATORS):
            return "generator"
        elif inspect.ismodule(value) or inspect.isfunction(value) or isinstance(value, type):
            return str(id(value))
        return None
