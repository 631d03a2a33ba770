"""The ten-bar plane truss (Venkayya, 1971), in inches and pounds."""

from __future__ import annotations

import numpy as np

from panmix import Batch, Score
from panmix.arrays import Floats
from panmix_binary import Gray
from panmix_problems import Problem

AREAS = [(0.1, 10.0)] * 10
_NODES = np.array([(720, 360), (720, 0), (360, 360), (360, 0), (0, 360), (0, 0)], float)
_MEMBERS = np.array([[5, 3, 6, 4, 3, 1, 5, 6, 3, 4], [3, 1, 4, 2, 4, 2, 4, 3, 2, 1]]).T - 1
_LOADS = np.array([0, 0, 0, -1e5, 0, 0, 0, -1e5])  # On x and y of nodes 1 to 4; 5 and 6 are pinned.
_MODULUS, _DENSITY, _STRESS_LIMIT = 1e7, 0.1, 25_000.0

_SPANS = _NODES[_MEMBERS[:, 1]] - _NODES[_MEMBERS[:, 0]]
_LENGTHS = np.hypot(*_SPANS.T)
_ENDS = np.eye(6)[_MEMBERS[:, 1]] - np.eye(6)[_MEMBERS[:, 0]]
# How far each member stretches for a unit of each free displacement.
_STRETCH = (_ENDS[:, :4, None] * (_SPANS / _LENGTHS[:, None])[:, None]).reshape(10, 8)


def stresses(areas: Floats) -> Floats:
    """Each member's stress in psi, by the direct stiffness method, for rows of ten areas.

    Args:
        areas: The cross-sections, in square inches.
    """
    stiffness = (_STRETCH.T * (_MODULUS * areas / _LENGTHS)[:, None]) @ _STRETCH
    displacements = np.linalg.solve(stiffness, np.broadcast_to(_LOADS[:, None], (len(areas), 8, 1)))
    stress: Floats = (_STRETCH @ displacements)[..., 0] * _MODULUS / _LENGTHS
    return stress


def weigh(areas: Floats) -> Score:
    """The weight of each row of areas, and by what share each stress exceeds its limit.

    Args:
        areas: Rows of ten cross-sections, in square inches.
    """
    weight = _DENSITY * (areas * _LENGTHS).sum(axis=1)
    return Score(weight, np.abs(stresses(areas)) / _STRESS_LIMIT - 1)


def _named(areas: Floats) -> Score:
    score = weigh(areas)
    stress = {f"stress_{bar}": excess for bar, excess in enumerate(score.constraints.T, 1)}
    return Score({"weight": score.objectives}, stress)


def truss() -> Problem:
    """The lightest ten-bar truss whose stresses are within limits, 1593.18 lb."""
    return Problem(
        objective=Batch(_named),
        genome=Gray(AREAS, bits=14),
        details=lambda x: {"stresses": stresses(x[None])[0]},
    )
