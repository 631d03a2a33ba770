"""Validators and converters for attrs fields, whose errors name the argument and the fix."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from panmix._components import Algorithm, Fitness, Operator

Validator: TypeAlias = Callable[[Any, Any, Any], None]
Bounds: TypeAlias = tuple[tuple[float, float], ...]

MOST = 100_000_000
"""The limit on any length or size that states no other."""


def rule(holds: Callable[[Any], object], wanted: str) -> Validator:
    """A validator made of any condition.

    Args:
        holds: Whether a value is allowed.
        wanted: Completes "must be ..." in the error.

    >>> from attrs import field, frozen
    >>> @frozen
    ... class Pairs:
    ...     size: int = field(validator=rule(lambda n: n % 2 == 0, "even"))
    >>> Pairs(3)
    Traceback (most recent call last):
    ValueError: Pairs's size must be even, got 3
    """

    def validate(instance: Any, attribute: Any, value: Any) -> None:
        if not holds(value):
            name = f"{getattr(instance, '_subject', type(instance).__name__)}'s {attribute.alias}"
            raise ValueError(f"{name} must be {wanted}, got {value!r:.200}")

    return validate


def _is(kind: type, value: Any) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def whole(least: int = 1, most: int = MOST) -> Validator:
    """A validator for an integer.

    Args:
        least: The lowest allowed.
        most: The highest allowed.
    """
    wanted = f"a whole number from {least:,} to {most:,}"
    return rule(lambda value: _is(Integral, value) and least <= value <= most, wanted)


def number(least: float = -math.inf, most: float = math.inf) -> Validator:
    """A validator for a finite number.

    Args:
        least: The lowest allowed.
        most: The highest allowed.
    """
    limits = [f"{word} {x:g}" for word, x in (("least", least), ("most", most)) if math.isfinite(x)]
    wanted = "a finite number" + " and".join(f" at {limit}" for limit in limits)
    return rule(lambda x: _is(Real, x) and math.isfinite(x) and least <= x <= most, wanted)


def one_of(*options: object) -> Validator:
    """A validator for one of a few values.

    Args:
        *options: Those allowed.
    """
    return rule(lambda value: value in options, "one of " + ", ".join(map(repr, options)))


def component(*members: str) -> Validator:
    """A validator for a component, or a tuple of components.

    Args:
        *members: The methods and attributes that each must have.
    """

    def holds(value: Any) -> bool:
        parts = value if isinstance(value, tuple) else (value,)
        return all(not isinstance(p, type) and all(hasattr(p, m) for m in members) for p in parts)

    return rule(holds, f"an instance (not a class) with {' and '.join(members)}")


probability = rule(lambda x: _is(Real, x) and 0 <= x <= 1, "a probability from 0 to 1")
positive = rule(lambda x: _is(Real, x) and 0 < x < math.inf, "a finite number above 0")
flag = rule(lambda x: isinstance(x, bool | np.bool_), "True or False")
function = rule(callable, "a function")


def as_count(value: Any) -> Any:
    """A converter that lets 1e5 stand for 100,000.

    Args:
        value: Anything but a whole float is left as it is.
    """
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Take several things, or one alone, as a tuple.

    Type checkers need a converter that names its type, such as the five below.

    Args:
        value: One thing, or an iterable of them.
    """
    return tuple(value) if isinstance(value, Iterable) else (value,)


def as_operators(value: Operator | Iterable[Operator]) -> tuple[Operator, ...]:
    """A converter for operators.

    Args:
        value: One, or several.
    """
    return as_tuple(value)


def as_fitnesses(value: Fitness | Iterable[Fitness]) -> tuple[Fitness, ...]:
    """A converter for fitness transforms.

    Args:
        value: One, or several.
    """
    return as_tuple(value)


def as_algorithms(value: Algorithm | Iterable[Algorithm]) -> tuple[Algorithm, ...]:
    """A converter for algorithms.

    Args:
        value: One, or several.
    """
    return as_tuple(value)


def as_floats(value: float | Iterable[float]) -> tuple[float, ...]:
    """A converter for numbers.

    Args:
        value: One, or several.
    """
    return as_tuple(value)


def as_ints(value: int | Iterable[int]) -> tuple[int, ...]:
    """A converter for whole numbers.

    Args:
        value: One, or several.
    """
    return as_tuple(value)


def as_bounds(bounds: ArrayLike) -> Bounds:
    """A converter for bounds, which it checks.

    Args:
        bounds: One finite (low, high) pair for each variable.

    >>> as_bounds([(0, 1), (2, 2)])
    ((0.0, 1.0), (2.0, 2.0))
    """
    wanted = "bounds must be a (low, high) pair for each variable, such as [(0, 1), (-5, 5)]"
    try:
        pairs = np.array(bounds, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{wanted}, got {bounds!r:.200}") from None
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise ValueError(f"{wanted}, got {bounds!r:.200}")
    checked = tuple((low, high) for low, high in pairs.tolist())
    for i, (low, high) in enumerate(checked):
        if not 0 <= high - low < math.inf:
            raise ValueError(f"bounds[{i}] must be finite with low <= high, got {(low, high)}")
    return checked
