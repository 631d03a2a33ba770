"""Writing expressions as text in Python's syntax, and reading them without running anything."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from panmix_programs._grammar import Expression

_INFIX = {"add": ("+", 1), "sub": ("-", 1), "mul": ("*", 2), "div": ("/", 2)}
_NAMES = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div"}
_SIGN, _ATOM = 3, 4
_MOST_CHARACTERS = 1_000_000


def write(part: Expression, names: Mapping[str, str], digits: int | None) -> tuple[str, int]:
    """The text, and the precedence of its outermost operation."""

    def operand(inner: Expression, least: int) -> str:
        text, precedence = write(inner, names, digits)
        return text if precedence >= least else f"({text})"

    match part:
        case str():
            return names.get(part, part), _ATOM
        case (name, left, right) if name in _INFIX:
            sign, level = _INFIX[name]
            return f"{operand(left, level)} {sign} {operand(right, level + 1)}", level
        case ("square", base):
            return f"{operand(base, _ATOM)}**2", _SIGN
        case ("neg", inner) if not isinstance(inner, int | float):
            return f"-{operand(inner, _SIGN)}", _SIGN
        case (name, *arguments):
            return f"{name}({', '.join(operand(a, 0) for a in arguments)})", _ATOM
    text = repr(part) if digits is None else f"{part:.{digits}g}"
    return text, _SIGN if text.startswith("-") else _ATOM


def read(text: str) -> Expression:
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"a program's text may have {_MOST_CHARACTERS:,} characters at most")
    try:
        return _expression(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError as error:
        raise ValueError(f"cannot read the program {text!r:.200}: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"the program {text!r:.200} is nested too deeply") from None


def _expression(node: ast.expr) -> Expression:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(int() | float() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
        case ast.UnaryOp(ast.USub(), inner):
            return "neg", _expression(inner)
        case ast.BinOp(base, ast.Pow(), ast.Constant(2)):
            return "square", _expression(base)
        case ast.BinOp(left, operation, right) if type(operation) in _NAMES:
            return _NAMES[type(operation)], _expression(left), _expression(right)
        case ast.Call(ast.Name(name), arguments, []):
            return name, *map(_expression, arguments)
    raise ValueError(
        f"a program has only names, numbers, calls, + - * / and **2, got {ast.unparse(node)!r:.200}"
    )
