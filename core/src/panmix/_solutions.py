"""Individuals as users see them: decoded, named, and in their own sign."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Generic, overload

import numpy as np
from attrs import field, frozen

from panmix._batches import Columns, decode, individuals, take
from panmix._genome import Genome, X
from panmix._layout import Layout, is_named
from panmix._population import Population
from panmix._scores import Score
from panmix.arrays import Floats, Genes, Indices, Mask


@frozen(eq=False)
class Solution(Generic[X]):
    """One individual with what the objective gave for it.

    Args:
        x: Decoded.
        value: A float, or an array for several objectives. NaN if the evaluation failed.
        feasible: Whether it keeps the constraints.
        constraints: The inequalities and then the equalities: a dict if they have names, or else
            an array. An inequality near 0 is binding.
        extras: The objective's other outputs, by name.

    >>> import panmix
    >>> from panmix_binary import Unsigned
    >>> f = lambda x: (x[0], 3 - x[0])
    >>> panmix.minimize(f, Unsigned(2), objectives=2, evaluations=99, seed=1).front[0].value
    array([0., 3.])
    """

    x: X
    value: Any
    feasible: bool
    constraints: Any
    extras: dict[str, Any]


@frozen(eq=False)
class Solutions(Generic[X]):
    """Several individuals, such as a Pareto front.

    An index gives a `Solution`. A slice, a mask or several indices give `Solutions`.

    Args:
        x: Decoded, as a batch. It is indexed by row, and named variables also by name.
        values: (n,), or (n, objectives) for several. NaN where the evaluation failed.
        feasible: Whether each keeps the constraints.
        genes: As the genome codes them.
        constraints: The inequalities and then the equalities: columns by name if they have names,
            or else an array (n, k).
        extras: For each individual, the objective's other outputs by name.
        layout: The names of the objectives and constraints.
        columns: The constraints in the columns of the layout.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> f = lambda p: {"cost": p["ribs"], "life": 10 * p["ribs"]}
    >>> goals = {"cost": "min", "life": "max"}
    >>> front = panmix.minimize(f, Space(ribs=Int(1, 5)), objectives=goals, evaluations=99).front
    >>> front[front.values[:, 1] >= 45].rows()
    [{'ribs': 5, 'cost': 5.0, 'life': 50.0, 'feasible': True}]
    """

    x: Any
    values: Floats
    feasible: Mask
    genes: Genes = field(repr=False)
    constraints: Any = field(repr=False)
    extras: list[dict[str, Any]] = field(repr=False)
    layout: Layout = field(repr=False)
    _columns: Floats = field(repr=False)

    @classmethod
    def of(
        cls,
        population: Population,
        genome: Genome[X],
        sign: float | Floats,
        layout: Layout | None = None,
    ) -> Solutions[X]:
        """Bring a population out of a run.

        Args:
            population: With scores as a run has them.
            genome: Decodes it.
            sign: The run's.
            layout: The run's. Without it, nothing has a name.
        """
        count, objectives = population.scores.shape
        columns = np.empty((count, 0)) if population.constraints is None else population.constraints
        if layout is None:
            layout = Layout(np.resize(sign, objectives), range(objectives), range(columns.shape[1]))
        if columns.shape[1] < layout.width:
            columns = np.full((count, layout.width), np.nan)
        failed = population.violation[:, None] == np.inf
        values = np.where(failed, np.nan, population.scores * sign)
        limits: Any = np.where(failed, np.nan, layout.constraint_values(columns))
        if is_named(layout.constraints) or is_named(layout.equalities):
            limits = Columns(zip(layout.constraint_names, limits.T, strict=True))
        extras = [None] * count if population.extras is None else population.extras
        return cls(
            decode(genome, population.genes),
            values[:, 0] if objectives == 1 else values,
            population.violation == 0,
            population.genes,
            limits,
            [dict(own or ()) for own in extras],
            layout,
            columns,
        )

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Solution[X]]:
        values = self.values if self.values.ndim > 1 else self.values.tolist()
        x, constraints = individuals(self.x), individuals(self.constraints)
        return map(Solution, x, values, self.feasible.tolist(), constraints, self.extras)

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> Solution[X]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | Indices | Mask) -> Solutions[X]: ...
    def __getitem__(self, rows: Any) -> Solution[X] | Solutions[X]:
        if isinstance(rows, int | np.integer):
            return next(iter(self[[int(rows)]]))
        columns = self.x, self.values, self.feasible, self.genes, self.constraints, self.extras
        x, values, feasible, genes, constraints, extras = (take(c, rows) for c in columns)
        return Solutions(
            x, values, feasible, genes, constraints, extras, self.layout, self._columns[rows]
        )

    def evaluated(self) -> tuple[Any, list[Score]]:
        """The individuals and their scores, as another run takes them for `known`."""
        names = self.layout.objectives if is_named(self.layout.objectives) else None
        scores = []
        for values, columns, extras in zip(self.values, self._columns, self.extras, strict=True):
            objectives = dict(zip(names, np.ravel(values), strict=True)) if names else values
            scores.append(Score(objectives, columns, extras=extras or None))
        return self.x, scores

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each individual, as `pandas.DataFrame` takes them.

        It has the variables, the objectives, the constraints, the extras and `feasible`. Variables
        with no name are `x_0`, `x_1` and so on. A name that is taken gets `_` after it.
        """
        return [self._row(solution) for solution in self]

    def _row(self, solution: Solution[Any]) -> dict[str, Any]:
        x, limits = solution.x, solution.constraints
        if isinstance(x, np.ndarray) and x.ndim == 1:
            x = {f"x_{place}": value for place, value in enumerate(x.tolist())}
        row = dict(x) if isinstance(x, Mapping) else {"x": x}
        limits = limits.values() if isinstance(limits, Mapping) else limits.tolist()
        for name, value in (
            *zip(self.layout.objective_names, np.ravel(solution.value).tolist(), strict=True),
            *zip(self.layout.constraint_names, limits, strict=True),
            *solution.extras.items(),
            ("feasible", solution.feasible),
        ):
            while name in row:
                name += "_"
            row[name] = value
        return row
