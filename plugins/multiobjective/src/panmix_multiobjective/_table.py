"""Reading what users pass to the measures: a run's solutions, or a table of values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from panmix import Solutions
from panmix.arrays import Floats, Mask

Values: TypeAlias = Solutions[Any] | ArrayLike
PerObjective: TypeAlias = Mapping[str, float] | ArrayLike
Maximize: TypeAlias = bool | Sequence[bool] | Mask | None


@frozen(eq=False)
class Table:
    """Values with a column for each objective, and what is known of their rows and columns."""

    values: Floats
    feasible: Mask
    signs: Floats
    names: Sequence[str] = ()

    @classmethod
    def of(cls, name: str, values: Values, maximize: Maximize = None, columns: int = 0) -> Table:
        """Read the argument `name`, which must have that many `columns` unless they are 0."""
        if not isinstance(values, Solutions):
            numbers = _numbers(name, values, columns)
            if not np.isfinite(numbers).all():
                raise ValueError(f"{name} must be finite: leave out the failed points")
            return cls(numbers, np.ones(len(numbers), bool), _signs(maximize, numbers.shape[1]))
        signs = np.array(values.layout.signs)
        if maximize is not None and (_signs(maximize, len(signs)) != signs).any():
            raise ValueError(
                f"the run had maximize={(signs > 0).tolist()}, got {maximize!r:.200}: leave it out"
            )
        numbers = _numbers(name, values.values.reshape(-1, len(signs)), columns)
        return cls(numbers, values.feasible, signs, values.layout.objective_names)

    def per_objective(self, name: str, given: PerObjective) -> Floats:
        """Read the argument `name`, which has a number for each objective."""
        count = len(self.signs)
        if isinstance(given, Mapping):
            if set(given) != set(self.names):
                wanted = f"have the names {self.names}" if self.names else "be a list for a table"
                raise ValueError(f"{name} must {wanted}, got {given!r:.200}")
            given = [given[objective] for objective in self.names]
        point = np.array(given, float)
        if point.shape != (count,) or not np.isfinite(point).all():
            raise ValueError(f"{name} must be {count} finite numbers, got {given!r:.200}")
        return point


def _numbers(name: str, values: ArrayLike, columns: int) -> Floats:
    try:
        table = np.array(values, float)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be solutions, such as result.front, or a table of numbers, "
            f"got {values!r:.200}"
        ) from None
    if table.ndim != 2 or not table.size or table.shape[1] != (columns or table.shape[1]):
        each = f"{columns} numbers" if columns else "a column for each objective"
        raise ValueError(f"{name} must have rows with {each}, got the shape {table.shape}")
    return table


def _signs(maximize: Maximize, count: int) -> Floats:
    flags = np.asarray(False if maximize is None else maximize)
    if flags.shape not in ((), (count,)) or not set(flags.ravel().tolist()) <= {False, True}:
        raise ValueError(f"maximize must be True, False or {count} of them, got {maximize!r:.200}")
    return np.where(flags, 1.0, -np.ones(count))
