"""The two-armed bandit: how long to experiment before settling on the arm that looks better."""

from __future__ import annotations

import math
from bisect import bisect_left

from attrs import field, frozen
from attrs.validators import deep_iterable

from panmix.fields import as_floats, number, rule

_PAIR = rule(lambda values: len(values) == 2, "two numbers, one for each arm")
_MOST_TRIALS = 10**12


@frozen
class Bandit:
    """Two-armed bandit with normal payoffs (De Jong, 1975).

    Each arm is tried `n` times, and the rest of the trials go to the one that paid more.

    Args:
        means: The mean payoff of each arm.
        deviations: The standard deviation of each.

    >>> bandit = Bandit(means=(1.0, 0.5), deviations=(1, 1))
    >>> bandit.best_experiment(1000), round(bandit.loss(1000, 40), 1)
    (38, 25.8)
    """

    means: tuple[float, ...] = field(converter=as_floats, validator=deep_iterable(number(), _PAIR))
    deviations: tuple[float, ...] = field(
        converter=as_floats, validator=deep_iterable(number(0), _PAIR)
    )

    @property
    def gap(self) -> float:
        """What each trial of the worse arm loses."""
        return abs(self.means[0] - self.means[1])

    def error(self, n: int) -> float:
        """The chance that the worse arm looks better after the experiment.

        Args:
            n: The trials of each arm.
        """
        if not n >= 0:
            raise ValueError(f"n must be 0 or more, got {n!r}")
        signal, noise = self.gap * math.sqrt(n / 2), math.hypot(*self.deviations)
        return math.erfc(signal / noise) / 2 if noise else 0.5 * (not signal)

    def loss(self, trials: int, n: int) -> float:
        """What is expected to be lost, against playing the better arm throughout.

        Args:
            trials: Their number in all.
            n: The trials of each arm in the experiment.
        """
        if not 0 <= 2 * n <= trials:
            raise ValueError(f"n must be from 0 to half the {trials!r} trials, got {n!r}")
        return self.gap * (n + (trials - 2 * n) * self.error(n))

    def best_experiment(self, trials: int) -> int:
        """The `n` with the least loss.

        Args:
            trials: Their number in all.
        """
        if not (0 <= trials <= _MOST_TRIALS and trials == int(trials)):
            raise ValueError(
                f"trials must be a whole number from 0 to {_MOST_TRIALS:,}, got {trials!r}"
            )

        def stops_falling(n: int) -> bool:
            return self.loss(trials, n + 1) >= self.loss(trials, n)

        return bisect_left(range(int(trials) // 2), True, key=stops_falling)  # The loss is convex.
