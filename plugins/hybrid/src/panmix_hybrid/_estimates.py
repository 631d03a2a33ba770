"""Stand-in scores for candidates that may not be evaluated."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Context, Population
from panmix.arrays import Floats, Genes
from panmix.cube import NUMBERS, UnitCube
from panmix.traits import traits_of

_MOST_VARIABLES = 100
_CLOSE = 1e-10  # In the unit cube. A shorter distance says nothing of the slope.


def columns_of(population: Population) -> Floats:
    """The scores, and then the constraints."""
    if population.constraints is None:
        return population.scores
    return np.hstack([population.scores, population.constraints.clip(-1e300)])


def from_columns(genes: Genes, columns: Floats, objectives: int) -> Population:
    """Individuals with these scores and then constraints. Those with no finite ones have failed."""
    scores, limits = columns[:, :objectives].copy(), columns[:, objectives:].copy()
    failed = ~(np.isfinite(scores).all(axis=1) & (limits < np.inf).all(axis=1))
    scores[failed], limits[failed] = -np.inf, np.inf
    violation = np.where(failed, np.inf, np.maximum(limits, 0).sum(axis=1))
    return Population(genes, scores, violation, limits if limits.shape[1] else None)


def estimate(genes: Genes, known: Population, ctx: Context[Any]) -> Floats:
    """Scores and constraints: linear around the nearest known point, or else the worst known."""
    from scipy.spatial.distance import cdist

    values = columns_of(known)
    numbers = set(NUMBERS) & set(traits_of(ctx.genome))
    if not numbers or not 0 < (cube := UnitCube.of(ctx)).size <= _MOST_VARIABLES:
        return values[known.order()[-1:]].repeat(len(genes), 0)
    points, wanted = cube.points(known.genes), cube.points(genes)
    nearest, estimates = cdist(wanted, points).argmin(axis=1), np.empty((len(genes), len(values.T)))
    for row in np.unique(nearest):
        own = nearest == row
        slopes = _slopes(points - points[row], values - values[row])
        estimates[own] = values[row] + (wanted[own] - points[row]) @ slopes
    return estimates


def distances(genes: Genes, known: Population, ctx: Context[Any]) -> Floats:
    """How far each is from the nearest known point."""
    from scipy.spatial.distance import cdist

    if set(NUMBERS) & set(traits_of(ctx.genome)):
        cube = UnitCube.of(ctx, categories=True)
        table = cdist(cube.points(genes), cube.points(known.genes))
    else:
        table = cdist(genes.reshape(len(genes), -1), known.genes.reshape(len(known), -1), "hamming")
    nearest: Floats = table.min(axis=1)
    return nearest


def _slopes(steps: Floats, changes: Floats) -> Floats:
    """Least squares on the slopes towards the nearest points, of which the closer count more."""
    lengths = np.linalg.norm(steps, axis=1)
    rows = np.argsort(lengths, kind="stable")
    rows = rows[lengths[rows] > _CLOSE][: 3 * steps.shape[1]]
    weights = (1 / (lengths[rows] * (1 + np.arange(len(rows)))))[:, None]
    slopes: Floats = np.linalg.lstsq(steps[rows] * weights, changes[rows] * weights, rcond=1e-3)[0]
    return slopes
