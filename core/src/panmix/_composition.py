"""Looking into a composition: whether its parts suit the run, and what they are."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from panmix._context import Context


def check_fit(component: object, ctx: Context) -> None:
    """Raise ValueError unless a component and its parts suit the genome and the objectives.

    A genome that declares no `traits` is taken on trust.
    """
    name = type(component).__name__
    needs = getattr(component, "needs", ())
    needs = (needs,) if isinstance(needs, str) else needs
    traits = getattr(ctx.genome, "traits", needs)
    if needs and not set(needs) & set(traits):
        raise ValueError(
            f"{name} does not suit {type(ctx.genome).__name__}: it needs a genome of the kind "
            f"{' or '.join(map(repr, needs))}, and this one is {', '.join(map(repr, traits))}. "
            "`panmix plugins` lists other components"
        )
    if ctx.objectives > 1 and getattr(component, "multiobjective", None) is False:
        raise ValueError(f"{name} works with one objective, got objectives={ctx.objectives}")
    if hasattr(component, "check"):
        component.check(ctx)
    else:
        for part in parts(component):
            check_fit(part, ctx)


def parts(component: object) -> Iterator[object]:
    """What the fields of an attrs class hold, with tuples spread out."""
    for value in _arguments(component).values():
        yield from value if isinstance(value, tuple | list) else (value,)


def _arguments(component: object) -> dict[str, Any]:
    kind = type(component)
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    return {field.alias: getattr(component, field.name) for field in fields if field.init}


def describe(value: Any) -> str:
    """Like `repr`, but the same in every process, and with a digest for each array.

    >>> describe({"f": len, "table": np.eye(2)})[:40]
    "{'f': len, 'table': array(2, 2; float64;"
    """
    if attrs.has(type(value)):
        listed = (f"{name}={describe(part)}" for name, part in _arguments(value).items())
        return f"{type(value).__name__}({', '.join(listed)})"
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        digest = hashlib.sha256(value.tobytes()).hexdigest()[:16]
        return f"array({', '.join(map(str, value.shape))}; {value.dtype}; {digest})"
    if isinstance(value, np.ndarray | np.generic):
        return describe(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{describe(k)}: {describe(v)}" for k, v in value.items()) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(describe, value))) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(describe, value)) + "]"
    if hasattr(value, "__qualname__"):
        return str(value.__qualname__)
    if repr(value) == object.__repr__(value):
        return type(value).__qualname__
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
