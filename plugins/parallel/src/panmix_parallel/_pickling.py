"""Pickling for workers that import the user's own modules, and finding which those must be."""

from __future__ import annotations

import dis
import marshal
import mmap
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from importlib import import_module
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np

from panmix_parallel._modules import loaded_modules, namespace
from panmix_parallel._noise import global_generators
from panmix_parallel._variables import reduction

Modules = Mapping[str, ModuleType]

LOCKS: dict[type, Any] = {type(make()): make for make in (threading.Lock, threading.RLock)}
_CACHED = type(cache(abs))
_OF_FUNCTIONS = ["__name__", "__qualname__", "__module__", "__doc__"]
_OF_FUNCTIONS += ["__defaults__", "__kwdefaults__", "__dict__"]


def _singletons() -> list[Any]:
    """Objects of which each process has its own. `from random import random` holds one."""
    return [os.environ, *global_generators()]


def _code(marshalled: bytes, constants: tuple[Any, ...]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    return code.replace(co_consts=constants)


def _singleton(place: int) -> Any:
    return _singletons()[place]


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Sends the functions of some modules by value, to live in the worker's import of them.

    Args:
        file: Gets the pickle.
        modules: Those that the worker imports.
        own: All of the user's own.
        recipes: By an object's id, the call that a worker makes instead of loading it.
    """

    def __init__(
        self, file: Any, modules: Modules, own: Modules, recipes: Mapping[int, Any]
    ) -> None:
        super().__init__(file, protocol=5)
        self.modules, self._own = modules, own
        self._recipes, self._cells = recipes, dict[int, _Cell]()
        self._singletons = {id(each): place for place, each in enumerate(_singletons())}

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self._recipes:
            return self._recipes[id(value)]
        if id(value) in self._singletons:
            return _singleton, (self._singletons[id(value)],)
        if kind is CodeType:
            # This keeps the file's name, and version 2 gives repeatable bytes. It cannot hold
            # the slices that are among the constants from Python 3.14, so those go beside it.
            return _code, (marshal.dumps(value.replace(co_consts=()), 2), value.co_consts)
        if kind is FunctionType and (home := self.home(value)):
            cells = [self._cells.setdefault(id(c), _Cell(c)) for c in value.__closure__ or ()]
            state = {name: getattr(value, name) for name in _OF_FUNCTIONS}
            with suppress(NameError):  # From Python 3.14 they are worked out only now.
                state["__annotations__"] = value.__annotations__
            return _function, (value.__code__, home, cells), state, None, None, _set_attributes
        if kind is FunctionType and value.__module__ in self.modules:
            return self._dynamic_function_reduce(value)  # As a script's wrapper, under that name.
        if kind is _CACHED and not self._in_library(value):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if kind is np.memmap and type(value.base) is mmap.mmap and value.mode != "c":
            mode, order = "r" if value.mode == "r" else "r+", "F" if np.isfortran(value) else "C"
            return np.memmap, (value.filename, value.dtype, mode, value.offset, value.shape, order)
        if kind is object and (place := self._sentinel(value)):
            return _variable, place
        return super().reducer_override(value)

    def home(self, function: FunctionType) -> ModuleType | None:
        """The module whose variables are the function's globals, if the worker imports it."""
        name = function.__globals__.get("__name__", "")
        module = self.modules.get(name)
        if function.__module__ in self.modules and name not in self._own and "main__" not in name:
            module = sys.modules.get(name)  # A library's decorator has made it.
        return module if module and namespace(module) is function.__globals__ else None

    def _in_library(self, function: Any) -> bool:
        name = function.__module__
        return name != "__main__" and name not in self._own and importable(function)

    def _sentinel(self, value: object) -> tuple[str, str] | None:
        """Where a library keeps this bare object, which is nothing but its identity."""
        for name, module in loaded_modules().items():
            if name not in self._own and "main__" not in name:
                for key, held in namespace(module).copy().items():
                    if held is value:
                        return name, key
        return None


def importable(value: Any) -> bool:
    """Whether a function or a class is found under its name in its module."""
    found: Any = sys.modules.get(getattr(value, "__module__", ""))
    for name in getattr(value, "__qualname__", "?").split("."):
        found = getattr(found, name, None)
    return found is value


class _Cell:
    """A variable of a closure. It is filled last, as it may hold the closure itself."""

    def __init__(self, cell: CellType) -> None:
        self.cell = cell

    def __reduce__(self) -> tuple[Any, ...]:
        state = {}
        with suppress(ValueError):
            state["cell_contents"] = self.cell.cell_contents
        return _cell, (), state, None, None, _set_attributes


def _cell() -> CellType:
    return CellType()


def _function(code: CodeType, module: ModuleType, cells: list[CellType]) -> FunctionType:
    return FunctionType(code, vars(module), closure=tuple(cells))


def _set_attributes(target: Any, state: dict[str, Any]) -> None:
    for name, value in state.items():
        setattr(target, name, value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _variable(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


class Survey(Pickler):
    """Goes through a value as pickle would, and notes what it needs and what cannot be sent.

    Args:
        value: Anything.
        modules: The user's own that the worker is known to import.
        own: All of the user's own.

    Attributes:
        needed: The names of the modules that it refers to.
        imported: The names in its import statements, which may be relative.
        classes: The user's own that it refers to.
        words: The names and the strings in its code.
        locks: Those that it holds.
        imports_by_name: Whether its code may import any module.
        sendable: Whether all but its locks can be pickled.
    """

    def __init__(self, value: Any, modules: Modules, own: Modules) -> None:
        super().__init__(SimpleNamespace(write=id), own, own, {})
        self._known = modules
        self.needed, self.imported, self.words = set[str](), set[str](), set[str]()
        self.classes, self.locks = list[type](), list[Any]()
        self.imports_by_name, self.sendable = False, True
        try:
            self.dump(value)
        except Exception:
            self.sendable = False

    def home(self, function: FunctionType) -> ModuleType | None:
        # A lambda takes along the globals that it uses, and does not need its module imported.
        name = function.__globals__.get("__name__")
        apart = name in self._own and name not in self._known and not importable(function)
        return None if apart else super().home(function)

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is CodeType:
            self._read(value)
        elif issubclass(kind, ModuleType):
            self.needed.add(value.__name__)
        elif (issubclass(kind, type) or kind in (FunctionType, _CACHED)) and importable(value):
            self.needed.add(value.__module__)
            if issubclass(kind, type) and value.__module__ in self.modules:
                self.classes.append(value)
        elif kind in LOCKS:
            self.locks.append(value)
            return str, ()
        reduced = super().reducer_override(value)
        known = issubclass(kind, type | FunctionType) or kind in self.dispatch_table
        if reduced is not NotImplemented or known:
            return reduced
        try:
            reduced = reduction(value)
        except Exception:
            self.sendable = False
            return str, ()
        if isinstance(reduced, str):  # It goes by its name.
            self.needed.add(getattr(value, "__module__", None) or "")
        return reduced

    def _read(self, code: CodeType) -> None:
        names = set(code.co_names)
        self.words |= names | {each for each in code.co_consts if type(each) is str}
        self.imports_by_name |= bool(names & {"import_module", "__import__"})
        self.imports_by_name |= names >= {"sys", "modules"}
        steps = dis.get_instructions(code)
        self.imported |= {s.argval for s in steps if s.opname in ("IMPORT_NAME", "IMPORT_FROM")}
        for inner in code.co_consts:
            if type(inner) is CodeType:
                self._read(inner)
