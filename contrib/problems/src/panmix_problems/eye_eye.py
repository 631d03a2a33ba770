"""EYE-EYE: a classifier system moves a camera to centre an object (Wilson, 1985)."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import frozen

from panmix.arrays import Floats, Mask
from panmix_classifier import ANIMAT, RuleMutation, Table
from panmix_operators import BlockCrossover
from panmix_problems._learning import LearningProblem, best_first

PIXELS, RINGS, SECTORS = 32, 4, 4
MOVES = np.array([(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)])
_STRIDE, _REACH, _RADIUS, _MOST_STEPS = 2, 5, 3.0, 50
_ROW, _COLUMN = np.indices((PIXELS, PIXELS)) - (PIXELS - 1) / 2


def cortex(image: Mask) -> Floats:
    """The complex logarithmic map: the share of lit pixels in each ring and sector of the retina.

    Each ring is twice as wide as the last. Doubling a centred image thus shifts the rows, and a
    quarter turn shifts the columns.

    Args:
        image: 32 by 32 pixels.
    """
    w = np.log(_COLUMN + 1j * _ROW)
    ring = np.floor(w.real / np.log(2)).clip(0).astype(int)
    sector = np.floor(w.imag / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    cell, inside = ring * SECTORS + sector, ring < RINGS
    shares = np.bincount(cell[inside], image[inside]) / np.bincount(cell[inside])
    return shares.reshape(RINGS, SECTORS)


class Camera:
    """A disc that is up to five moves off centre. Each of eight moves shifts it by two pixels.

    A bit of the message tells whether any of the disc is in that cell of the `cortex`. Centring it
    earns 1, and it cannot leave the field.

    Attributes:
        offsets: For each state, where the disc is, in moves.
        best: The mean of the fewest moves.
    """

    length, actions = RINGS * SECTORS, len(MOVES)

    def __init__(self) -> None:
        side = 2 * _REACH + 1
        places = np.argwhere(np.ones((side, side))) - _REACH
        away = places.any(axis=1)
        self.offsets = places[away]
        state = np.where(away, away.cumsum() - 1, -1).reshape(side, side)
        moved = (self.offsets[:, None] - MOVES).clip(-_REACH, _REACH) + _REACH
        self._following = state[moved[..., 0], moved[..., 1]]
        discs = [np.hypot(_ROW - y, _COLUMN - x) <= _RADIUS for y, x in _STRIDE * self.offsets]
        self._messages = np.array([cortex(disc).ravel() > 0 for disc in discs])
        self.best = float(np.abs(self.offsets).max(axis=1).mean())
        self._state = 0

    def table(self, n: int, rng: np.random.Generator) -> Table:
        """All the states, and where each trial starts.

        Args:
            n: How many trials.
            rng: The source of randomness.
        """
        starts = rng.integers(len(self.offsets), size=n)
        return Table(self._messages, (self._following < 0) * 1.0, self._following, starts)

    def reset(self, rng: np.random.Generator) -> Mask:
        """Put the disc anywhere but the centre, and give the message.

        Args:
            rng: The source of randomness.
        """
        self._state = int(rng.integers(len(self.offsets)))
        return np.array(self._messages[self._state])

    def step(self, action: int) -> tuple[Mask, float, bool]:
        """Move the camera, and give (message, reward, done).

        Args:
            action: From 0 for up, clockwise.
        """
        self._state = int(self._following[self._state, action])
        return np.array(self._messages[self._state]), float(self._state < 0), self._state < 0

    def random_walk(self, limit: int = _MOST_STEPS) -> float:
        """The mean moves of random play.

        Args:
            limit: After this many a trial is given up.
        """
        moves = np.zeros(len(self.offsets) + 1)
        for _ in range(limit):
            moves[:-1] = 1 + moves[self._following].mean(axis=1)
        return float(moves[:-1].mean())


@frozen
class _Eye:
    camera: Camera
    system: ANIMAT

    def train(self, trials: int) -> None:
        self.system.train(self.camera, trials, steps=_MOST_STEPS)

    def facts(self) -> dict[str, Any]:
        outcome = self.system.test(self.camera, 2000, steps=_MOST_STEPS)
        rules = best_first(self.system.rules, self.system.statistics["strength"])
        return {
            "objectives": ["moves to centre the object"],
            "value": outcome.steps,
            "fewest_possible": self.camera.best,
            "random_walk": self.camera.random_walk(),
            "share_centred": outcome.performance,
            "x": [_drawn(rule) for rule in rules],
        }


def _drawn(rule: str) -> str:
    rings = (rule[at : at + SECTORS] for at in range(0, Camera.length, SECTORS))
    return " ".join(rings) + rule[Camera.length :]


def eye_eye(ga: bool = True) -> LearningProblem:
    """Wilson's EYE-EYE: rules on a 4 by 4 image learn to centre an object.

    `ANIMAT`, which succeeded it, apportions the credit. Rules are bred by `BlockCrossover`.

    Args:
        ga: Whether rules are bred at all.
    """
    operators = (BlockCrossover(0.5, (RINGS, SECTORS)), RuleMutation(rate=0.01))
    period = 100 if ga else None
    return LearningProblem(
        lambda seed: _Eye(Camera(), ANIMAT(operators=operators, period=period, seed=seed)),
        evaluations=10_000,
        stretch=1000,
    )
