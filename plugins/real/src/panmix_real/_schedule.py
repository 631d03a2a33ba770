"""Control functions, coded as their values at knots."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Floats
from panmix.fields import Bounds, as_bounds, one_of, rule, whole
from panmix_real._bounded import Boxed, moderate


def _pair(pair: Any) -> tuple[float, float]:
    try:
        return as_bounds([pair])[0]
    except ValueError:
        wanted = "Schedule's limits and span must each be a finite (low, high) pair"
        raise ValueError(f"{wanted}, got {pair!r:.200}") from None


@frozen(slots=False)
class Schedule(Boxed):
    """Control schedule: a function of time, coded as its values at even knots (Goldberg, 1989).

    Choose it for optimal control. The objective gets a `Control` to call with times.

    Args:
        knots: How many values code the function.
        limits: The (low, high) that the function stays within.
        span: The (start, end) of time.
        shape: "step" (a level for each of `knots` equal intervals), "linear", or "spline" (cubic,
            Catmull-Rom).

    >>> import panmix
    >>> t, throttle = np.arange(11), Schedule(3, limits=(0, 1), span=(0, 10))
    >>> miss = lambda force: ((force(t) - t / 10) ** 2).sum()
    >>> panmix.minimize(miss, throttle, evaluations=500, seed=1).x([2, 7]).round(2)
    array([0.2, 0.7])
    """

    traits: ClassVar = ("string", "reals")
    knots: int = field(validator=whole(2, 1_000_000))
    limits: tuple[float, float] = field(converter=_pair, validator=moderate)
    span: tuple[float, float] = field(
        default=(0.0, 1.0), converter=_pair, validator=rule(np.ptp, "a start and a later end")
    )
    shape: str = field(default="linear", validator=one_of("step", "linear", "spline"))

    @cached_property
    def bounds(self) -> Bounds:  # type: ignore[override]
        """The limits, once for each knot."""
        return (self.limits,) * self.knots

    @property
    def times(self) -> Floats:
        """Where the knots are. A step begins at its knot."""
        return np.linspace(*self.span, self.knots, endpoint=self.shape != "step")

    def decode(self, genes: Floats) -> Control:
        return Control(genes, self)

    def encode(self, x: Any) -> Floats:
        return self._within([np.asarray(control, float) for control in x])


@frozen(eq=False)
class Control:
    """Control function, as a `Schedule` decodes it: call it with a time or an array of times.

    It is also the sequence of its values. A `Batch` gets one that stands for all individuals, and
    gives a row for each. Outside the span, the nearest end's value holds.

    Args:
        values: Those at the knots, with a row for each individual in a batch.
        schedule: The genome that it came from.

    >>> Control(np.array([[0.0, 1.0], [1.0, 0.0]]), Schedule(2, (0, 1), shape="step"))(0.7)
    array([1., 0.])
    """

    values: Floats
    schedule: Schedule

    def __call__(self, t: ArrayLike) -> Any:
        schedule, values = self.schedule, self.values
        (start, end), pieces = schedule.span, schedule.knots - (schedule.shape != "step")
        place = np.minimum(np.maximum(np.subtract(t, start) * pieces / (end - start), 0), pieces)
        piece = np.minimum((place + 1e-9).astype(np.intp), pieces - 1)  # A knot may round down.
        left = values.take(piece, -1)
        if schedule.shape == "step":
            return left
        u, rise = place - piece, values.take(piece + 1, -1) - left
        curve = left + u * rise
        if schedule.shape == "spline":
            slopes = np.gradient(values, axis=-1)
            leaving, arriving = slopes.take(piece, -1) - rise, slopes.take(piece + 1, -1) - rise
            curve += u * (1 - u) * ((1 - u) * leaving - u * arriving)
        return np.minimum(np.maximum(curve, schedule.limits[0]), schedule.limits[1])

    @property
    def ndim(self) -> int:
        """1 for an individual, 2 for a batch."""
        return self.values.ndim

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        values = self.values[index]
        return Control(values, self.schedule) if self.ndim > 1 else values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype)
