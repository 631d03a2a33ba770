"""What trees are made of: functions and constants."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from attrs import Factory, field, frozen

import panmix.fields as fields

MOST_ARGUMENTS = 8

ARITHMETIC: dict[str, np.ufunc] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide,
    "square": np.square, "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "sin": np.sin,
    "cos": np.cos, "tanh": np.tanh, "abs": np.absolute, "neg": np.negative,
}  # fmt: skip
ADD, SUB, MUL, DIV, SQUARE, SQRT, EXP, LOG, SIN, COS, TANH, ABS, NEG = range(len(ARITHMETIC))


def _as_types(value: int | Iterable[Hashable] | None) -> tuple[Hashable, ...] | None:
    if isinstance(value, int):
        return (None,) * min(value, MOST_ARGUMENTS + 1)
    if value is None:
        return None
    return (value,) if isinstance(value, str | type) else tuple(value)


@frozen
class Primitive:
    """Primitive of genetic programming: a function that trees can call (Koza, 1992).

    `Tree` takes a plain function as it is. Wrap it in this for types, control flow or a state.

    Args:
        function: Any function. One without arguments is a terminal.
        takes: The type of each argument, or their number, up to 8. A type is any label, such as
            `bool` or "angle". By default they are the function's parameters without a default.
        returns: The type of its result.
        name: What programs call it. By default it is the function's own.
        lazy: Whether its arguments arrive as functions to call, so that it decides which of them
            run and how often, as an `if` or a loop does.
        state: Whether its first parameter is the `state` that the program is called with, such as
            the robot that it steers.

    >>> from panmix_programs import Tree
    >>> def twice(notes, action):
    ...     action(), action()
    >>> def beep(notes):
    ...     notes.append("beep")
    >>> tree = Tree([Primitive(twice, lazy=True, state=True), Primitive(beep, state=True)])
    >>> tree.parse("twice(twice(beep))")(state=(notes := []))
    >>> len(notes)
    4
    """

    function: Callable[..., Any] = field(validator=fields.function)
    takes: tuple[Hashable, ...] | None = field(default=None, converter=_as_types)
    returns: Hashable = None
    name: str = field(
        default=Factory(lambda self: getattr(self.function, "__name__", ""), takes_self=True),
        kw_only=True,
    )
    lazy: bool = field(default=False, kw_only=True, validator=fields.flag)
    state: bool = field(default=False, kw_only=True, validator=fields.flag)

    def argument_types(self) -> tuple[Hashable, ...]:
        """The type of each subtree that it takes."""
        types = (None,) * self._count_arguments() if self.takes is None else self.takes
        if len(types) > MOST_ARGUMENTS:
            raise ValueError(f"{self.name} takes over {MOST_ARGUMENTS} arguments, the limit")
        return types

    def _count_arguments(self) -> int:
        if isinstance(self.function, np.ufunc):
            return self.function.nin
        unknown = f"cannot tell how many arguments {self.name} takes: use Primitive(f, takes=2)"
        try:
            parameters = inspect.signature(self.function).parameters.values()
        except ValueError:
            raise ValueError(unknown) from None
        if any(p.kind is p.VAR_POSITIONAL for p in parameters):
            raise ValueError(unknown)
        count = sum(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters)
        if self.state and not count:
            raise ValueError(f"{self.name} has state=True, but no parameter for the state")
        return count - self.state


@frozen
class Constant:
    """Ephemeral random constant: a terminal that holds a number of its own (Koza, 1992).

    Args:
        low: The lowest that is drawn. Mutation and fitting may take a real one beyond the range.
        high: The highest that is drawn. If it equals `low`, the constant is fixed.
        integer: Whether it is a whole number. These stay within the range.
        type: Its type, in a typed tree.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> digits = Tree(["mul"], constants=Constant(2, 9, integer=True), max_size=3)
    >>> panmix.maximize(lambda program: program(), digits, evaluations=500, seed=1).x
    9 * 9
    """

    low: float = field(validator=fields.number(-1e300, 1e300))
    high: float = field(validator=fields.number(-1e300, 1e300))
    integer: bool = field(default=False, kw_only=True, validator=fields.flag)
    type: Hashable = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"Constant needs low <= high, got {self.low} and {self.high}")
        if self.integer and any(end % 1 or abs(end) > 2**53 for end in (self.low, self.high)):
            raise ValueError(f"an integer Constant needs whole ends up to 2**53, got {self}")

    @property
    def free(self) -> bool:
        """Whether it can take any real value."""
        return not self.integer and self.low < self.high

    def holds(self, value: float) -> bool:
        """Whether it can take a value.

        Args:
            value: A finite number.
        """
        return self.free or (self.low <= value <= self.high and not (self.integer and value % 1))


def as_primitives(
    value: Iterable[str | Primitive | Callable[..., Any]],
) -> tuple[Primitive, ...]:
    return tuple(map(_as_primitive, [value] if isinstance(value, str) else fields.as_tuple(value)))


def _as_primitive(value: str | Primitive | Callable[..., Any]) -> Primitive:
    if not isinstance(value, str):
        return value if isinstance(value, Primitive) else Primitive(value)
    if value not in ARITHMETIC:
        raise ValueError(
            f"there is no built-in primitive {value!r}: pass a function, or one of "
            + ", ".join(ARITHMETIC)
        )
    return Primitive(ARITHMETIC[value], name=value)


def as_constants(value: Constant | Iterable[Constant | float]) -> tuple[Constant, ...]:
    return tuple(
        c if isinstance(c, Constant) else Constant(c, c, integer=isinstance(c, int))
        for c in fields.as_tuple(value)
    )
