"""An objective with its genome, and the answer that `panmix run` prints for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from attrs import frozen

import panmix
from panmix import Algorithm, Genome, Result

Objectives: TypeAlias = int | Sequence[str] | Mapping[str, str]
"""How many there are, or their names, or "min" or "max" for each name."""


@frozen(kw_only=True)
class Problem:
    """An optimisation problem: an objective with its genome, ready to solve.

    Register a function that gives one under `panmix.problems`, and `panmix run` solves it.

    Args:
        objective: As for `panmix.minimize`.
        genome: The search space.
        maximize: Whether higher is better.
        objectives: How many there are, or their names, as for `panmix.minimize`.
        evaluations: The budget, when no limit is given.
        algorithm: One that knows this problem, or None for the genome's default.
        details: Gives further facts about a solution, by name.

    >>> from panmix_binary import Bits
    >>> ones = Problem(objective=lambda x: {"ones": x.sum()}, genome=Bits(8), maximize=True)
    >>> answer = ones.answer(ones.solve(evaluations=500, seed=1))
    >>> answer["objectives"], answer["value"]
    (['ones'], 8.0)
    """

    objective: Any
    genome: Genome
    maximize: bool = False
    objectives: Objectives = 1
    evaluations: int = 50_000
    algorithm: Algorithm | None = None
    details: Callable[[Any], dict[str, Any]] | None = None

    def solve(self, algorithm: Algorithm | None = None, **options: Any) -> Result:
        """Run it.

        Args:
            algorithm: One to use in place of the problem's own.
            **options: Any of those of `panmix.minimize`.
        """
        if all(options.get(name) is None for name in ("evaluations", "generations", "seconds")):
            options["evaluations"] = self.evaluations
        optimize = panmix.maximize if self.maximize else panmix.minimize
        algorithm = algorithm or self.algorithm
        return optimize(
            self.objective, self.genome, algorithm, objectives=self.objectives, **options
        )

    def answer(self, result: Result) -> dict[str, Any]:
        """What the command prints, with the objectives and constraints that have names.

        With several objectives, `value`, `x`, `constraints` and `extras` list the front.

        Args:
            result: What `solve` gave.
        """
        found = {"value": result.value, "x": result.x}
        layout, constraints = result.layout, result.constraints
        extras: object = result.extras
        if len(layout.objectives) > 1:
            front = result.front
            found = {"value": front.values, "x": panmix.individuals(front.x)}
            constraints, extras = panmix.individuals(front.constraints), front.extras
        if any(isinstance(label, str) for label in layout.objectives):
            found = {"objectives": layout.objective_names} | found
        if isinstance(result.constraints, Mapping):
            found["constraints"] = constraints
        if result.extras:
            found["extras"] = extras
        found |= self.details(result.x) if self.details else {}
        facts = ("feasible", "evaluations", "failures", "generations", "stop_reason", "seed")
        return found | {name: getattr(result, name) for name in facts}
