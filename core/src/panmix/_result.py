"""What a run found, in the user's own sign and units."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Generic

import numpy as np
from attrs import field, frozen

from panmix._components import Algorithm
from panmix._genome import Genome, X
from panmix._history import History
from panmix._layout import Layout
from panmix._population import Population
from panmix._solutions import Solutions
from panmix.arrays import Floats
from panmix.text import printable

_MOST_LINES = 12
_MOST_CHARACTERS = 200


@frozen(eq=False, kw_only=True, slots=False)
class Result(Generic[X]):
    """The result of a run. Reading it never calls the objective, and printing it gives a summary.

    Attributes:
        x: The best individual ever evaluated, or the least violating if none was feasible.
            With several objectives it is the best on the first: look at `front`.
        value: What the objective gave for `x`: a float, or an array for several objectives.
        feasible: Whether `x` keeps the constraints.
        constraints: The inequalities and then the equalities at `x`: a dict if they have names,
            or else an array. An inequality near 0 is binding.
        extras: The objective's other outputs at `x`, by name.
        standard_error: That of `value` under noise, or None. `x` is then the winner of a race, and
            `value` and `constraints` are the means of evaluations that were made after it.
        evaluations: How many were spent, failures included.
        failures: How many gave no score.
        generations: Completed rounds of breeding after the first population.
        stop_reason: "evaluations", "generations", "seconds", "target", "patience", "callback",
            "exhausted" (nothing new is left to try), "interrupted", "error", a plugin's own
            reason, or None while the run goes on.
        seed: Repeats the run.
        algorithm: What ran, which is worth printing when it was the default.
        genome: The search space.
        layout: The names and directions of the objectives, and the names of the constraints.
        population: The last complete population, or what was evaluated of the first.
        pool: The individuals from which the `front` is drawn.
        history: Progress by generation.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> beam = lambda p: panmix.Score({"mass": 3 * p["ribs"]}, {"sag": 4 - p["ribs"]})
    >>> result = panmix.minimize(beam, Space(ribs=Int(1, 9)), evaluations=8, start={"ribs": 4})
    >>> result.x, result.value, result.constraints
    ({'ribs': 4}, 12.0, {'sag': 0.0})
    """

    x: X
    value: Any
    feasible: bool
    constraints: Any = field(repr=False)
    extras: dict[str, Any] = field(repr=False)
    standard_error: Any = field(repr=False)
    evaluations: int
    failures: int
    generations: int
    stop_reason: str | None
    seed: int
    algorithm: Algorithm = field(repr=False)
    genome: Genome[X] = field(repr=False)
    layout: Layout = field(repr=False)
    _population: Population = field(repr=False)
    _pool: tuple[Population, ...] = field(repr=False)
    _history: Callable[[], History] = field(repr=False)

    @property
    def sign(self) -> float | Floats:
        """1 if the run maximised and -1 if it minimised; an array if the objectives differ."""
        return self.layout.sign

    @cached_property
    def history(self) -> History:
        """Progress by generation."""
        return self._history()

    @cached_property
    def population(self) -> Solutions[X]:
        """The last complete population, or what was evaluated of the first."""
        return self._solutions(self._population)

    @cached_property
    def front(self) -> Solutions[X]:
        """The distinct nondominated points of the population, the archives and the last batch."""
        return self._solutions(Population.join(*self._pool).front())

    def evaluated(self) -> tuple[Any, Any]:
        """The individuals that this result holds and their scores, for another run's `known`."""
        return self._solutions(Population.join(*self._pool)).evaluated()

    def __str__(self) -> str:
        names, ending = self.layout.objective_names, self.stop_reason
        lines = [
            f"{self.evaluations:,} evaluations ({self.failures:,} failed), "
            f"{self.generations:,} generations, seed {self.seed}; "
            + (f"stopped by {ending}" if ending else "still running")
        ]
        if not self.feasible:
            lines.append("No feasible point was found. This one violates the constraints least.")
        if len(names) > 1:
            values = self.front.values
            ranges = map("{:.6g} to {:.6g}".format, values.min(axis=0), values.max(axis=0))
            lines += _section(f"A front of {len(values):,} points", zip(names, ranges, strict=True))
            lines.append(f"The best in {names[0]}:")
        limits = (
            self.constraints.values() if isinstance(self.constraints, dict) else self.constraints
        )
        shown = list(map(_shown, np.ravel(self.value)))
        if self.standard_error is not None:
            shown = list(map("{} ± {:.2g}".format, shown, np.ravel(self.standard_error)))
        lines += _section("objectives", zip(names, shown, strict=True))
        lines += _section("x", self.x.items() if isinstance(self.x, Mapping) else [("x", self.x)])
        lines += _section("constraints", zip(self.layout.constraint_names, limits, strict=True))
        lines += _section("extras", self.extras.items())
        return "\n".join(map(printable, lines))

    def _solutions(self, population: Population) -> Solutions[X]:
        return Solutions.of(population, self.genome, self.sign, self.layout)


def _section(title: str, entries: Iterable[tuple[Any, Any]]) -> list[str]:
    """Named values under a title, or on one line if there is one and its name says it all."""
    pairs = list(entries)
    lines = [f"{name}: {_shown(value)}" for name, value in pairs[:_MOST_LINES]]
    if not pairs or (len(pairs) == 1 and pairs[0][0] in ("x", "value")):
        return lines
    lines += [f"and {len(pairs) - _MOST_LINES:,} more"] * (len(pairs) > _MOST_LINES)
    return [f"{title}:", *(f"  {line}" for line in lines)]


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.astype(int) if value.dtype == bool else value
        text = " ".join(np.array2string(value, precision=6, threshold=100).split())
    else:
        text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _MOST_CHARACTERS else f"{text[: _MOST_CHARACTERS - 3]}..."
