"""The multiplexer, learned from reward by a classifier system (Wilson, 1987)."""

from __future__ import annotations

from functools import partial
from typing import Any

from attrs import field, frozen

from panmix.fields import one_of
from panmix_classifier import BOOLE, SCS, XCS, Multiplexer, System
from panmix_problems._limits import Limits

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
        limits = Limits.of(algorithm, options, ["evaluations", "seconds", "target"])
        system = _SYSTEMS[self.system](seed=seed)
        system.test(self.task, 1)  # Compiling is not charged to the seconds.

        def reached(target: float) -> bool:
            near = system.test(self.task, 200).performance >= target - 0.02
            return near and self._outcome(system)[1] >= target

        usual = min(max(15 * self.task.length**3, 50_000), 10_000_000)
        _, reason = limits.train(partial(system.train, self.task), usual, _STRETCH, reached)
        return Learned(*self._outcome(system), reason)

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
