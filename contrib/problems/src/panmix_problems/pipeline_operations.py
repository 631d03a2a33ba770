"""Operating a gas pipeline and raising leak alarms, learned from reward (Goldberg, 1983).

The detectors are those of Goldberg (1989). It gives no other numbers; these are panmix's own.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from attrs import define, field, frozen

from panmix.arrays import Floats, Indices, Mask
from panmix_classifier import BOOLE, SCS, BucketBrigade, Detectors, ProductionString, System
from panmix_problems._learning import LearningProblem, best_first

HOURS, LEAK, LEAK_CHANCE = 24, 50, 0.1
INFLOWS = np.array([15, 35, 55, 75])
LEAST_OUTLET, MOST_INLET = 500, 1500
PRESSURES = np.arange(0, 2001, 25)
STARTS = np.flatnonzero((PRESSURES >= 750) & (PRESSURES <= 1250))
_RISE, _RESISTANCE = 5, 50  # Of pressure for a unit of flow; of its square for a squared unit.
_DAILY = 5 * np.round(-2 * np.cos(2 * np.pi * (np.arange(HOURS) - 3) / HOURS)).astype(int)
DEMANDS = 30 + np.array([[0], [5], [15], [20]]) + _DAILY
"""By weather (summer or winter, then mild or cold) and hour."""
_SENSE = Detectors([(0, 2000), (0, 80), (0, 2000), (0, 80), (-200, 200), (0, 24)], bits=2)
_SYSTEMS: dict[str, Callable[..., System | BucketBrigade]] = {
    "boole": partial(BOOLE, period=5, discount=0, greed=3, generality=0),
    # This period does not divide the budget, or the audit would meet children that are untried.
    "scs": partial(SCS, size=200, period=59, life_tax=0.0005, brigade=False),
    "productions": partial(
        BucketBrigade, ProductionString([2] * 8, actions=8), size=200, period=40
    ),
}


@cache
def _plant() -> tuple[Indices, Mask, Mask]:
    """What an hour leads to: the inlet pressure, whether both are in range, and the message.

    The axes are weather, hour, inlet pressure, inflow and leak.
    """
    weather, hour, level, valve, leak = np.indices((4, HOURS, len(PRESSURES), len(INFLOWS), 2))
    inflow, outflow = INFLOWS[valve], DEMANDS[weather, hour]
    rate = _RISE * (inflow - outflow - LEAK * leak)
    inlet = (PRESSURES[level] + rate).clip(0, PRESSURES[-1])
    outlet = np.sqrt(np.maximum(inlet**2 - _RESISTANCE * outflow**2, 0))
    readings = np.stack([inlet, inflow, outlet, outflow, rate, hour], axis=-1)
    flags = np.stack([weather >> 1, weather & 1, 0 * leak, 0 * leak], axis=-1) == 1
    messages = np.concatenate([_SENSE(readings), flags], axis=-1)
    return PRESSURES.searchsorted(inlet), (outlet >= LEAST_OUTLET) & (inlet <= MOST_INLET), messages


@define
class Pipeline:
    """A day of hourly steps. An action is twice the number of an inflow, plus 1 for an alarm.

    The message tells of the hour before: inlet pressure and flow, outlet pressure and flow, the
    rate of the inlet pressure and the hour in two bits each, then season, temperature and a tag.
    An hour earns a point if it ends with the pressures in range, and the alarm rightly tells
    whether the hour before had a leak. Leaks are not measured.

    Args:
        weather: 0 to 3.
        hour: Of the day.
        level: The place of the inlet pressure in `PRESSURES`.
        leaked: Whether the hour before had a leak.
        rng: Draws the leaks. `reset` sets all these.
    """

    length, actions = 16, 2 * len(INFLOWS)
    weather: int = 0
    hour: int = 0
    level: int = 0
    leaked: bool = False
    rng: np.random.Generator = field(factory=np.random.default_rng)

    def reset(self, rng: np.random.Generator) -> Mask:
        """Begin a day, after an hour of the second inflow, and give the message.

        Args:
            rng: The source of randomness.
        """
        self.rng, self.weather, self.hour = rng, int(rng.integers(4)), -1
        self.level = int(STARTS[rng.integers(len(STARTS))])
        return self.step(2)[0]

    def step(self, action: int) -> tuple[Mask, float, bool]:
        """Run an hour, and give (message, reward, done).

        Args:
            action: From 0 to 7.
        """
        following, in_range, messages = _plant()
        valve, alarm = divmod(action, 2)
        right, self.leaked = alarm == self.leaked, self.rng.random() < LEAK_CHANCE
        at = self.weather, self.hour, self.level, valve, int(self.leaked)
        self.level, self.hour = int(following[at]), self.hour + 1
        return messages[at].copy(), float(in_range[at] and right), self.hour == HOURS


def expected_points(best: bool) -> float:
    """The mean points an hour, by value iteration: of the best play, or of random play.

    The best player knows the exact pressure and every past leak, so no rules can beat it.

    Args:
        best: Which of the two.
    """
    following, in_range, _ = _plant()
    weather, odds = np.arange(4)[:, None, None, None], [1 - LEAK_CHANCE, LEAK_CHANCE]
    values: Floats = np.zeros((4, len(PRESSURES)))
    for hour in reversed(range(HOURS)):
        by_inflow = (in_range[:, hour] + values[weather, following[:, hour]]) @ odds
        values = by_inflow.max(axis=2) if best else by_inflow.mean(axis=2)
    hours = (values[weather[..., 0], following[:, -1, STARTS, 1]] @ odds).mean()
    return float(hours / HOURS * (1 if best else 0.5))  # Half of all random alarms are right.


@define
class _Audited(Pipeline):
    """Notes of each hour the message, whether there was a leak, the alarm and the points."""

    log: list[tuple[int, bool, int, float]] = field(factory=list)
    _seen: int = 0

    def step(self, action: int) -> tuple[Mask, float, bool]:
        asked, leaked = self.hour >= 0, self.leaked
        message, points, done = Pipeline.step(self, action)
        if asked:
            self.log.append((self._seen, leaked, action % 2, points))
        self._seen = int(message @ (1 << np.arange(self.length)))
        return message, points, done


def audit(system: System | BucketBrigade, days: int = 200) -> dict[str, float]:
    """Play the best actions, and count points and alarms.

    `best_alarm_accuracy` is that of the best alarm rule in hindsight, for the same inflows: to
    raise it on those messages that came more often with a leak than without.

    Args:
        system: The operator.
        days: How many to play.
    """
    system.test(plant := _Audited(), days)
    codes, leaks, alarms, earned = np.array(plant.log, int).T
    counts = np.bincount(2 * codes + leaks, minlength=2 << plant.length).reshape(-1, 2)
    return {
        "points": earned.mean(),
        "leaks_alarmed": alarms[leaks == 1].mean(),
        "false_alarms": alarms[leaks == 0].mean(),
        "alarm_accuracy": (alarms == leaks).mean(),
        "best_alarm_accuracy": counts.max(axis=1).sum() / len(codes),
    }


@frozen
class _Operator:
    system: System | BucketBrigade

    def train(self, trials: int) -> None:
        self.system.train(Pipeline(), trials)

    def facts(self) -> dict[str, Any]:
        system, counted = self.system, audit(self.system)
        strengths = (
            system.statistics["strength"] if isinstance(system, System) else system.strengths
        )
        return {
            "objectives": ["points an hour"],
            "value": counted.pop("points"),
            "upper_bound": expected_points(best=True),
            "random_play": expected_points(best=False),
            **counted,
            "x": best_first(system.rules, strengths),
        }


def pipeline_operations(system: str = "boole", ga: bool = True) -> LearningProblem:
    """Goldberg's pipeline operator: rules that keep the pressure in range and alarm on leaks.

    Args:
        system: "boole", whose rules share payoff; "scs", in which one rule wins each auction; or
            "productions", a `BucketBrigade` whose rules have several conditions, as the book's do.
        ga: Whether rules are bred.
    """
    if system not in _SYSTEMS:
        raise ValueError(f"system must be one of {list(_SYSTEMS)}, got {system!r:.40}")
    changes = {} if ga else {"period": None}
    return LearningProblem(
        lambda seed: _Operator(_SYSTEMS[system](seed=seed, **changes)), evaluations=3000
    )
