"""Steps of integers, categories and coded numbers, which CMA-ES cannot finish."""

from __future__ import annotations

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Floats
from panmix.cube import UnitCube
from panmix_niching._local import COARSE, Ends, replaced

_FINE_GRID = 2e-3  # A variable with steps below this stands for a real one.


def climb_grid(ends: Ends, cube: UnitCube) -> Asking[Ends]:
    """Move converged ends to neighbouring values for as long as that gains.

    One that has moved is unfinished again if it also has real variables.
    """
    here, steps, moves = ends.points, ends.steps.copy(), _moves(cube)
    rows = np.flatnonzero(steps == 0)
    while len(rows) and len(moves):
        points = cube.points(here.genes[rows])[:, None] + moves
        owners, kinds = np.nonzero((np.abs(points - 0.5) <= 0.5 + 1e-9).all(axis=2))
        trials = yield cube.genes(points[owners, kinds])
        order = trials.order()
        leaders = order[np.unique(owners[order], return_index=True)[1]]
        won = trials.take(leaders).beats(here.take(rows))
        here = replaced(here, rows := rows[won], trials, leaders[won])
        steps[rows] = 0.0 if cube.steps.all() else 10 * COARSE
    return ends._replace(points=here, steps=steps)


def _moves(cube: UnitCube) -> Floats:
    """What leads to the next values of each variable. All options of a category are adjacent."""
    moves = [np.empty((0, cube.size))]
    for axis in np.flatnonzero(cube.steps):
        span = round(1 / cube.steps[axis]) if cube.box.unordered[cube.axes[axis]] else 1
        lengths = np.r_[-span:0, 1 : span + 1] * cube.steps[axis]
        moves.append(np.outer(lengths, np.arange(cube.size) == axis))
    return np.concatenate(moves)


def grid_error(optima: Population, cube: UnitCube) -> Asking[Floats]:
    """What one step of a fine grid can cost. Such steps make a slanting ridge bumpy.

    Of the two steps along an axis the cheaper counts, since the other may run into a penalty.
    """
    moves = np.diag(cube.steps)[(cube.steps > 0) & (cube.steps < _FINE_GRID)]
    if not len(moves) or not len(optima):
        return np.zeros(len(optima))
    points = cube.points(optima.genes)[:, None] + np.concatenate([moves, -moves])
    beside = yield cube.genes(points.reshape(-1, cube.size))
    with np.errstate(invalid="ignore", over="ignore"):
        drops = optima.scores[:, None] - beside.scores.reshape(len(optima), 2, -1)
        errors: Floats = 4 * np.where(np.isfinite(drops), drops, 0).min(axis=1).max(1, initial=0)
    return errors
