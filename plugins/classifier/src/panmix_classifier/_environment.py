"""What a classifier system acts in, and how readings become messages."""

from __future__ import annotations

from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix.arrays import Floats, Indices, Mask
from panmix.fields import Bounds, as_bounds, one_of, whole
from panmix_classifier._rules import as_messages

END = -1
MOST_REWARD = 1e100
"""Sums and products of larger rewards could overflow."""


class Environment(Protocol):
    """Environment: poses trials of one step or of many. A message is bits, or text such as "0110".

    One that is also `Tabular` is played by a compiled loop.
    """

    @property
    def length(self) -> int:
        """How many bits a message has."""

    @property
    def actions(self) -> int:
        """How many actions there are. They count from 0."""

    def reset(self, rng: np.random.Generator, /) -> Any:
        """Begin a trial, and give its first message.

        Args:
            rng: The source of randomness.
        """

    def step(self, action: int, /) -> tuple[Any, ...]:
        """Give (message, reward, done). A fourth item, if true, truncates an unfinished trial.

        Args:
            action: From 0 to `actions` - 1.
        """


class Tabular(Protocol):
    """An environment with finitely many states, which can pose many trials at once."""

    def table(self, n: int, rng: np.random.Generator, /) -> Table:
        """Give the states, their rewards and transitions, and where each trial starts.

        Args:
            n: How many trials.
            rng: The source of randomness.
        """


def as_reward(reward: Any) -> float:
    if not isinstance(reward, Real | np.bool_) or not abs(float(reward)) <= MOST_REWARD:
        raise ValueError(
            f"a reward must be a finite number within ±{MOST_REWARD:g}, got {reward!r:.200}"
        )
    return float(reward)


class Table(NamedTuple):
    """Transition table: trials in a world of finitely many states, as `Tabular.table` gives them.

    Args:
        messages: (states, length). What is sensed in each state.
        rewards: (states, actions). What each action earns there.
        following: (states, actions). The next state, or -1 where the trial ends.
        starts: (trials,). The first state of each trial.

    >>> from panmix_classifier import Maze
    >>> Maze(5).table(1, np.random.default_rng()).following.tolist()
    [[-1, 1], [0, 2], [1, -1]]
    """

    messages: Mask
    rewards: Floats
    following: Indices
    starts: Indices

    def checked(self, length: int, actions: int, trials: int) -> Table:
        """The same as arrays that a compiled loop can follow without leaving them.

        Args:
            length: The bits that a message must have.
            actions: How many actions there must be.
            trials: How many starts there must be.
        """
        messages = as_messages(self.messages, length)
        rewards = np.array(self.rewards, float, order="C")
        following, starts = np.asarray(self.following), np.asarray(self.starts)
        shape = (len(messages), actions)
        if rewards.shape != shape or following.shape != shape or starts.shape != (trials,):
            raise ValueError(
                f"a Table needs rewards and following of the shape {shape} and {trials} starts, "
                f"got {rewards.shape}, {following.shape} and {starts.shape}"
            )
        for states, least in ((starts, 0), (following, END)):
            if states.dtype.kind not in "iu" or states.min() < least or states.max() >= shape[0]:
                raise ValueError(
                    f"a Table's states count from 0 to {shape[0] - 1} as integers, "
                    "and -1 ends a trial"
                )
        if not np.abs(rewards).max() <= MOST_REWARD:
            raise ValueError(f"a Table's rewards must be finite, within ±{MOST_REWARD:g}")
        return Table(messages, rewards, following.astype(np.intp, "C"), starts.astype(np.intp))


class Tabulated:
    """Gives `reset` and `step` to an environment that has `table`."""

    _table: Table
    _state: int

    def table(self, n: int, rng: np.random.Generator) -> Table:
        """Give the states, their rewards and transitions, and where each trial starts.

        Args:
            n: How many trials.
            rng: The source of randomness.
        """
        raise NotImplementedError

    def reset(self, rng: np.random.Generator) -> Mask:
        """Begin a trial, and give its first message.

        Args:
            rng: The source of randomness.
        """
        self._table = self.table(1, rng)
        self._state = self._table.starts[0]
        return np.array(self._table.messages[self._state])

    def step(self, action: int) -> tuple[Mask, float, bool]:
        """Act, and give (message, reward, done).

        Args:
            action: From 0 to `actions` - 1.
        """
        messages, rewards, following, _ = self._table
        reward, state = rewards[self._state, action], following[self._state, action]
        self._state = self._state if state == END else state
        return messages[self._state].copy(), float(reward), bool(state == END)


def binary(numbers: ArrayLike, bits: int) -> Mask:
    """Whole numbers in `bits` bits each, the highest first, along a new last axis."""
    digits: Mask = np.asarray(numbers)[..., None] >> np.arange(bits)[::-1] & 1 == 1
    return digits


@frozen
class Detectors:
    """Detectors: map real readings to a message of bits (Goldberg, 1983).

    Each range is cut into equal cells, and a reading beyond it falls into the outermost.
    "binary" numbers 2 ** bits cells. "thermometer" has bits + 1 cells and a bit for each edge
    that the reading has reached: it is longer, but one rule can then match any interval.

    Args:
        bounds: A (low, high) pair for each variable.
        bits: For each variable, up to 50.
        coding: "binary" or "thermometer".

    >>> Detectors([(0, 2000), (0, 80)], bits=2)([1200, 85]).astype(int)
    array([1, 0, 1, 1])
    """

    bounds: Bounds = field(converter=as_bounds)
    bits: int = field(default=3, validator=whole(1, 50))
    coding: str = field(default="binary", validator=one_of("binary", "thermometer"))

    @property
    def length(self) -> int:
        """Of the message."""
        return len(self.bounds) * self.bits

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats, Floats]:
        low, high = np.array(self.bounds).T
        return low, high, np.where(high > low, high - low, 1.0)

    def __call__(self, readings: ArrayLike) -> Mask:
        """The message for one reading of each variable, or messages for rows of readings."""
        values, (low, high, span) = np.atleast_1d(np.asarray(readings, float)), self._ranges
        if values.shape[-1] != len(low) or np.isnan(values).any():
            raise ValueError(f"these Detectors read {len(low)} numbers, got {readings!r:.200}")
        cells = 2**self.bits if self.coding == "binary" else self.bits + 1
        shares = (values.clip(low, high) - low) / span
        cell = np.minimum((shares * cells).astype(np.int64), cells - 1)
        edges = np.arange(self.bits)
        bits = binary(cell, self.bits) if self.coding == "binary" else cell[..., None] > edges
        return bits.reshape(*values.shape[:-1], self.length)
