"""What a function does, and which values it refers to."""

from __future__ import annotations

import ast
import builtins
import site
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from panmix_store._bytecode import CLOCKS, LOADS, Step, steps_of

_DEEPEST_MODULE = 4
_DISPLAYS = ("logging", "loguru", "rich", "tqdm")
_WRITING = ("a", "w", "x", "ab", "wb", "xb", "at", "wt")


def open_function(function: FunctionType) -> tuple[Any, dict[str, Any]]:
    """Give its instructions, and its defaults, closure and globals by name."""
    code, closure = function.__code__, {}
    defaults = {"defaults": function.__defaults__, "keywords": function.__kwdefaults__}
    members: dict[str, Any] = {f".{name}": value for name, value in defaults.items() if value}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell is empty.
            closure[name] = cell.cell_contents
    if code.co_filename.startswith(_libraries()):  # Only what the user put into it counts.
        return function.__qualname__, members | {f".{k}": value for k, value in closure.items()}
    scope = function.__globals__ | closure
    steps = list(steps_of(code, lambda name: is_display(scope.get(name, vars(builtins).get(name)))))
    for place, (operation, name) in enumerate(steps):
        if operation in LOADS and name in (closure if operation == "LOAD_DEREF" else scope):
            before, after = steps[max(place - 3, 0) : place], steps[place + 1 : place + 3]
            members |= _use(name, scope[name], before, after)
        elif operation == "IMPORT_NAME":
            (_, level), (_, items) = steps[place - 2 : place]
            members |= _imported("." * level + name, items or (), scope.get("__package__"))
    names = dict.fromkeys(argument for _, argument in steps if type(argument) is str)
    for name, member in list(members.items()):
        members.update(_attributes(name, member, names))
    return steps, members


def installed(module: ModuleType | None) -> bool:
    """Whether it is part of Python or of a library, and not the user's own."""
    if file := getattr(module, "__file__", None):
        return str(file).startswith(_libraries())
    return getattr(module, "__name__", "") in sys.builtin_module_names


def is_display(value: Any) -> bool:
    """Whether it is `print`, a logger or a progress bar, or the module of one."""
    home = value.__name__ if isinstance(value, ModuleType) else type(value).__module__
    return value is print or str(home).partition(".")[0] in _DISPLAYS


def _use(name: str, value: Any, before: list[Step], after: list[Step]) -> dict[str, Any]:
    """What of a variable counts, going by the steps on either side of where it is loaded."""
    match before, after:
        case _, [("BINARY_OP", "-"), *_] if _reads_the_clock(before):
            return {}  # It is the time at which something began.
        case [*_, ("LOAD_GLOBAL", "open")], [("LOAD_CONST", mode), *_] if mode in _WRITING:
            return {}  # It names a file that is written.
        case _, [("LOAD_CONST", str(key)), ("BINARY_SUBSCR", _)] if type(value) is dict:
            return {f"{name}.{key}": value.get(key)}
        case _, [("LOAD_ATTR", key), *_] if _is_setting(value, key):
            return {f"{name}.{key}": getattr(value, key, None)}
    return {name: value}


def _reads_the_clock(steps: list[Step]) -> bool:
    match steps:
        case [*_, ("LOAD_GLOBAL", name), ("CALL", 0)]:
            return name in CLOCKS
        case [(_, "time" | "datetime"), (_, name), ("CALL", 0)]:
            return name in CLOCKS
    return False


def _is_setting(value: Any, key: str) -> bool:
    plain = type(value) in (Namespace, SimpleNamespace) and not key.startswith("__")
    return plain or key in getattr(type(value), "__dataclass_fields__", ())


def _imported(name: str, items: tuple[str, ...], package: str | None) -> dict[str, str]:
    """The sources of the user's modules that an import names. They may not be loaded yet."""
    sources = {}
    for item in ("", *items):
        with suppress(Exception):  # The item is no module, or the import will fail by itself.
            full = f"{resolve_name(name, package)}.{item}".rstrip(".")
            spec: Any = find_spec(full.partition(".")[0])
            if not str(spec.origin).startswith(_libraries()):
                spec = find_spec(full)
                sources[full] = ast.dump(ast.parse(Path(spec.origin).read_bytes()))
    return sources


def _attributes(path: str, module: Any, names: dict[str, None]) -> Iterator[tuple[str, Any]]:
    """Of one of the user's modules, the attributes that a function names."""
    if isinstance(module, ModuleType) and not installed(module):
        for name in names:
            if name in vars(module) and path.count(".") < _DEEPEST_MODULE:
                yield f"{path}.{name}", vars(module)[name]
                yield from _attributes(f"{path}.{name}", vars(module)[name], names)


@cache
def _libraries() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    return (*folders, site.getusersitepackages(), *site.getsitepackages(), "<frozen ")
