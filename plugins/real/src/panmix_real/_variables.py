"""Single numbers: real, on a grid, or whole."""

from __future__ import annotations

import math
from collections.abc import Hashable
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix.arrays import Floats, Genes
from panmix.fields import Bounds, flag, number, positive, whole
from panmix_real._bounded import LARGEST, LARGEST_WHOLE, Boxed

_LARGEST_ON_LOG_SCALE = 10**12  # Up to here, every integer comes back from its logarithm.
_SLACK = 1e-6  # The share of a step by which a value may miss the grid.


class Variable(Boxed):
    """A genome of one gene, whose individuals are single values."""

    traits: ClassVar = ("string", "mixed")

    @property
    def integers(self) -> tuple[int, ...]:
        """(0,) if the gene is a whole number that has an order."""
        return ()

    @property
    def categories(self) -> tuple[int, ...]:
        """(0,) if the gene only labels an option."""
        return ()

    def decode(self, genes: Floats) -> Any:
        return self._values(genes.reshape(-1))

    def encode(self, x: Any) -> Floats:
        return np.array([self._gene(value) for value in x], float)[:, None]

    def canonical(self, genes: Floats) -> Floats:
        return self.decode(genes).astype(float).reshape(genes.shape) if self._rounds else genes

    @property
    def _rounds(self) -> bool:
        """Whether different genes can give the same value."""
        return False

    @property
    def _coding(self) -> Hashable:
        """Equal for variables that turn genes into values alike."""
        raise NotImplementedError

    def _values(self, genes: Floats) -> Genes:
        raise NotImplementedError

    def _gene(self, value: Any) -> float:
        raise NotImplementedError


def _within(value: Any, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise ValueError(f"{value!r:.100} is not a number from {low} to {high}")
    return float(value)


def _check_range(variable: Float | Int, stepped: bool) -> None:
    name = type(variable).__name__
    if variable.low > variable.high:
        raise ValueError(f"{name} needs low <= high, got {variable}")
    if variable.log and variable.low <= 0:
        raise ValueError(f"{name} with log=True needs low above 0, got {variable.low}")
    if variable.log and stepped:
        raise ValueError(
            f"{name} takes log or step, not both: list the values in an ordered Choice"
        )


@frozen(slots=False)
class Float(Variable):
    """Real variable, for a `Space` or alone.

    Args:
        low: The least value, within ±1e150.
        high: The greatest.
        log: Search on a log scale, so that each factor of ten gets equal attention.
        step: Take only the values low, low + step, low + 2 step and so on, up to `high`.

    >>> import panmix
    >>> wall = Float(0.1, 2, step=0.1)
    >>> float(panmix.minimize(lambda x: abs(x - 0.31), wall, evaluations=200, seed=1).x)
    0.3
    """

    low: float = field(validator=number(-LARGEST, LARGEST))
    high: float = field(validator=number(-LARGEST, LARGEST))
    log: bool = field(default=False, validator=flag)
    step: float | None = field(default=None, validator=optional(positive))

    def __attrs_post_init__(self) -> None:
        _check_range(self, self.step is not None)
        if self.step and max(-self.low, self.high) / self.step > 1e12:
            raise ValueError(f"Float's step must be 1e-12 of its bounds or more, got {self}")

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """Those of its gene: the value, its logarithm, or the number of steps."""
        if self.step:
            steps = (self.high - self.low) / self.step
            return ((0.0, float(math.floor(steps + self._slack))),)
        scale = math.log if self.log else float
        return ((scale(self.low), scale(self.high)),)

    @property
    def integers(self) -> tuple[int, ...]:
        """(0,) if the gene counts steps."""
        return (0,) if self.step else ()

    @property
    def _slack(self) -> float:
        return _SLACK + 4 * math.ulp(max(-self.low, self.high)) / (self.step or 1)

    @property
    def _coding(self) -> Hashable:
        return self if self.log or self.step else Float

    def _values(self, genes: Floats) -> Floats:
        if self.step:
            values = self.low + genes * self.step
            written = (Decimal(repr(float(x))).as_tuple() for x in (self.low, self.step))
            if (decimals := max(-int(x.exponent) for x in written)) <= 15:
                values = values.round(decimals) + 0.0  # So that three steps of 0.1 are 0.3.
            return values.clip(self.low, self.high)
        if not self.log:
            return genes
        # exp(log(x)) may miss x by a rounding, and a bound must be met exactly.
        ((low, high),) = self.bounds
        inside = np.exp(genes).clip(self.low, self.high)
        return np.where(genes <= low, self.low, np.where(genes >= high, self.high, inside))

    def _gene(self, value: Any) -> float:
        if not self.step:
            value = _within(value, self.low, self.high)
            return math.log(value) if self.log else value
        steps = (_within(value, self.low, self.high) - self.low) / self.step
        if abs(steps - round(steps)) > self._slack:
            raise ValueError(f"{value} is not {self.low} plus a multiple of {self.step}")
        return float(round(steps))


@frozen(slots=False)
class Int(Variable):
    """Integer variable, for a `Space` or alone.

    Args:
        low: The least value, within ±2⁵².
        high: The greatest, which is included.
        log: Search on a log scale, as for a number of units. `high` is then at most 10¹².
        step: Take only the values low, low + step, low + 2 step and so on, up to `high`.

    >>> import panmix
    >>> units = Int(8, 512, step=8)
    >>> int(panmix.minimize(lambda n: abs(n - 99), units, evaluations=300, seed=1).x)
    96
    """

    low: int = field(validator=whole(-LARGEST_WHOLE, LARGEST_WHOLE))
    high: int = field(validator=whole(-LARGEST_WHOLE, LARGEST_WHOLE))
    log: bool = field(default=False, validator=flag)
    step: int = field(default=1, validator=whole(1, LARGEST_WHOLE))

    def __attrs_post_init__(self) -> None:
        _check_range(self, self.step > 1)
        if self.log and self.high > _LARGEST_ON_LOG_SCALE:
            raise ValueError(f"Int with log=True needs high of at most 10**12, got {self.high}")

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """Those of its gene: the value, its logarithm before rounding, or the number of steps."""
        low, high = int(self.low), int(self.high)
        if self.log:
            margin = 0.5 * (low < high)  # It gives the ends their full share.
            return ((math.log(low - margin), math.log(high + margin)),)
        if self.step > 1:
            return ((0.0, float((high - low) // self.step)),)
        return ((float(low), float(high)),)

    @property
    def integers(self) -> tuple[int, ...]:
        """(0,) unless the gene is a logarithm."""
        return () if self.log else (0,)

    @property
    def _rounds(self) -> bool:
        return self.log

    @property
    def _coding(self) -> Hashable:
        return self if self.log or self.step > 1 else Int

    def _values(self, genes: Floats) -> Genes:
        if self.log:
            genes = np.rint(np.exp(genes)).clip(self.low, self.high)
        elif self.step > 1:
            genes = self.low + genes * self.step
        return genes.astype(np.int64)

    def _gene(self, value: Any) -> float:
        if not (value := _within(value, self.low, self.high)).is_integer():
            raise ValueError(f"{value} is not a whole number")
        steps, rest = divmod(value - self.low, self.step)
        if rest:
            raise ValueError(f"{value:.0f} is not {self.low} plus a multiple of {self.step}")
        return math.log(value) if self.log else float(steps if self.step > 1 else value + 0.0)
