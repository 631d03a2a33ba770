"""numba's cache on disk, made safe against upgrades and damage. It is imported with numba.

numba itself looks only at the file of the function that is called, although the compiled code
holds the kernels and constants of other files too.
"""

# mypy: allow-untyped-calls

from __future__ import annotations

import hashlib
import inspect
import pickle
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps


class Cache(FunctionCache):
    """A cache whose every fault is only a miss."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = hashlib.sha256(b"".join(_ingredients(function))).hexdigest()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _fields(getattr(sig, "args", sig))


class _CheckedFiles(IndexDataCacheFile):
    """After a failed write the index may point to older code, so each file says what it is for."""

    def save(self, key: Any, data: Any) -> None:
        payload = dumps(data)
        super().save(key, (key, self._checksum(payload), payload))

    def load(self, key: Any) -> Any:
        saved_key, checksum, payload = super().load(key) or (None, None, b"")
        sound = saved_key == key and checksum == self._checksum(payload)
        return pickle.loads(payload) if sound else None

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(f"{self._source_stamp} {self._version}".encode() + payload).digest()

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}


def _fields(types: Any) -> tuple[Any, ...]:
    """The names in the named tuples among a kernel's arguments."""
    tuples = [each for each in types if isinstance(each, numba.types.BaseTuple)]
    return tuple((getattr(each, "fields", ()), _fields(each)) for each in tuples)


def _ingredients(function: Any) -> Iterator[bytes]:
    """All that is compiled into a function: its code, and what that refers to, at any depth."""
    waiting: list[tuple[Any, tuple[str, ...]]] = [(function, ())]
    seen = set()
    for value, names in waiting:
        value = inspect.unwrap(value) if callable(value) else value
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] not in ("numpy", "numba", "math"):
                held = [vars(value)[name] for name in names if name in vars(value)]
                waiting += [(each, names) for each in held if (id(each), names) not in seen]
                seen |= {(id(each), names) for each in held}
        elif isinstance(value, FunctionType) and (id(value), ()) not in seen:
            seen.add((id(value), ()))
            codes = list(_codes(value.__code__))
            names = tuple(name for code in codes for name in code.co_names)
            held = [value.__globals__[name] for name in names if name in value.__globals__]
            held += [cell.cell_contents for cell in value.__closure__ or ()]
            held += [value.__defaults__, *(c for code in codes for c in code.co_consts)]
            waiting += [(each, names) for each in held]
            yield b"".join(code.co_code for code in codes) + repr(names).encode()
        elif isinstance(value, tuple):
            waiting += [(each, names) for each in value]
            yield repr(getattr(value, "_fields", len(value))).encode()
        else:
            yield _constant(value)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def _constant(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape}".encode() + value.tobytes()
    if isinstance(value, EnumType):
        value = dict(value.__members__)
    elif isinstance(value, frozenset):
        value = sorted(map(repr, value))
    elif isinstance(value, type):
        value = value.__name__, getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
    text = repr(value)
    return b";" if " at 0x" in text else f"{text};".encode(errors="backslashreplace")
