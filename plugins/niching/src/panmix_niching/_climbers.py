"""Many hill climbers that move in step, so that their trials make one batch."""

from __future__ import annotations

import math
from collections.abc import Generator
from typing import TypeAlias, TypeVar

import numpy as np
from attrs import evolve

from panmix import Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import below
from panmix_niching._cube import Cube

T = TypeVar("T")
Asking: TypeAlias = Generator[Genes, Population, T]

_MOST_CLIMBERS = 64
_SUCCESS = 2 / 11  # The share of successes at which a step's length is right.


def left(ctx: Context) -> float:
    """How many evaluations remain."""
    return ctx.budget - ctx.evaluations if ctx.budget else math.inf


def team_for(cost: int, ctx: Context) -> int:
    """How many climb at once: more in each generation, as far as the budget allows."""
    return max(int(min(2 ** min(ctx.generation, 30), _MOST_CLIMBERS, left(ctx) / cost)), 1)


def clears(a: Population, b: Population, margin: Floats | float) -> Mask:
    """Row by row, whether `a` would beat `b` with a score that is less by `margin`."""
    return evolve(a, scores=(a.scores.T - margin).T).beats(b)


def accept(best: Population, rows: Indices, trials: Population, won: Mask) -> None:
    """Put the trials that have won in their rows of `best`."""
    moved = rows[won]
    best.genes[moved], best.scores[moved] = trials.genes[won], trials.scores[won]
    best.violation[moved] = trials.violation[won]
    if best.constraints is not None and trials.constraints is not None:
        best.constraints[moved] = trials.constraints[won]


def parents(optima: int, count: int, rng: np.random.Generator) -> Indices:
    """Three for each child, from the best few or from many: the number is drawn log-uniformly."""
    among = np.ceil(optima ** rng.random((count, 1))).clip(min(optima, 2))
    return below(rng, among, (count, 3)).T


def _angles(points: Floats) -> Floats:
    angles: Floats = np.arccos(1 - 2 * points.clip(0, 1)) / np.pi
    return angles


def _points(angles: Floats) -> Floats:
    """Any angle is inside the cube, and an optimum on a face is a smooth one in the angle."""
    points: Floats = (1 - np.cos(np.pi * angles)) / 2
    return points


def _stretch(shapes: Floats, along: Floats, by: Floats | float) -> Floats:
    """Lengthen each shape by a share, in a direction that is given in its own terms."""
    unit = along / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-300)
    stretched: Floats = shapes + (shapes @ unit[:, :, None]) * (unit.T * by).T[:, None]
    return stretched


class Climbers:
    """A (1+1) evolution strategy for each start, which learns the shape of its hill.

    It adapts as that of Igel et al. (2006) does, and flattens against a constraint as that of
    Arnold and Hansen (2012). Paths are kept in the shape's own terms, which needs no inverse.

    Attributes:
        best: Where each stands.
    """

    def __init__(self, starts: Population, lengths: Floats, cube: Cube) -> None:
        n, self._cube = len(starts), cube
        self.best = starts.take(np.arange(n))
        self._angles = _angles(points := cube.points(starts.genes))
        length = lengths[:, None]
        spans = (_angles(points + length) - _angles(points - length)) / 2
        self._shapes = spans[:, :, None] * np.eye(cube.axes)
        self._first_shapes = self._shapes.copy()
        self._successes = np.full(n, _SUCCESS)
        self._paths, self._walls = np.zeros((2, n, cube.axes))

    def strides(self, rows: Indices) -> Floats:
        """The usual length of a step along each axis."""
        strides: Floats = np.linalg.norm(self._shapes[rows], axis=2)
        return strides

    def climb(self, rows: Indices, ends: Floats, spare: float, ctx: Context) -> Asking[Indices]:
        """Climb until the strides are below `ends` (one for each climber and axis).

        Give those who had not arrived when only `spare` evaluations were left.
        """
        while len(rows := rows[(self.strides(rows) > ends[rows]).any(axis=1)]):
            if left(ctx) - len(rows) < spare:
                break
            yield from self._try(rows, ctx.rng)
        return rows

    def hop(self, rows: Indices) -> Asking[Indices]:
        """Try the next values of the variables that have steps. Give those who moved on."""
        points = self._cube.points(self.best.genes[rows])[:, None] + self._cube.moves()
        owners, kinds = np.nonzero((np.abs(points - 0.5) <= 0.5 + 1e-9).all(axis=2))
        if not len(owners):
            return rows[:0]
        trials = yield self._cube.genes(points[owners, kinds])
        order = trials.order()
        rows, first = np.unique(rows[owners[order]], return_index=True)
        leaders = trials.take(order[first])
        accept(self.best, rows, leaders, won := leaders.beats(self.best.take(rows)))
        moved = rows[won]
        self._angles[moved] = _angles(self._cube.points(self.best.genes[moved]))
        self._shapes[moved] = self._first_shapes[moved] / 10
        return moved

    def _try(self, rows: Indices, rng: np.random.Generator) -> Asking[None]:
        d, shapes = self._cube.axes, self._shapes[rows]
        normal = rng.standard_normal((len(rows), d))
        angles = self._angles[rows] + (shapes @ normal[:, :, None])[:, :, 0]
        trials = yield self._cube.genes(_points(angles))
        blocked = (trials.violation > 0) & (self.best.violation[rows] == 0)
        accept(self.best, rows, trials, won := trials.beats(self.best.take(rows)))

        self._successes[rows] += ~blocked * (won - self._successes[rows]) / 12
        surplus = (self._successes[rows] - _SUCCESS) / (1 - _SUCCESS)
        shapes *= np.exp(~blocked * surplus / (1 + d / 2))[:, None, None]
        if len(moved := rows[won]):
            self._angles[moved] = angles[won]
            pace, rate = 2 / (d + 2), 2 / (d * d + 6)
            paths = (1 - pace) * self._paths[moved] + np.sqrt(pace * (2 - pace)) * normal[won]
            self._paths[moved] = paths
            growth = np.sqrt(1 + rate * (paths * paths).sum(axis=1) / (1 - rate)) - 1
            shapes[won] = np.sqrt(1 - rate) * _stretch(shapes[won], paths, growth)
        if len(stopped := rows[blocked]):
            self._walls[stopped] += (normal[blocked] - self._walls[stopped]) / (d + 2)
            shapes[blocked] = _stretch(shapes[blocked], self._walls[stopped], -0.2 / (d + 2))
        self._shapes[rows] = shapes / np.maximum(np.abs(shapes).max(axis=(1, 2)), 1)[:, None, None]
