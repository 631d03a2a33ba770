"""Playing trials: in one compiled call where there is a table, else a step at a time."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix.arrays import Floats, Indices
from panmix.fields import as_count, whole
from panmix.protocols import provides
from panmix_classifier._environment import Environment, Table, Tabular, as_reward
from panmix_classifier._gym import Gym, GymEnvironment
from panmix_classifier._memory import DONE, ONGOING, TEST, TRUNCATED, Episodes, Memory
from panmix_classifier._rules import Words, as_messages, pack, to_text
from panmix_classifier._strings import RuleString

_BURST = 1 << 25
"""How many words of conditions a compiled loop may match before it hands back, for Ctrl-C."""


@frozen(eq=False)
class Curve:
    """A learning curve, as three arrays with a point for each stretch of trials.

    Args:
        trials: How many the system had been trained on by the end of the stretch.
        performance: The mean reward for a trial. Where right answers earn 1, it is their share.
        steps: The mean length of a trial.

    >>> from panmix_classifier import XCS, Multiplexer
    >>> curve = XCS(seed=1).train(Multiplexer(6), 6000, every=2000)
    >>> curve.trials.tolist(), bool(curve.performance[0] < curve.performance[-1])
    ([2000, 4000, 6000], True)
    """

    trials: Indices
    performance: Floats
    steps: Floats


@frozen
class Outcome:
    """The outcome of a system's `test`.

    Args:
        performance: The mean reward for a trial.
        steps: The mean length of a trial.

    >>> from panmix_classifier import SCS, Multiplexer
    >>> SCS(start=Multiplexer(6).solution()).test(Multiplexer(6))
    Outcome(performance=1.0, steps=1.0)
    """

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


def adapt(environment: Environment | GymEnvironment) -> Environment:
    """Wrap one of Gymnasium's, and refuse what is no environment."""
    if not isinstance(environment, type):
        if provides(environment, GymEnvironment):
            return Gym(environment)
        if provides(environment, Environment) and all(
            isinstance(size, Integral) for size in (environment.length, environment.actions)
        ):
            return environment
    raise ValueError(
        "an environment is an instance with whole numbers `length` and `actions` and the "
        f"methods `reset(rng)` and `step(action)`, got {environment!r:.200}"
    )


def is_tabular(environment: object) -> TypeGuard[Tabular]:
    """An environment may also keep data of its own under the name `table`."""
    return provides(environment, Tabular) and callable(environment.table)


def tabulate(environment: Tabular, genome: RuleString, n: int, rng: np.random.Generator) -> Table:
    table = environment.table(n, rng)
    if not isinstance(table, tuple | list) or len(table) != len(Table._fields):
        raise ValueError(f"an environment's `table` must return a Table, got {table!r:.200}")
    return Table(*table).checked(genome.length, genome.actions, n)


def play(
    loop: Any,
    genome: RuleString,
    memory: Memory,
    environment: Environment,
    modes: Indices,
    limit: int,
    rng: np.random.Generator,
) -> tuple[Floats, Indices]:
    """Play a trial in each of the modes, and give the reward and the steps of each.

    All is checked against the genome, since an environment's own sizes could change.
    """
    earned, steps = np.zeros(len(modes)), np.zeros(len(modes), np.intp)
    if is_tabular(environment):
        messages, *moves = tabulate(environment, genome, len(modes), rng)
        episodes = Episodes._make([pack(messages), *moves, modes, earned, steps, int(limit)])
        trial, burst = 0, 1 + _BURST // max(memory.care.size, 256)
        while trial < len(modes):
            trial = loop.play(memory, episodes, trial, burst)
        return earned, steps
    for trial, mode in enumerate(modes.tolist()):
        words = _packed(environment.reset(rng), genome)
        for step in range(limit):
            action = loop.act(memory, words, mode, step == 0)
            action = action if action >= 0 else (trial + step) % genome.actions
            message, reward, done, truncated = checked(environment.step(action))
            end = DONE if done else TRUNCATED if truncated or step + 1 == limit else ONGOING
            if end == ONGOING or (end == TRUNCATED and message is not None):
                words = _packed(message, genome)
            if mode != TEST:
                loop.learn(memory, reward, end, mode, words)
            earned[trial] += reward
            if end != ONGOING:
                break
        steps[trial] = step + 1
    return earned, steps


def play_in_text(
    world: Environment,
    plan: Training,
    rng: np.random.Generator,
    act: Callable[[str, bool], int],
    pay: Callable[[float], None] | None = None,
) -> Outcome:
    """Play trials for a system that reads messages as text.

    `act` gets a message and whether it is a trial's first, and gives an action, or -1 for action 0.
    `pay` gets each reward.
    """
    earned, taken = 0.0, 0
    for _ in range(plan.trials):
        message = world.reset(rng)
        for step in range(plan.steps):
            if not isinstance(message, str):
                message = to_text(as_messages([message], world.length)[0].view(np.uint8))
            message, reward, done, truncated = checked(world.step(max(act(message, not step), 0)))
            if pay:
                pay(reward)
            earned, taken = earned + reward, taken + 1
            if done or truncated:
                break
    return Outcome(earned / plan.trials, taken / plan.trials)


def _packed(message: Any, genome: RuleString) -> Words:
    words: Words = pack(as_messages([message], genome.length))[0]
    return words


def checked(outcome: Any) -> tuple[Any, float, bool, bool]:
    if not isinstance(outcome, tuple | list) or len(outcome) not in (3, 4):
        raise ValueError(f"`step` must return (message, reward, done), got {outcome!r:.200}")
    message, reward, done, *cut = outcome
    return message, as_reward(reward), bool(done), any(cut)
