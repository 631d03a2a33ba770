"""Named variables of mixed kinds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import individuals
from panmix.arrays import Floats, Genes
from panmix.fields import Bounds, flag, number, whole
from panmix_real._box import LARGEST, Boxed

_MOST_WHOLE = 2**52


@frozen
class _Range:
    low: float
    high: float

    def __attrs_post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"{type(self).__name__} needs low <= high, got {self}")

    @property
    def bounds(self) -> tuple[float, float]:
        """Those of its gene."""
        return float(self.low), float(self.high)

    def _within(self, value: Any) -> float:
        if not (isinstance(value, Real) and self.low <= float(value) <= self.high):
            raise ValueError(f"{value!r:.100} is not a number from {self.low} to {self.high}")
        return float(value)


@frozen
class Float(_Range):
    """A real variable of a `Space`. With `log`, each factor of ten gets equal attention.

    >>> Float(1, 100, log=True).decode(np.log([10.0])).round(9)
    array([10.])
    """

    low: float = field(validator=number(-LARGEST, LARGEST))
    high: float = field(validator=number(-LARGEST, LARGEST))
    log: bool = field(default=False, validator=flag)

    @log.validator
    def _check(self, _: object, log: bool) -> None:
        if log and self.low <= 0:
            raise ValueError(f"a Float with log=True needs low above 0, got {self.low}")

    @property
    def bounds(self) -> tuple[float, float]:
        return self.encode(self.low), self.encode(self.high)

    def decode(self, genes: Floats) -> Floats:
        if not self.log:
            return genes.copy()
        # exp(log(x)) may miss x by a rounding, and a bound must be met exactly.
        low, high = self.bounds
        inside = np.exp(genes).clip(self.low, self.high)
        return np.where(genes <= low, self.low, np.where(genes >= high, self.high, inside))

    def encode(self, value: Any) -> float:
        return math.log(self._within(value)) if self.log else self._within(value)


@frozen
class Int(_Range):
    """A whole-numbered variable of a `Space`, from `low` to `high` inclusive.

    >>> Int(1, 12).decode(np.array([12.0])).tolist()
    [12]
    """

    low: int = field(validator=whole(-_MOST_WHOLE, _MOST_WHOLE))
    high: int = field(validator=whole(-_MOST_WHOLE, _MOST_WHOLE))

    def decode(self, genes: Floats) -> Genes:
        return genes.astype(np.int64)

    def encode(self, value: Any) -> float:
        if not (gene := self._within(value)).is_integer():
            raise ValueError(f"{value} is not a whole number")
        return gene


def _options(options: Any) -> tuple[Any, ...]:
    # A set's order, and so a seed's result, would differ from one process to the next.
    ordered = isinstance(options, Iterable) and not isinstance(options, str | set | frozenset)
    if ordered and (kept := tuple(options.tolist() if hasattr(options, "tolist") else options)):
        return kept
    raise ValueError(f"Choice's options must be a list of one or more, got {options!r:.200}")


@frozen(slots=False)
class Choice:
    """A variable of a `Space` that takes one of several `options`, which have no order.

    >>> Choice(["steel", None]).decode(np.array([1.0, 0.0])).tolist()
    [None, 'steel']
    """

    options: tuple[Any, ...] = field(converter=_options)

    @property
    def bounds(self) -> tuple[float, float]:
        """Those of its gene, the option's index."""
        return 0.0, len(self.options) - 1.0

    @cached_property
    def _column(self) -> Genes:
        plain = set(map(type, self.options)) in ({bool}, {int}, {float})
        if plain and (column := np.array(self.options)).dtype == type(self.options[0]):
            return column
        return np.fromiter(self.options, object)

    def decode(self, genes: Floats) -> Genes:
        return self._column[genes.astype(np.intp)]

    def encode(self, value: Any) -> float:
        equal = [i for i, option in enumerate(self.options) if _equal(option, value)]
        if not equal:
            raise ValueError(f"{value!r:.100} is not one of {self.options!r:.200}")
        return min(equal, key=lambda i: type(self.options[i]) is not type(value))  # True == 1


def _equal(a: Any, b: Any) -> bool:
    arrays = isinstance(a, np.ndarray) or isinstance(b, np.ndarray)
    return a is b or bool(np.array_equal(a, b) if arrays else a == b)


Variable = Float | Int | Choice


@frozen(slots=False, init=False)
class Space(Boxed):
    """Named variables, each a `Float`, an `Int` or a `Choice`.

    The objective gets a dict of plain values, and a `Batch` gets a dict of columns.
    Give the variables as keywords or as one dict. Decoding takes a call for each variable, so it
    costs several times what a `Real` does.

    >>> space = Space(ribs=Int(1, 12), alloy=Choice(["steel", "titanium"]))
    >>> individuals(space.decode(np.array([[4.0, 1.0]])))
    [{'ribs': 4, 'alloy': 'titanium'}]
    """

    traits: ClassVar = ("string", "mixed")
    variables: dict[str, Variable] = field(hash=False)

    def __init__(self, named: Mapping[str, Variable] | None = None, /, **variables: Variable):
        if isinstance(named, Mapping):
            variables = {**named, **variables}
        if not variables or not isinstance(named, Mapping | None):
            raise ValueError("Space needs named variables, such as Space(width=Float(0, 1))")
        for name, variable in variables.items():
            if not isinstance(variable, Variable):
                raise ValueError(
                    f"Space's {name!r} must be a Float, an Int or a Choice, got {variable!r:.200}"
                )
        object.__setattr__(self, "variables", variables)

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """Those of the genes: logarithms for a log scale, and indices for a `Choice`."""
        return tuple(variable.bounds for variable in self.variables.values())

    @property
    def integers(self) -> tuple[int, ...]:
        """The positions of the `Int` genes."""
        return tuple(i for i, v in enumerate(self.variables.values()) if isinstance(v, Int))

    @property
    def categories(self) -> tuple[int, ...]:
        """The positions of the `Choice` genes."""
        return tuple(i for i, v in enumerate(self.variables.values()) if isinstance(v, Choice))

    def decode(self, genes: Floats) -> dict[str, Genes]:
        return {name: v.decode(genes[:, i]) for i, (name, v) in enumerate(self.variables.items())}

    def encode(self, x: Any) -> Floats:
        rows = [self._encode_one(point) for point in individuals(x)]
        return np.array(rows, float).reshape(len(rows), len(self.variables))

    def _encode_one(self, point: Any) -> list[float]:
        if not isinstance(point, Mapping) or point.keys() != self.variables.keys():
            names = list(self.variables)
            raise ValueError(f"each individual must be a dict of {names}, got {point!r:.200}")
        genes = []
        for name, variable in self.variables.items():
            try:
                genes.append(variable.encode(point[name]))
            except ValueError as error:
                raise ValueError(f"for {name!r}, {error}") from None
        return genes
