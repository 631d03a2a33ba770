"""What `panmix run` needs to know of a problem."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from attrs import frozen

import panmix
from panmix import Algorithm, Genome, Result


@frozen(kw_only=True)
class Problem:
    """An objective with its genome, ready to solve.

    Attributes:
        objective: As for `panmix.minimize`.
        genome: The search space.
        maximize: Whether higher is better.
        objectives: How many there are.
        evaluations: The budget, when no limit is given.
        algorithm: One that knows this problem, or None for the genome's default.
        details: Gives further facts about a solution, by name.
    """

    objective: Any
    genome: Genome
    maximize: bool = False
    objectives: int = 1
    evaluations: int = 50_000
    algorithm: Algorithm | None = None
    details: Callable[[Any], dict[str, Any]] | None = None

    def solve(self, algorithm: Algorithm | None = None, **options: Any) -> Result:
        """Run it, with any of the options of `panmix.minimize`."""
        if all(options.get(name) is None for name in ("evaluations", "generations", "seconds")):
            options["evaluations"] = self.evaluations
        optimize = panmix.maximize if self.maximize else panmix.minimize
        algorithm = algorithm or self.algorithm
        return optimize(
            self.objective, self.genome, algorithm, objectives=self.objectives, **options
        )

    def answer(self, result: Result) -> dict[str, Any]:
        """What the command prints. With several objectives, `x` and `value` are the front's."""
        found = {"value": result.value, "x": result.x}
        if self.objectives > 1:
            found = {"value": result.front.values, "x": panmix.individuals(result.front.x)}
        found |= self.details(result.x) if self.details else {}
        facts = ("feasible", "evaluations", "failures", "generations", "stop_reason", "seed")
        return found | {name: getattr(result, name) for name in facts}
