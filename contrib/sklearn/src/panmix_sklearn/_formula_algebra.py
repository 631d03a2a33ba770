"""Simplifying a formula, and writing it for SymPy."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from panmix_programs import Expression

_FUNCTIONS = {"square": np.square, "sqrt": np.sqrt, "abs": np.abs}  # f(c x) = f(c) f(x), for c > 0.


def simplified(expression: Expression, scales: Mapping[str, float]) -> Expression:
    """Fold the constants, and gather those of each product, with each variable times its scale."""
    with np.errstate(all="ignore"):
        return _product(*_split(expression, scales))


def _product(factor: float, rest: Expression | None) -> Expression:
    match rest:
        case _ if rest is None or not factor:
            return float(factor)
        case _ if factor < 0 and (opposite := _negated(rest)):
            return _product(-factor, opposite)
        case ("div", 1.0, below):
            return "div", float(factor), below
    return rest if abs(factor - 1) < 1e-14 else ("mul", float(factor), rest)


def _negated(part: Expression) -> Expression | None:
    """The opposite, if turning a difference round gives it."""
    match part:
        case ("sub", left, right):
            return "sub", right, left
        case ("sin" | "tanh" as name, inner) if opposite := _negated(inner):
            return name, opposite
        case ("mul" | "div" as name, left, right):
            if opposite := _negated(left):
                return name, opposite, right
            if opposite := _negated(right):
                return name, left, opposite
    return None


def _split(part: Expression, scales: Mapping[str, float]) -> tuple[Any, Expression | None]:
    """A constant factor, and what it multiplies: None for nothing."""
    if isinstance(part, str):
        return np.float64(scales.get(part, 1.0)), part
    if not isinstance(part, tuple):
        return np.float64(part), None
    name, (a, left) = part[0], _split(part[1], scales)
    if len(part) == 2:
        if name == "neg":
            return -a, left
        if left is None:
            return getattr(np, name)(a), None
        if a < 0 and name in ("sin", "tanh", "cos"):
            return np.float64(1 if name == "cos" else -1), (name, _product(-a, left))
        if name in _FUNCTIONS:
            inner = _product(-1, left) if name == "sqrt" and a < 0 else left
            return _FUNCTIONS[name](abs(a)), (name, inner)
        return np.float64(1), (name, _product(a, left))
    b, right = _split(part[2], scales)
    if name == "mul":
        return a * b, _times(left, right) if a * b else None
    if name == "div":
        return a / b, _over(left, right) if a else None
    return _sum(a, left, b if name == "add" else -b, right)


def _times(left: Expression | None, right: Expression | None) -> Expression | None:
    match left, right:
        case (None, other) | (other, None):
            return other
        case (("div", 1.0, below), above) | (above, ("div", 1.0, below)):
            return _over(above, below)
    return ("square", left) if left == right else ("mul", left, right)


def _over(above: Expression | None, below: Expression | None) -> Expression | None:
    match below:
        case None:
            return above
        case ("div", 1.0, inner):
            return _times(above, inner)
    return None if above == below else ("div", above or 1.0, below)


def _sum(a: Any, left: Expression | None, b: Any, right: Expression | None) -> tuple[Any, Any]:
    if left == right:
        return a + b, left if a + b else None
    if not a or not b:
        return (a, left) if a else (b, right)
    if a < 0 < b:
        a, left, b, right = b, right, a, left
    common = a if left and right and math.isclose(abs(a), abs(b), rel_tol=1e-9) else np.float64(1)
    a, b = a / common, math.copysign(1, b / common) if common != 1 else b
    return common, ("add" if b > 0 else "sub", _product(a, left), _product(abs(b), right))


def constants_of(part: Expression) -> list[float]:
    """In the order of the text."""
    if isinstance(part, tuple):
        return [value for argument in part[1:] for value in constants_of(argument)]
    return [] if isinstance(part, str) else [part]


def with_constants(part: Expression, values: list[float]) -> Expression:
    """The same formula with other constants, which are taken out of the list."""
    if isinstance(part, tuple):
        return part[0], *[with_constants(argument, values) for argument in part[1:]]
    return part if isinstance(part, str) else values.pop(0)


def to_sympy(part: Expression, names: Mapping[str, str], digits: int) -> Any:
    try:
        import sympy
    except ImportError:
        raise ImportError("exporting a formula needs SymPy: pip install sympy") from None
    if isinstance(part, str):
        return sympy.Symbol(names[part])
    if not isinstance(part, tuple):
        whole = part == round(part) and abs(part) < 1e6
        return sympy.Integer(int(part)) if whole else sympy.Float(part, digits)
    special = {"div": operator.truediv, "square": lambda x: x**2, "abs": sympy.Abs}
    function = special.get(part[0]) or getattr(sympy, part[0], None) or getattr(operator, part[0])
    return function(*(to_sympy(argument, names, digits) for argument in part[1:]))
