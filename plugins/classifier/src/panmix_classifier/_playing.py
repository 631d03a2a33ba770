"""Playing trials: in one compiled call where there is a table, else a step at a time."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix.arrays import Floats, Indices
from panmix.fields import whole
from panmix_classifier._environment import Table
from panmix_classifier._gym import Gym
from panmix_classifier._memory import TEST, Memory, Tour
from panmix_classifier._rules import as_messages, pack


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


def _count(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


@frozen
class Training:
    """The checked arguments of `train` and `test`."""

    trials: int = field(converter=_count, validator=whole(1, 10**15))
    steps: int = field(converter=_count, validator=whole())
    every: int | None = field(default=None, converter=_count, validator=optional(whole(1, 10**15)))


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


def tabulate(environment: Any, n: int, rng: np.random.Generator) -> Table:
    return Table(*environment.table(n, rng)).checked(environment.length, environment.actions, n)


def play(
    loop: Any,
    memory: Memory,
    environment: Any,
    modes: Indices,
    limit: int,
    rng: np.random.Generator,
) -> tuple[Floats, Indices]:
    """Play a trial in each of the modes, and give the reward and the steps of each."""
    earned, steps = np.zeros(len(modes)), np.zeros(len(modes), np.intp)
    if hasattr(environment, "table") and hasattr(loop, "play"):
        table = tabulate(environment, len(modes), rng)
        loop.play(memory, Tour(pack(table.messages), *table[1:], modes, earned, steps, int(limit)))
        return earned, steps
    for trial, mode in enumerate(modes.tolist()):
        message = environment.reset(rng)
        for step in range(limit):
            words = pack(as_messages([message], environment.length))[0]
            action = loop.act(memory, words, mode, step == 0)
            action = action if action >= 0 else (trial + step) % environment.actions
            message, reward, done, cut = _checked(environment.step(action))
            if mode != TEST:
                loop.learn(memory, reward, done, mode)
            earned[trial] += reward
            if done or cut:
                break
        steps[trial] = step + 1
    return earned, steps


def _checked(outcome: Any) -> tuple[Any, float, bool, bool]:
    if not isinstance(outcome, tuple | list) or len(outcome) not in (3, 4):
        raise ValueError(f"`step` must return (message, reward, done), got {outcome!r:.200}")
    message, reward, done, *cut = outcome
    if not isinstance(reward, Real | np.bool_) or not math.isfinite(reward):
        raise ValueError(f"a reward must be a finite number, got {reward!r:.200}")
    return message, float(reward), bool(done), any(cut)
