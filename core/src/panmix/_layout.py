"""The names, directions and number of a run's objectives and constraints."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from panmix.arrays import Floats

Labels: TypeAlias = tuple[str | int, ...]
"""A name for each value, or its position if it has none."""


def _labels(labels: Iterable[str | int]) -> Labels:
    return tuple(labels)


def _labels_if_known(labels: Iterable[str | int] | None) -> Labels | None:
    return None if labels is None else tuple(labels)


def _signs(signs: Iterable[float]) -> tuple[float, ...]:
    return tuple(signs)


def is_named(labels: Labels | None) -> bool:
    return labels is not None and any(isinstance(label, str) for label in labels)


@frozen
class Layout:
    """The layout of a run's scores: which objectives and constraints they hold.

    Inside a run every constraint is a column that holds at 0 or below. The inequalities come
    first. Each equality h follows as the two columns h - tolerance and -h - tolerance.

    Args:
        signs: For each objective, 1 if it is maximised and -1 if it is minimised.
        objectives: Their names, or their positions if they have none.
        constraints: Likewise for the inequalities. None until an evaluation has succeeded.
        equalities: Likewise for the equalities.

    >>> import panmix
    >>> from panmix_real import Real
    >>> f = lambda x: panmix.Score({"cost": x[0]}, {"load": 1 - x[0]})
    >>> panmix.minimize(f, Real([(0, 2)]), evaluations=9).layout
    Layout(signs=(-1.0,), objectives=('cost',), constraints=('load',), equalities=())
    """

    signs: tuple[float, ...] = field(converter=_signs)
    objectives: Labels = field(converter=_labels)
    constraints: Labels | None = field(default=None, converter=_labels_if_known)
    equalities: Labels = field(default=(), converter=_labels)

    @property
    def sign(self) -> float | Floats:
        """What turns scores into the user's values: one number if all directions agree."""
        return self.signs[0] if len(set(self.signs)) == 1 else np.array(self.signs)

    @property
    def is_unconstrained(self) -> bool:
        """Whether scores are known to have no constraints."""
        return self.constraints == () == self.equalities

    @property
    def width(self) -> int:
        """The number of columns of constraints."""
        return len(self.constraints or ()) + 2 * len(self.equalities)

    @property
    def objective_names(self) -> list[str]:
        """Headings for the objectives: their names, or else "value", or "f1", "f2" and so on."""
        return ["value"] if self.objectives == (0,) else _headings(self.objectives, "f")

    @property
    def constraint_names(self) -> list[str]:
        """Headings for the inequalities, then the equalities: their names, or "g1" and "h1" on."""
        return _headings(self.constraints or (), "g") + _headings(self.equalities, "h")

    def constraint_values(self, columns: Floats) -> Floats:
        """The inequalities and then the equalities, as the objective gave them up to rounding.

        Args:
            columns: The `constraints` of a population.
        """
        count = len(self.constraints or ())
        with np.errstate(invalid="ignore"):
            equalities = (columns[:, count::2] - columns[:, count + 1 :: 2]) / 2
        return np.hstack([columns[:, :count], equalities])

    def fitted(self, objectives: Labels, constraints: Labels, equalities: Labels) -> Layout:
        """This layout with what a score tells of it. Raise ValueError if they conflict.

        Args:
            objectives: The labels of the score's objectives.
            constraints: Those of its inequalities.
            equalities: Those of its equalities.
        """
        given = self.signs, objectives, constraints, equalities
        if given == (self.signs, self.objectives, self.constraints, self.equalities):
            return self
        new = Layout(*given)
        if not is_named(objectives):
            new = evolve(new, objectives=self.objectives)
        elif is_named(self.objectives) and objectives != self.objectives:
            raise ValueError(
                f"the objectives are named {list(self.objectives)}, got {list(objectives)}"
            )
        if self.constraints is None or (self._bare and new.width == self.width):
            return new
        if new.width == self.width and (new._bare or new._limits == self._limits):
            return evolve(self, objectives=new.objectives)
        raise ValueError(
            f"the objective gave the constraints {self.constraint_names!r:.300} before and now "
            f"{new.constraint_names!r:.300}: return a Score with the same constraints each time, "
            "or a Failure"
        )

    @property
    def _limits(self) -> tuple[Labels | None, Labels]:
        return self.constraints, self.equalities

    @property
    def _bare(self) -> bool:
        """Whether the constraints are mere columns, as when a stored score is given back."""
        return not is_named(self.constraints) and not self.equalities


def _headings(labels: Labels, letter: str) -> list[str]:
    return [label if isinstance(label, str) else f"{letter}{label + 1}" for label in labels]
