"""What a function does, and which values it refers to."""

from __future__ import annotations

import dis
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

_DEEPEST_MODULE = 4


def open_function(function: FunctionType) -> tuple[Any, dict[str, Any]]:
    """Give its instructions, and its defaults, closure and globals by name."""
    code, scope = function.__code__, function.__globals__
    defaults = {"defaults": function.__defaults__, "keywords": function.__kwdefaults__}
    members: dict[str, Any] = {f".{name}": value for name, value in defaults.items() if value}
    library = code.co_filename.startswith(_libraries())
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell is empty.
            members["." * library + name] = cell.cell_contents
    if library:  # Only what the user put into it counts.
        return function.__qualname__, members
    steps = list(_instructions(code))
    members |= {name: scope[name] for op, name in steps if op == "LOAD_GLOBAL" and name in scope}
    names = dict.fromkeys(argument for _, argument in steps if type(argument) is str)
    for name, member in list(members.items()):
        members.update(_attributes(name, member, names))
    return steps, members


def installed(module: ModuleType | None) -> bool:
    """Whether it is part of Python or of a library, and not the user's own."""
    if file := getattr(module, "__file__", None):
        return str(file).startswith(_libraries())
    return getattr(module, "__name__", "") in sys.builtin_module_names


def _attributes(path: str, module: Any, names: dict[str, None]) -> Iterator[tuple[str, Any]]:
    """Of one of the user's modules, the attributes that a function names."""
    if isinstance(module, ModuleType) and not installed(module):
        for name in names:
            if name in vars(module) and path.count(".") < _DEEPEST_MODULE:
                yield f"{path}.{name}", vars(module)[name]
                yield from _attributes(f"{path}.{name}", vars(module)[name], names)


def _instructions(code: CodeType) -> Iterator[tuple[str, Any]]:
    """Operations with their arguments spelt out, so that a docstring shifts nothing."""
    for step in dis.get_instructions(code):
        if isinstance(value := step.argval, CodeType):
            yield from _instructions(value)
        elif step.opname != "NOP":
            yield step.opname, sorted(map(ascii, value)) if isinstance(value, frozenset) else value


@cache
def _libraries() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    return (*folders, site.getusersitepackages(), *site.getsitepackages(), "<frozen ")
