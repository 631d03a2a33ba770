"""Building components from what is typed on the command line."""

from __future__ import annotations

import ast
import inspect
import re
from typing import Any

from panmix import registry

_PART_KINDS = (
    "operators", "selections", "replacements", "fitnesses", "matings", "improvers", "algorithms"
)  # fmt: skip
_MOST_CHARACTERS = 10_000


def build(kind: str, text: str, **known: Any) -> Any:
    """Make `NAME` or `NAME(ARGUMENTS)`, whose arguments are literals or further components.

    Nothing is evaluated as Python. A parameter that is left out and `known` is filled in.

    >>> build("operators", "chain([one-point(0.6), bit-flip])").operators
    (OnePoint(rate=0.6, aligned=False), BitFlip(rate=None))
    """
    name, bracket, rest = text.strip().partition("(")
    factory = registry.load(kind, name.strip())
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"the arguments of {name} are over {_MOST_CHARACTERS:,} characters long")
    # Outside quotes, a hyphen between letters is part of a name.
    source = re.sub(r"""('[^']*'|"[^"]*")|(?<=[a-z])-(?=[a-z])""", lambda m: m[1] or "_", rest)
    try:
        call = ast.parse(f"_({source}" if bracket else "_()", mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r:.200}: {error.msg}") from None
    except (MemoryError, RecursionError):
        raise ValueError(f"cannot read {text!r:.200}: it is nested too deeply") from None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        raise ValueError(f"cannot read {text!r}: write NAME or NAME(ARGUMENT=VALUE, ...)")
    return _call(name, factory, call, known)


def _call(name: str, factory: Any, call: ast.Call | None, known: dict[str, Any]) -> Any:
    args = [_value(node, known) for node in call.args] if call else []
    named = {str(k.arg): _value(k.value, known) for k in call.keywords} if call else {}
    signature = inspect.signature(factory)
    try:
        given = signature.bind_partial(*args, **named).arguments
        named |= {k: v for k, v in known.items() if k in signature.parameters and k not in given}
        signature.bind(*args, **named)
    except TypeError as error:
        raise ValueError(f"{name}({', '.join(signature.parameters)}): {error}") from None
    return factory(*args, **named)


def _value(node: ast.expr, known: dict[str, Any]) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [_value(item, known) for item in items]
        case ast.Name(name):
            return _call(name, _part(name), None, known)
        case ast.Call(ast.Name(name)):
            return _call(name, _part(name), node, known)
    try:
        return ast.literal_eval(node)
    except (TypeError, ValueError):
        raise ValueError(f"{ast.unparse(node)} is neither a literal nor a component") from None


def _part(name: str) -> Any:
    for kind in _PART_KINDS:
        if registry.find(kind, name):
            return registry.load(kind, name)
    raise ValueError(
        f"no component is called {name!r}: see `panmix plugins`, or put text in quotes"
    )
