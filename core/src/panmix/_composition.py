"""Looking into a composition: what its parts are, and whether they suit the run."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import attrs

from panmix._context import Context
from panmix.protocols import Checking, Needing, ObjectiveAware, provides
from panmix.traits import HasTraits

T = TypeVar("T")

_METHODS = ("vary", "select", "replace", "transform", "pair", "improve", "step")
_NOT_KEPT = object()


def check_fit(component: object, ctx: Context[Any]) -> None:
    """Raise ValueError unless a component and its parts suit the genome and the objectives.

    Args:
        component: An algorithm, or any part of one.
        ctx: Has the genome and the number of objectives. A genome that declares no `traits`
            is taken on trust.

    >>> from panmix_binary import BitFlip
    >>> from panmix_real import Real
    >>> check_fit(BitFlip(), Context(Real([(0, 1)])))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: BitFlip does not suit Real: it needs a genome of the kind 'bits', ...
    """
    within: list[object] = ctx.shared.setdefault(check_fit, [])
    if any(component is outer for outer in within):  # A part may refer back to its owner.
        return
    name, genome = type(component).__name__, ctx.genome
    needs = needs_of(component)
    if needs and provides(genome, HasTraits) and not set(needs) & set(genome.traits):
        raise ValueError(
            f"{name} does not suit {type(genome).__name__}: it needs a genome of the kind "
            f"{' or '.join(map(repr, needs))}, and this one is "
            f"{', '.join(map(repr, genome.traits))}. `panmix plugins` lists other components"
        )
    if ctx.objectives > 1 and provides(component, ObjectiveAware) and not component.multiobjective:
        raise ValueError(f"{name} works with one objective, got objectives={ctx.objectives}")
    within.append(component)
    try:
        if provides(component, Checking):
            component.check(ctx)
        else:
            for part in parts(component):
                check_fit(part, ctx)
    finally:
        within.pop()


def needs_of(component: object) -> tuple[str, ...]:
    needs = component.needs if provides(component, Needing) else ()
    return (needs,) if isinstance(needs, str) else tuple(needs)


def parts(component: object) -> Iterator[object]:
    """The components that another one holds: alone, or in a tuple, a list or a dict."""
    held = arguments(component)
    if not attrs.has(type(component)):
        held = getattr(component, "__dict__", held)
    for value in held.values():
        several = value.values() if isinstance(value, Mapping) else value
        for part in several if isinstance(value, tuple | list | Mapping) else (value,):
            if _is_component(part):
                yield part


def _is_component(value: object) -> bool:
    if isinstance(value, type | str | int | float) or inspect.ismodule(value):
        return False
    return any(callable(getattr(value, method, None)) for method in _METHODS)


def walk(component: object) -> list[object]:
    """A component, its parts, their parts and so on, each once.

    Args:
        component: An algorithm, or any part of one.

    >>> from panmix_recipes import sga
    >>> [type(part).__name__ for part in walk(sga())]
    ['GA', 'Roulette', 'OnePoint', 'BitFlip', 'Generational']
    """
    found, seen = [component], {id(component)}
    for whole in found:
        for part in parts(whole):
            if id(part) not in seen:
                seen.add(id(part))
                found.append(part)
    return found


def arguments(component: object) -> dict[str, Any]:
    """The arguments that a component was made with.

    Args:
        component: An instance of an attrs class, a dataclass or a plain class. A plain class
            shows those arguments that it keeps under their own name, or with `_` before it.

    >>> from panmix_operators import Tournament
    >>> arguments(Tournament(size=3))
    {'size': 3, 'win': 1.0}
    """
    if attrs.has(kind := type(component)):
        return {f.alias: getattr(component, f.name) for f in attrs.fields(kind) if f.init}
    found = {}
    for name in defaults_of(kind):
        value = getattr(component, name, _NOT_KEPT)
        if value is _NOT_KEPT or inspect.ismethod(value):
            value = getattr(component, f"_{name}", value)
        if value is not _NOT_KEPT:
            found[name] = value
    return found


def defaults_of(kind: Any) -> dict[str, Any]:
    """The default of each parameter of a class, or `inspect.Parameter.empty`."""
    if inspect.isfunction(kind.__init__):
        with suppress(ValueError):
            parameters = list(inspect.signature(kind.__init__).parameters.values())
            return {parameter.name: parameter.default for parameter in parameters[1:]}
    return {}


def altered(component: T, **changes: Any) -> T:
    """A component like this one, made anew with some arguments changed.

    Args:
        component: One whose `arguments` are all that it was made with.
        **changes: The new values.

    >>> from panmix_operators import Tournament
    >>> altered(Tournament(win=0.8), size=3)
    Tournament(size=3, win=0.8)
    """
    return type(component)(**arguments(component) | changes)
