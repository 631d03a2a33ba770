"""Reading Python's syntax tree: what a statement defines, what it uses, and what it says."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType

Definitions = dict[str, list[ast.stmt]]
"""For each name of a scope, the statements that assign to it."""

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda


def enclosing(tree: ast.Module, code: CodeType) -> Iterator[list[ast.AST]]:
    """The scopes around a function, outermost first, and then the function, or a method's class.

    There are several where lambdas share a line, and none if the source is not the function's.
    """
    waiting: list[tuple[ast.AST, list[ast.AST]]] = [(tree, [tree])]
    for parent, scopes in waiting:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.stmt) and not _spans(node, code.co_firstlineno):
                continue
            if _first_line(node) == (code.co_name, code.co_firstlineno):
                yield scopes if isinstance(scopes[-1], ast.ClassDef) else [*scopes, node]
            elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                waiting.append((node, [*scopes, node]))
            else:
                waiting.append((node, scopes))


def _spans(statement: ast.stmt, line: int) -> bool:
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    return first <= line <= (statement.end_lineno or line)


def _first_line(node: ast.AST) -> tuple[str, int] | None:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])
    return ("<lambda>", node.lineno) if isinstance(node, ast.Lambda) else None


def definitions(scope: ast.AST) -> Definitions:
    """Those of a module or a function. A parameter has no statement."""
    found: Definitions = {}
    waiting = list(ast.iter_child_nodes(scope))
    for node in waiting:
        match node:
            case ast.arg(name):
                found.setdefault(name, [])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                found.setdefault(name, []).append(node)
            case ast.ImportFrom(names=aliases):
                for alias in aliases:
                    found.setdefault(alias.asname or alias.name, []).append(node)
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    for name in _assigned(target):
                        found.setdefault(name, []).append(node)
            case _ if not isinstance(node, ast.expr):
                waiting += ast.iter_child_nodes(node)
    return found


def _assigned(target: ast.expr) -> list[str]:
    match target:
        case ast.Attribute(whole) | ast.Subscript(whole) | ast.Starred(whole):
            return _assigned(whole)
        case ast.Tuple(parts) | ast.List(parts):
            return [name for part in parts for name in _assigned(part)]
    return [target.id] if isinstance(target, ast.Name) else []


def free_names(statement: ast.AST) -> list[str]:
    """The names that a statement reads from the scopes around it."""
    read, local, outer = [], set(), set()
    for node in nodes(statement):
        match node:
            case ast.Name(name, ast.Load()):
                read.append(name)
            case ast.Name(name) | ast.arg(name):
                local.add(name)
            case ast.Global(names) | ast.Nonlocal(names):
                outer.update(names)
    return [name for name in dict.fromkeys(read) if name in outer or name not in local]


def outline(statement: ast.AST) -> str:
    """Text that differs where the code does. Unlike `ast.dump`, it is the same on every Python.

    >>> outline(ast.parse("y = 2*x  # Twice.")) == outline(ast.parse("y = (2 * x); print(y)"))
    True
    """
    words: list[object] = []
    for node in nodes(statement):
        words.append(type(node).__name__)
        for name, value in ast.iter_fields(node):
            items = value if isinstance(value, list) else [value]
            kept = [item for item in items if item is not None and not _is_inert(item)]
            words += [name if isinstance(item, ast.AST) else _literal(item) for item in kept]
    return ascii(words)


def _literal(value: object) -> object:
    return hex(value) if type(value) is int else value  # A huge integer has no decimal text.


def nodes(statement: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without docstrings and what is only printed or logged."""
    waiting = [statement]
    for node in waiting:
        yield node
        waiting += [child for child in ast.iter_child_nodes(node) if not _is_inert(child)]


def _is_inert(node: object) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), keywords=keywords)):
            return all(keyword.arg != "file" for keyword in keywords)
        case ast.Expr(ast.Constant() | ast.Call(ast.Attribute(_, "debug" | "info" | "warning"))):
            return True
        case ast.If(body=body, orelse=[]):
            return all(map(_is_inert, body))
        case ast.Constant(""):  # Some Pythons put these into f-strings.
            return True
    return False
