"""Problems that a classifier system learns by trials, as `panmix run` sees them."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from attrs import frozen

from panmix.arrays import Floats
from panmix_problems._limits import Limits


class Learner(Protocol):
    """A classifier system together with its world."""

    def train(self, trials: int, /) -> object:
        """Learn from so many more trials."""

    def facts(self) -> dict[str, Any]:
        """What has been achieved, as `value`, its baselines, and rules as `x`."""


def best_first(rules: Sequence[object], merits: Floats) -> list[str]:
    """The distinct rules as text, by their merit."""
    return list(dict.fromkeys(str(rules[at]) for at in np.argsort(-merits, kind="stable")))


@frozen
class LearningProblem:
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
        limits = Limits.of(algorithm, options, ["evaluations", "seconds"])
        learner = self.begin(seed := secrets.randbits(32) if seed is None else seed)
        done, reason = limits.train(learner.train, self.evaluations, self.stretch)
        ending = {"feasible": True, "evaluations": done, "stop_reason": reason, "seed": seed}
        return learner.facts() | ending

    def answer(self, result: dict[str, Any]) -> dict[str, Any]:
        """What the command prints.

        Args:
            result: What `solve` gave.
        """
        return result
