"""Environments in which reward comes only after several steps."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from attrs import define, field

from panmix.arrays import Indices, Mask
from panmix.draws import below
from panmix.fields import number, positive, rule, whole
from panmix_classifier._environment import END, Detectors, Table, Tabulated, binary

_COMPASS = np.array([(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)])
_SENSED = {".": 0b00, "T": 0b01, "F": 0b11}  # Smell, then opacity.
_WOODS_1 = "..... TTF.. TTT.. TTT.. ....."


class Woods(Tabulated):
    """Woods: a grid of trees (T), food (F) and open ground (.) whose edges wrap (Wilson, 1985).

    An animat starts on open ground and senses its eight neighbours, clockwise from north, in two
    bits each. Its actions step in the same eight directions, trees block it, and food earns 1.

    Args:
        layout: The rows, listed or separated by white space. The default is Woods1 (Wilson, 1994).

    Attributes:
        best: The mean of the fewest steps to food, for one who has a map.

    >>> Woods().best
    1.6875
    """

    length, actions = 16, 8

    def __init__(self, layout: str | Iterable[str] = _WOODS_1) -> None:
        rows = layout.split() if isinstance(layout, str) else list(layout)
        widths, cells = {len(row) for row in rows}, set("".join(rows))
        if len(widths) != 1 or not {".", "F"} <= cells <= {*_SENSED}:
            raise ValueError(
                "a layout is rows of one length, made of T, F and '.', with some food and open "
                f"ground, got {layout!r:.200}"
            )
        self.layout = "\n".join(rows)
        grid = np.array([[_SENSED[cell] for cell in row] for row in rows])
        ground = np.argwhere(grid == _SENSED["."])
        states = np.arange(len(ground))
        state = np.full(grid.shape, END)
        state[tuple(ground.T)] = states
        around = tuple(((ground[:, None] + _COMPASS) % grid.shape).transpose(2, 0, 1))
        self._messages = binary(grid[around], 2).reshape(-1, self.length)
        self._following = np.where(grid[around] == _SENSED["T"], states[:, None], state[around])
        self.best = _mean_distance(self._following)

    @staticmethod
    def scattered(seed: int = 0, rows: int = 18, columns: int = 58, spacing: int = 5) -> Woods:
        """Food here and there, each with two trees beside it, like the woods of Wilson's ANIMAT.

        Much of the ground looks alike, so no rules can match `best`.

        Args:
            seed: Picks the places.
            rows: The height of the grid.
            columns: Its width.
            spacing: The fewest steps between two foods, 3 or more. With 4 the woods come nearest
                to those in Goldberg (1989).
        """
        if not (isinstance(spacing, Integral) and 3 <= spacing <= 1000):
            raise ValueError(f"spacing must be a whole number from 3 to 1,000, got {spacing!r:.40}")
        rng, grid = np.random.default_rng(seed), np.full((rows, columns), ".")
        near = np.argwhere(np.ones((2 * spacing - 1,) * 2)) - (spacing - 1)
        for place in rng.permutation(np.argwhere(grid == ".")):
            if "F" not in grid[tuple(((place + near) % grid.shape).T)]:
                trees = place + _COMPASS[(rng.integers(8) + np.arange(2)) % 8]
                grid[tuple((trees % grid.shape).T)], grid[tuple(place)] = "T", "F"
        return Woods(" ".join(map("".join, grid)))

    def table(self, n: int, rng: np.random.Generator) -> Table:
        starts = below(rng, len(self._messages), n)
        return Table(self._messages, (self._following == END) * 1.0, self._following, starts)


def _mean_distance(following: Indices) -> float:
    """Of the states from the end of a trial, by spreading out from there."""
    reached, total = np.append(np.zeros(len(following), bool), True), 0
    while left := int((~reached).sum()):
        total += left
        reached[:-1] |= reached[following].any(axis=1)
        if (~reached).sum() == left:
            raise ValueError(f"no food can be reached from {left} of the layout's open cells")
    return total / len(following)


@define(slots=False)
class Maze(Tabulated):
    """The maze of CS-1: a row of nodes with a reward at each end (Holland and Reitman, 1978).

    A trial starts in the middle; action 0 steps left and 1 right. A node's message is its distance
    from the middle in eight bits, so what is learned on 7 nodes still applies on 13.

    Args:
        nodes: How many there are, an odd number from 3 to 255.
        food: The reward at the left end.
        water: The reward at the right end.

    >>> maze = Maze(3)
    >>> maze.reset(np.random.default_rng()).sum().item(), maze.step(1)[1:]
    (0, (36.0, True))
    """

    length, actions = 8, 2
    nodes: int = field(
        default=7, validator=[whole(3, 255), rule(lambda n: n % 2, "odd, such as 7 or 13")]
    )
    food: float = field(default=18.0, validator=number())
    water: float = field(default=36.0, validator=number())

    def table(self, n: int, rng: np.random.Generator) -> Table:
        inner = np.arange(self.nodes - 2)
        following, rewards = np.column_stack([inner - 1, inner + 1]), np.zeros((len(inner), 2))
        following[0, 0] = following[-1, 1] = END
        rewards[0, 0], rewards[-1, 1] = self.food, self.water
        middle = len(inner) // 2
        return Table(binary(inner - middle, self.length), rewards, following, np.full(n, middle))


@define
class InertialObject:
    """The inertial object: a frictionless unit mass to be centred by pushes (Goldberg, 1983).

    It starts at rest between walls at -1 and 1, which stop it dead. Action 0 pushes left and 1
    right, for `interval` seconds. Being within `tolerance` of the centre, no faster than one push
    makes it, earns 1. The book gives no numbers for this task; these are panmix's own.

    Args:
        interval: The seconds that a push lasts.
        tolerance: How far from the centre the mass may be.
        detectors: Turn the position and the velocity into a message.

    >>> from panmix_classifier import XCS
    >>> curve = XCS(seed=1).train(InertialObject(), 300, steps=100)
    >>> bool(curve.steps[-1] < curve.steps[0])
    True
    """

    actions = 2
    interval: float = field(default=0.25, validator=positive)
    tolerance: float = field(default=0.125, validator=positive)
    detectors: Detectors = field(
        factory=lambda: Detectors([(-1, 1), (-1.125, 1.125)], 8, "thermometer")
    )
    position: float = field(default=0.0, init=False)
    velocity: float = field(default=0.0, init=False)

    @property
    def length(self) -> int:
        return self.detectors.length

    def reset(self, rng: np.random.Generator) -> Mask:
        """Begin a trial, and give its first message.

        Args:
            rng: The source of randomness.
        """
        self.position, self.velocity = rng.uniform(-1, 1), 0.0
        return self.detectors([self.position, self.velocity])

    def step(self, action: int) -> tuple[Mask, float, bool]:
        """Act, and give (message, reward, done).

        Args:
            action: 0 pushes left, and 1 right.
        """
        push = self.interval if action else -self.interval
        self.position += (self.velocity + push / 2) * self.interval
        self.velocity += push
        if abs(self.position) > 1:
            self.position, self.velocity = float(np.sign(self.position)), 0.0
        centred = abs(self.position) <= self.tolerance and abs(self.velocity) < 1.5 * self.interval
        return self.detectors([self.position, self.velocity]), float(centred), centred
