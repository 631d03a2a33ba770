"""Problems that a classifier system learns by trials, as `panmix run` sees them."""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable
from time import perf_counter
from typing import Any, Protocol

from attrs import frozen

from panmix_problems.multiplexer import Limits


class Learner(Protocol):
    """A classifier system together with its world."""

    def train(self, trials: int, /) -> object:
        """Learn from so many more trials."""

    def facts(self) -> dict[str, Any]:
        """What has been achieved, as `value`, its baselines, and rules as `x`."""


@frozen
class Course:
    """Trains a learner until a limit is met. An evaluation is a trial.

    Args:
        begin: Makes the learner from a seed.
        evaluations: The budget, when no limit is given.
        stretch: The trials between two looks at the clock.
    """

    begin: Callable[[int], Learner]
    evaluations: int
    stretch: int = 100

    def solve(
        self, algorithm: None = None, *, seed: int | None = None, **options: Any
    ) -> dict[str, Any]:
        """Train for some `evaluations` or `seconds`, and give the facts.

        Args:
            algorithm: Must be None.
            seed: Makes training repeatable.
            **options: The limits.
        """
        others = sorted(options.keys() - {"evaluations", "seconds"})
        if others or algorithm is not None:
            raise ValueError(
                f"this problem is learned by trials, and takes no {(others or ['algorithm'])[0]}: "
                "give evaluations or seconds"
            )
        limits, seed = Limits(**options), secrets.randbits(32) if seed is None else seed
        budget = limits.evaluations or (10**15 if limits.seconds else self.evaluations)
        learner, done, reason = self.begin(seed), 0, "evaluations"
        deadline = perf_counter() + (limits.seconds or math.inf)
        try:
            while done < budget and reason == "evaluations":
                learner.train(trials := min(self.stretch, budget - done))
                done += trials
                reason = "seconds" if perf_counter() >= deadline else reason
        except KeyboardInterrupt:
            reason = "interrupted"
        ending = {"feasible": True, "evaluations": done, "stop_reason": reason, "seed": seed}
        return learner.facts() | ending

    def answer(self, result: dict[str, Any]) -> dict[str, Any]:
        """What the command prints.

        Args:
            result: What `solve` gave.
        """
        return result
