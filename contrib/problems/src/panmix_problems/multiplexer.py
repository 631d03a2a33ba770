"""The multiplexer, learned from reward by a classifier system (Wilson, 1987)."""

from __future__ import annotations

import math
from time import perf_counter
from typing import Any

from attrs import field, frozen
from attrs.validators import optional

from panmix.fields import as_count, one_of, positive, probability, whole
from panmix_classifier import BOOLE, SCS, XCS, Multiplexer, System

_SYSTEMS = {"xcs": XCS, "scs": SCS, "boole": BOOLE}
_STRETCH, _TESTS = 2000, 20_000


@frozen
class Learned:
    """A trained system, compacted if it is an XCS, and its share of right answers in a test.

    Args:
        system: What was trained.
        value: Its share of right answers.
        stop_reason: The limit that ended the training.
    """

    system: System
    value: float
    stop_reason: str


@frozen
class Limits:
    """When a classifier system stops training.

    Args:
        evaluations: The most trials.
        seconds: The most time.
        target: The share of right answers at which to stop.
    """

    evaluations: int | None = field(
        default=None, converter=as_count, validator=optional(whole(1, 10**15))
    )
    seconds: float | None = field(default=None, validator=optional(positive))
    target: float | None = field(default=None, validator=optional(probability))


@frozen
class Lesson:
    """A multiplexer and the system that is to learn it. An evaluation is a trial.

    Args:
        task: The environment.
        system: "xcs", "scs" or "boole".
    """

    task: Multiplexer
    system: str = field(validator=one_of(*_SYSTEMS))

    def solve(self, algorithm: None = None, *, seed: int | None = None, **options: Any) -> Learned:
        """Train until a limit is met: `evaluations`, `seconds` or a `target` share right.

        Args:
            algorithm: Must be None.
            seed: Makes training repeatable.
            **options: The limits.
        """
        others = sorted(options.keys() - {"evaluations", "seconds", "target"})
        if others or algorithm is not None:
            raise ValueError(
                f"multiplexer learns by trials, and takes no {(others or ['algorithm'])[0]}: "
                "give evaluations, seconds or target"
            )
        limits, system = Limits(**options), _SYSTEMS[self.system](seed=seed)
        system.test(self.task, 1)  # Compiling is not charged to the seconds.
        try:
            reason = self._train(system, limits)
        except KeyboardInterrupt:
            reason = "interrupted"
        return Learned(*self._outcome(system), reason)

    def _train(self, system: System, limits: Limits) -> str:
        usual = min(max(15 * self.task.length**3, 50_000), 10_000_000)
        budget = limits.evaluations or (10**15 if limits.seconds else usual)
        deadline, target = perf_counter() + (limits.seconds or math.inf), limits.target
        while system.trials < budget:
            system.train(self.task, min(_STRETCH, budget - system.trials))
            near = target is not None and system.test(self.task, 200).performance >= target - 0.02
            if near and self._outcome(system)[1] >= (target or 0):
                return "target"
            if perf_counter() >= deadline:
                return "seconds"
        return "evaluations"

    def _outcome(self, system: System) -> tuple[System, float]:
        shown = system.compact(self.task) if isinstance(system, XCS) else system
        return shown, shown.test(self.task, _TESTS).performance

    def answer(self, result: Learned) -> dict[str, Any]:
        """What the command prints. `x` is the distinct rules.

        Args:
            result: What `solve` gave.
        """
        return {
            "value": result.value,
            "x": sorted({str(rule) for rule in result.system.rules}),
            "feasible": True,
            "evaluations": result.system.trials,
            "stop_reason": result.stop_reason,
            "seed": result.system.seed,
        }


def multiplexer(length: int = 6, system: str = "xcs") -> Lesson:
    """Rules for the multiplexer of 6, 11, 20, 37 or more bits, learned by xcs, scs or boole.

    Args:
        length: The bits of a signal.
        system: "xcs", "scs" or "boole".
    """
    return Lesson(Multiplexer(length), system)
