"""Derivatives by finite differences, in the unit cube."""

from __future__ import annotations

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Floats
from panmix.cube import UnitCube
from panmix_hybrid._climber import Memory

_SPACING = 5e-10


def values_of(population: Population) -> Floats:
    """For each individual, its cost and then its constraints."""
    if population.constraints is None:
        return -population.scores
    return np.hstack([-population.scores, population.constraints])


def derivatives(
    here: Population, point: Floats, cube: UnitCube, central: bool, memory: Memory
) -> Asking[Floats]:
    """The derivatives (coordinates, values) at a point. One that a failure hides counts as 0."""
    factors = memory.get("factors", 1.0)
    least = np.maximum(factors * _SPACING, np.minimum(1000 * cube.resolution, 0.1))
    spacing = np.where(cube.steps > 0, np.ceil(least / cube.steps) * cube.steps, least)
    ahead = np.where(point + spacing <= 1, spacing, -spacing)
    if central:
        inside = abs(point - ahead - 0.5) <= 0.5  # At a bound there is no probe behind.
        probes = point + np.vstack([np.diag(ahead), np.diag(-ahead)[inside]])
        probed = values_of((yield cube.genes(probes, here.genes)))
        front, back = probed[: cube.size], 2 * values_of(here) - probed[: cube.size]
        back[inside] = probed[cube.size :]
        slopes = (front - back) / (2 * ahead)[:, None]
        # The next spacing is that at which the curvature just stands out from the rounding.
        cost = -here.scores.item()
        ratios = np.sqrt(3e-15 * abs(cost) / np.abs(front[:, 0] + back[:, 0] - 2 * cost))
        if here.constraints is None:  # A wider one could span a constraint's kink.
            memory["factors"] = (factors * np.fmax(np.fmin(ratios, 10), 0.1)).clip(0.02, 2000)
    else:
        front = values_of((yield cube.genes(point + np.diag(ahead), here.genes)))
        slopes = (front - values_of(here)) / ahead[:, None]
    return np.where(np.isfinite(slopes), slopes, 0.0)
