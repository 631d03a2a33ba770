"""Cheap tests of whether a gradient says anything about the objective farther away."""

from __future__ import annotations

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Floats
from panmix.cube import UnitCube

_FAR = 0.1  # How far off, in the unit cube, a probe tells a ripple from a hill.
_TINY = 1e-6  # The share of a line over which its slope is measured.
_MISFIT = 0.02  # The most by which a cubic may miss that slope, as a share of the line's rise.


def is_smooth(
    here: Population, span: float, cube: UnitCube, rng: np.random.Generator
) -> Asking[bool]:
    """Whether the cubic through four points of a random line has the slope found at its start."""
    point, line = cube.points(here.genes)[0], rng.standard_normal(cube.size)
    line = np.copysign(line * (span / np.linalg.norm(line)), 0.5 - point)
    trials = yield cube.genes(point + np.outer([_TINY, 1 / 3, 2 / 3, 1], line), here.genes)
    rises = trials.scores[:, 0] - here.scores.item()
    misfit = rises[0] / _TINY - rises[1:] @ [9, -4.5, 1]  # A one-sided difference of order three.
    return bool(abs(misfit) < _MISFIT * np.abs(rises).max())


def is_ripple(
    here: Population, there: Population, gradient: Floats, cube: UnitCube
) -> Asking[bool]:
    """Whether the cost, far along a short step's line, rises much less than its curvature says."""
    point = cube.points(here.genes)[0]
    step = cube.points(there.genes)[0] - point
    far = _FAR / np.abs(step).max()
    inside = [times for times in (far, -far) if np.abs(point + times * step - 0.5).max() <= 0.5]
    if far < 3 or not inside:
        return False
    probe = yield cube.genes((point + inside[0] * step)[None], here.genes)
    start, slope = here.scores.item(), step @ gradient
    near = start - there.scores.item() - slope
    return bool(abs(start - probe.scores.item() - slope * inside[0]) < 0.2 * abs(near) * far**2)
