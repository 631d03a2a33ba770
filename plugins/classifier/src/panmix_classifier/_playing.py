"""Playing trials: in one compiled call where there is a table, else a step at a time."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix.arrays import Floats, Indices
from panmix.fields import as_count, whole
from panmix_classifier._environment import Table, as_reward
from panmix_classifier._gym import Gym
from panmix_classifier._memory import CUT, DONE, ONGOING, TEST, Memory, Tour
from panmix_classifier._rules import as_messages, pack
from panmix_classifier._strings import RuleString

_BURST = 1 << 25
"""How many words of conditions a compiled loop may match before it hands back, for Ctrl-C."""


@frozen(eq=False)
class Curve:
    """A learning curve, as three arrays with a point for each stretch of trials.

    Attributes:
        trials: How many the system had been trained on by the end of the stretch.
        performance: The mean reward for a trial. Where right answers earn 1, it is their share.
        steps: The mean length of a trial.
    """

    trials: Indices
    performance: Floats
    steps: Floats


@frozen
class Outcome:
    """The mean reward and the mean number of steps in the trials of a test."""

    performance: float
    steps: float


@frozen
class Training:
    """The checked arguments of `train` and `test`."""

    trials: int = field(converter=as_count, validator=whole(1, 10**15))
    steps: int = field(converter=as_count, validator=whole())
    every: int | None = field(
        default=None, converter=as_count, validator=optional(whole(1, 10**15))
    )


def adapt(environment: Any) -> Any:
    """Wrap one of Gymnasium's, and refuse what is no environment."""
    if hasattr(environment, "action_space"):
        return Gym(environment)
    sized = all(isinstance(getattr(environment, n, None), Integral) for n in ("length", "actions"))
    methods = hasattr(environment, "reset") and hasattr(environment, "step")
    if isinstance(environment, type) or not (sized and methods):
        raise ValueError(
            "an environment is an instance with whole numbers `length` and `actions` and the "
            f"methods `reset(rng)` and `step(action)`, got {environment!r:.200}"
        )
    return environment


def tabulate(environment: Any, genome: RuleString, n: int, rng: np.random.Generator) -> Table:
    table = environment.table(n, rng)
    if not isinstance(table, tuple | list) or len(table) != len(Table._fields):
        raise ValueError(f"an environment's `table` must return a Table, got {table!r:.200}")
    return Table(*table).checked(genome.length, genome.actions, n)


def play(
    loop: Any,
    genome: RuleString,
    memory: Memory,
    environment: Any,
    modes: Indices,
    limit: int,
    rng: np.random.Generator,
) -> tuple[Floats, Indices]:
    """Play a trial in each of the modes, and give the reward and the steps of each.

    All is checked against the genome, since an environment's own sizes could change.
    """
    earned, steps = np.zeros(len(modes)), np.zeros(len(modes), np.intp)
    if callable(getattr(environment, "table", None)):
        messages, *moves = tabulate(environment, genome, len(modes), rng)
        tour = Tour._make([pack(messages), *moves, modes, earned, steps, int(limit)])
        trial, burst = 0, 1 + _BURST // max(memory.care.size, 256)
        while trial < len(modes):
            trial = loop.play(memory, tour, trial, burst)
        return earned, steps
    for trial, mode in enumerate(modes.tolist()):
        message = environment.reset(rng)
        for step in range(limit):
            words = pack(as_messages([message], genome.length))[0]
            action = loop.act(memory, words, mode, step == 0)
            action = action if action >= 0 else (trial + step) % genome.actions
            message, reward, done, cut = checked(environment.step(action))
            end = DONE if done else CUT if cut or step + 1 == limit else ONGOING
            if mode != TEST:
                loop.learn(memory, reward, end, mode)
            earned[trial] += reward
            if end != ONGOING:
                break
        steps[trial] = step + 1
    return earned, steps


def checked(outcome: Any) -> tuple[Any, float, bool, bool]:
    if not isinstance(outcome, tuple | list) or len(outcome) not in (3, 4):
        raise ValueError(f"`step` must return (message, reward, done), got {outcome!r:.200}")
    message, reward, done, *cut = outcome
    return message, as_reward(reward), bool(done), any(cut)
