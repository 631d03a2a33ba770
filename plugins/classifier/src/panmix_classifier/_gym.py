"""Gymnasium's environments, known by their attributes, so that it need not be installed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from panmix.arrays import Mask
from panmix_classifier._environment import Detectors, binary


class GymEnvironment(Protocol):
    """What is read of a Gymnasium environment, beside its `reset` and `step`."""

    action_space: Any
    observation_space: Any


class Gym:
    """Gymnasium adapter: one of its environments with discrete actions, as an `Environment`.

    `train` and `test` wrap one by themselves. Do it yourself to choose the `detectors`.

    Args:
        environment: Gymnasium's, with a `Discrete` action space.
        detectors: Any function from an observation to bits. Without it, whole numbers are coded in
            binary and each variable of a bounded Box gets the default `Detectors`.

    >>> import gymnasium
    >>> pole = Gym(gymnasium.make("CartPole-v1"), Detectors([(-1, 1)] * 4, bits=2))
    >>> pole.length, pole.actions
    (8, 2)
    """

    def __init__(self, environment: Any, detectors: Callable[[Any], Any] | None = None) -> None:
        space = environment.action_space
        if type(space).__name__ != "Discrete":
            raise ValueError(f"a classifier system needs a Discrete action_space, got {space}")
        self.environment, self.actions = environment, int(space.n)
        self.detectors = detectors or _detectors(environment.observation_space)
        self.length = len(self.detectors(environment.reset(seed=0)[0]))

    def reset(self, rng: np.random.Generator) -> Any:
        """Begin a trial, and give its first message.

        Args:
            rng: The source of randomness.
        """
        return self.detectors(self.environment.reset(seed=int(rng.integers(2**31)))[0])

    def step(self, action: int) -> tuple[Any, float, bool, bool]:
        """Act, and give (message, reward, terminated, truncated).

        Args:
            action: From 0 to `actions` - 1.
        """
        first = int(self.environment.action_space.start)
        observation, reward, terminated, truncated, _ = self.environment.step(first + action)
        return self.detectors(observation), reward, terminated, truncated


def _detectors(space: Any) -> Callable[[Any], Mask]:
    kind = type(space).__name__
    if kind == "MultiBinary":
        return np.ravel
    if kind in ("Discrete", "MultiDiscrete"):
        bits = max(int(np.max(space.n if kind == "Discrete" else space.nvec) - 1).bit_length(), 1)
        return lambda observation: binary(observation - space.start, bits).ravel()
    if kind == "Tuple":
        parts = [_detectors(part) for part in space.spaces]
        return lambda seen: np.concatenate([d(x) for d, x in zip(parts, seen, strict=True)])
    # Some environments write the largest float for "unbounded".
    if kind == "Box" and np.abs([space.low, space.high]).max() < np.finfo(np.float32).max:
        detectors = Detectors(np.column_stack([space.low.ravel(), space.high.ravel()]))
        return lambda observation: detectors(np.ravel(observation))
    raise ValueError(
        f"there are no default detectors for the observations {space!s:.200}: "
        "pass Gym(environment, Detectors(bounds)), or any function that gives bits"
    )
