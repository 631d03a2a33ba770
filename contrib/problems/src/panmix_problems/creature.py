"""Booker's creature, which learns to seek food and avoid poison (Booker, 1982).

Goldberg (1989) gives the outline. The world's sizes, the messages and the rates are panmix's own.
"""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np

from panmix.arrays import Indices, Mask
from panmix_problems._learning import LearningProblem
from panmix_problems.patterns import Taxa, instance

APPROACH, EXPLORE, CONSUME = range(3)
SIGNALS = {True: "11111111########", False: "11110000########"}
"""The schema of the signals of food (True) and of poison."""
SIDE, RADIUS, _DASH = 20, 3, 3
_NEIGHBOURS = np.array([(0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)])
_OBJECTS, _AFFECT_RULES, _CHILDREN = 12, 20, 4
_RATE, _DISCOUNT, _EFFORT, _HOPE = 0.2, 0.9, 0.05, 0.5
_FADING = 0.004  # A long stay by one kind of object must not erase the rules for the other.
_NOISE, _HALF_LIFE = 0.4, 2500  # Of the bids; in decisions.


def hex_distance(offsets: Indices) -> Indices:
    """The steps between cells of the hexagonal torus.

    Args:
        offsets: Differences of axial coordinates, along the last axis.
    """
    q, r = offsets[..., 0] % SIDE, offsets[..., 1] % SIDE
    steps: Indices = np.minimum.reduce(
        [q + r, 2 * SIDE - q - r, np.maximum(q, SIDE - r), np.maximum(SIDE - q, r)]
    )
    return steps


class World:
    """Six foods and six poisons on a hexagonal torus. What is consumed grows again elsewhere.

    The creature senses the nearest, whose aura is the strongest, from up to three steps away.

    Args:
        rng: The source of randomness.

    Attributes:
        food: Whether that one is food.
        distance: How far it is.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._place = rng, np.zeros(2, int)
        self._objects = rng.integers(SIDE, size=(_OBJECTS, 2))
        self._look()

    def _look(self) -> None:
        distances = hex_distance(self._objects - self._place)
        self._nearest = int(distances.argmin())
        self.food, self.distance = self._nearest % 2 == 0, int(distances[self._nearest])

    def sense(self) -> Mask:
        """Wander until there is an aura, and give its signal."""
        while self.distance > RADIUS:
            self.act(EXPLORE)
        return instance(SIGNALS[self.food], self._rng)

    def advances(self, action: int) -> bool:
        """Whether an action leads on to eating the nearest object.

        Args:
            action: APPROACH, EXPLORE or CONSUME.
        """
        return action == (APPROACH if self.distance else CONSUME)

    def act(self, action: int) -> float:
        """Give the reward: 1 for food and -1 for poison. Any futile action is a random dash.

        Args:
            action: APPROACH, EXPLORE or CONSUME.
        """
        reward = 0.0
        if not self.advances(action):
            self._place += _NEIGHBOURS[self._rng.integers(6)] * _DASH
        elif self.distance:
            ahead = self._objects[self._nearest] - self._place - _NEIGHBOURS
            self._place += _NEIGHBOURS[hex_distance(ahead).argmin()]
        else:
            reward = 1.0 if self.food else -1.0
            self._objects[self._nearest] = self._rng.integers(SIDE, size=2)
        self._look()
        return reward


class _Store:
    """Taxa with strengths, bred after every `period` messages. Those that match best win."""

    def __init__(
        self, size: int, period: int | None, creates: bool, rng: np.random.Generator
    ) -> None:
        self.taxa = Taxa(16, size, fading=_FADING, seed=int(rng.integers(2**32)))
        self.strength, self.winners = np.full(size, _HOPE), np.zeros(size, bool)
        self._period, self._shown, self._creates = period, 0, creates

    def bid(self, message: Mask) -> float:
        self._shown += 1
        for _ in range(_CHILDREN if self._period and self._shown % self._period == 0 else 0):
            child, parents = self.taxa.breed()
            self.strength[child] = self.strength[parents].mean()
        scores = self.taxa.show(message)
        self.winners = scores == scores.max()
        if self._creates and scores.max() < 2 * len(message):
            self.winners = np.arange(len(scores)) == self.taxa.imprint(message)
            self.strength[self.winners] = _HOPE
        return float(self.strength[self.winners].mean())

    def pay(self, rules: Mask, amount: float) -> None:
        self.strength[rules] += _RATE * (amount - self.strength[rules])


class Creature:
    """Two stores of rules, for perception and for affect, that match in part.

    The perception rules nearest a signal post their 1s. The affect rules are in groups, one for
    each action and strength of the aura. In each, the nearest to that message bids its
    strength, with noise that fades. A bucket brigade passes payoff back among the affect rules, for
    as long as the creature advances on an object. Unlike Booker's, a group with no rule for exactly
    that message creates one: without that, it does little better than chance.

    Args:
        period: The messages that a store meets between rounds of breeding, or None for none.
        seed: Makes it repeatable.

    Attributes:
        errors: For each decision so far, whether it advanced on poison or passed food.
    """

    def __init__(self, period: int | None = 20, seed: int | None = None) -> None:
        rng = self._rng = np.random.default_rng(seed)
        self._world = World(rng)
        self._perception = _Store(60, period, False, rng)
        self._affect = [
            [_Store(_AFFECT_RULES, period, True, rng) for _ in range(3)] for _ in range(RADIUS + 1)
        ]
        self._unpaid: tuple[_Store, Mask] | None = None
        self.errors: list[bool] = []

    def train(self, trials: int) -> None:
        """Live on.

        Args:
            trials: For how many decisions.
        """
        for _ in range(trials):
            self._decide()

    def _decide(self) -> None:
        world, perception = self._world, self._perception
        perception.bid(world.sense())
        percept = perception.taxa.consensus()
        stores = self._affect[world.distance]
        bids = np.array([store.bid(percept) for store in stores])
        noise = _NOISE * 0.5 ** (len(self.errors) / _HALF_LIFE)
        action = int((bids + self._rng.normal(0, noise, 3)).argmax())
        store, advancing = stores[action], world.advances(action)
        if self._unpaid:
            self._unpaid[0].pay(self._unpaid[1], _DISCOUNT * bids.max() - _EFFORT)
        self.errors.append(advancing != world.food)
        reward = world.act(action)
        self._unpaid = (store, store.winners) if advancing and not reward else None
        if not self._unpaid:
            store.pay(store.winners, reward)

    def facts(self) -> dict[str, Any]:
        """The last quarter of the decisions, and the perception rules."""
        return {
            "objectives": ["share of errors"],
            "value": np.mean(self.errors[len(self.errors) * 3 // 4 :]),
            "fewest_possible": 0,
            "random_play": 0.5,  # Two in three with food, and one in three with poison.
            "hidden_schemata": list(SIGNALS.values()),
            "x": self._perception.taxa.ranked(),
        }


def creature(period: int | None = 20) -> LearningProblem:
    """Booker's creature learns to seek food and avoid poison on a hexagonal grid.

    Args:
        period: The messages that a store meets between rounds of breeding, or None for none.
    """
    if period is not None and not (isinstance(period, Integral) and period >= 1):
        raise ValueError(f"period must be a whole number from 1, or None, got {period!r:.40}")
    return LearningProblem(lambda seed: Creature(period, seed), evaluations=12_000)
