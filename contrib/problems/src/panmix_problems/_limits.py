"""When a classifier system stops training."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any

from attrs import field, frozen
from attrs.validators import optional

from panmix.fields import as_count, positive, probability, whole

_MOST_TRIALS = 10**15


@frozen
class Limits:
    """The most trials, the most time, and the share of right answers at which to stop."""

    evaluations: int | None = field(
        default=None, converter=as_count, validator=optional(whole(1, _MOST_TRIALS))
    )
    seconds: float | None = field(default=None, validator=optional(positive))
    target: float | None = field(default=None, validator=optional(probability))

    @staticmethod
    def of(algorithm: object, options: Mapping[str, Any], allowed: Sequence[str]) -> Limits:
        """From the arguments of `solve`, which may name only the allowed limits."""
        others = sorted(options.keys() - set(allowed)) + ["algorithm"] * (algorithm is not None)
        if others:
            raise ValueError(
                f"this problem is learned by trials, and takes no {others[0]}: "
                f"give {' or '.join(allowed)}"
            )
        return Limits(**options)

    def train(
        self,
        train: Callable[[int], object],
        usual: int,
        stretch: int,
        reached: Callable[[float], bool] = lambda target: False,
    ) -> tuple[int, str]:
        """Train by stretches of trials, and give their total and the reason for stopping.

        Args:
            train: Plays so many trials.
            usual: The total when there is no limit on trials or time.
            stretch: The trials between two looks at the clock and the target.
            reached: Whether a target has been reached.
        """
        budget = self.evaluations or (_MOST_TRIALS if self.seconds else usual)
        done, deadline = 0, perf_counter() + (self.seconds or math.inf)
        try:
            while done < budget:
                train(trials := min(stretch, budget - done))
                done += trials
                if self.target is not None and reached(self.target):
                    return done, "target"
                if perf_counter() >= deadline:
                    return done, "seconds"
        except KeyboardInterrupt:
            return done, "interrupted"
        return done, "evaluations"
