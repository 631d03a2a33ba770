"""Digests of an objective's source text, which are the same on every Python.

They only say how hard to look when a run resumes: the scores decide. No value is read, so data of
any size costs nothing, and a counter or a start time is no edit.
"""

from __future__ import annotations

import ast
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from panmix.protocols import Wrapping, provides
from panmix_store._syntax import Definitions, definitions, enclosing, free_names, nodes, outline

_MOST_WRAPPERS = 20


def source_digests(objective: object) -> dict[str, str]:
    """A digest for the objective, and for the definition of each name that it uses in turn.

    Names are followed through the objective's own file and the modules beside it. What has no
    source, or comes from a library, is left out.
    """
    reader = _Reader()
    for function in _functions(objective):
        reader.add_function("objective", function)
    reader.follow_names()
    return {name: sha256(text.encode()).hexdigest()[:16] for name, text in reader.texts.items()}


def edited_names(old: dict[str, str], new: dict[str, str], ignore: Iterable[str]) -> list[str]:
    """The names that both have, with different digests. `a.b` ignores both `a` and `b`."""
    ignored = {word for name in ignore for word in name.split(".")}
    edited = (name for name in new if old.get(name, new[name]) != new[name])
    return [name for name in edited if ignored.isdisjoint(name.split("."))]


def _functions(objective: Any) -> Iterator[FunctionType]:
    """The Python functions in an evaluator, a partial, a method or a callable object."""
    for _ in range(_MOST_WRAPPERS):
        if callable(objective):
            call = objective if inspect.isfunction(objective) else type(objective).__call__
            yield from filter(inspect.isfunction, (call, inspect.unwrap(call)))
        if isinstance(objective, partial):
            objective = objective.func
        elif inspect.ismethod(objective):
            objective = objective.__func__
        elif provides(objective, Wrapping):
            objective = objective.function
        else:
            return


class _Scope(NamedTuple):
    """Where names are looked up. `prefix` is empty for the objective's own file."""

    prefix: str
    definitions: Definitions
    globals: dict[str, Any]


class _Reader:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._trees: dict[str, ast.Module] = {}
        self._scopes: dict[str, _Scope] = {}
        self._seen: set[object] = set()
        self._waiting: list[tuple[str, _Scope]] = []

    def add_function(self, label: str, function: FunctionType) -> None:
        code = function.__code__
        if not _is_installed(code.co_filename):
            for *outer, node in enclosing(self._tree(code.co_filename), code):
                names = {k: v for scope in outer for k, v in definitions(scope).items()}
                self._add(label, node, _Scope("", names, function.__globals__))

    def follow_names(self) -> None:
        for name, scope in self._waiting:  # The list grows meanwhile.
            for statement in scope.definitions.get(name, ()):
                if isinstance(statement, ast.ImportFrom):
                    self._follow_import(name, statement, scope)
                else:
                    self._add(scope.prefix + name, statement, scope)
            value = scope.globals.get(name)
            other_cell = type(value) is FunctionType and value.__globals__ is scope.globals
            if other_cell and name not in scope.definitions:
                self.add_function(name, scope.globals[name])

    def _add(self, label: str, statement: ast.AST, scope: _Scope) -> None:
        if statement in self._seen:
            return
        self._seen.add(statement)
        self.texts[label] = self.texts.get(label, "") + outline(statement)
        self._waiting += [(name, scope) for name in free_names(statement)]
        for node in nodes(statement):
            match node:
                case ast.Attribute(ast.Name(owner), name):
                    self._look_in(scope.globals.get(owner), name, scope)

    def _follow_import(self, name: str, statement: ast.ImportFrom, scope: _Scope) -> None:
        with suppress(ImportError):
            written = "." * statement.level + (statement.module or "")
            module = sys.modules.get(resolve_name(written, scope.globals.get("__package__")))
            for alias in statement.names:
                if name == (alias.asname or alias.name):
                    self._look_in(module, alias.name, scope)

    def _look_in(self, module: object, name: str, user: _Scope) -> None:
        """Follow a name into a module, if that lies beside the code that uses it."""
        if type(module) is not ModuleType or not (file := vars(module).get("__file__")):
            return
        if (file, name) not in self._seen and _home(vars(module)) == _home(user.globals):
            self._seen.add((file, name))
            if file not in self._scopes:
                found = definitions(self._tree(file))
                self._scopes[file] = _Scope(f"{module.__name__}.", found, vars(module))
            self._waiting.append((name, self._scopes[file]))

    def _tree(self, file: str) -> ast.Module:
        if file not in self._trees:
            self._trees[file] = ast.Module([], [])
            linecache.checkcache(file)
            with suppress(SyntaxError, ValueError, RecursionError):  # It is being edited.
                self._trees[file] = _parsed(file, "".join(linecache.getlines(file)))
        return self._trees[file]


@lru_cache(maxsize=8)
def _parsed(file: str, text: str) -> ast.Module:
    return ast.parse(text, file)


def _home(namespace: dict[str, Any]) -> Path:
    """The folder from which a module's outermost package is imported."""
    file = Path(namespace.get("__file__") or "notebook").absolute()
    package = namespace.get("__package__")
    return file.parents[: 2 + package.count(".") if package else 1][-1]


def _is_installed(file: str) -> bool:
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    return in_library or Path(file).is_relative_to(sysconfig.get_path("stdlib"))
