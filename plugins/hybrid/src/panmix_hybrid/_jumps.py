"""Finding where a cost jumps as one variable passes a threshold, as at a price tier."""

from __future__ import annotations

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Floats
from panmix.cube import UnitCube

_PRECISION = 1e-8  # In the unit cube. A finite difference must fit between a climb and the jump.


def locate_jump(here: Population, move: Floats, rise: float, cube: UnitCube) -> Asking[Floats]:
    """The half-space `normal @ point <= limit` that ends at a jump of about `rise` along a move.

    Each coordinate makes its part of the move alone, and the one that rises most is bisected. The
    result is a row of the normal and then the limit, or no row if the rise turns out to be gradual
    or to need several coordinates.
    """
    point = cube.points(here.genes)[0]
    rises = here.scores.item() - (yield cube.genes(point + np.diag(move), here.genes)).scores[:, 0]
    axis = int(rises.argmax())
    normal = np.sign(move) * (np.arange(len(move)) == axis)
    near, far, low, high = 0.0, abs(move[axis]), 0.0, rises[axis]
    while rise / 2 < high - low < np.inf:
        if far - near < _PRECISION:
            return np.append(normal, normal @ point + near - _PRECISION)[None]
        middle = (near + far) / 2
        trial = yield cube.genes((point + middle * normal)[None], here.genes)
        if (height := here.scores.item() - trial.scores.item()) < (low + high) / 2:
            near, low = middle, height
        else:
            far, high = middle, height
    return np.zeros((0, len(move) + 1))
