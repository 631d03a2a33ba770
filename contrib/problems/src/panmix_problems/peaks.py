"""Five peaks on [0, 1], for watching niches form (Goldberg and Richardson, 1987).

Both are maximised, in 30 bits. The book shows them only as figures; the formulas are Deb's (1989).
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from panmix import Batch
from panmix.arrays import Floats
from panmix_binary import FixedPoint
from panmix_problems import Problem


def _problem(heights: Callable[[Floats], Floats | float]) -> Problem:
    objective = Batch(lambda x: heights(x[:, 0]) * np.sin(5 * np.pi * x[:, 0]) ** 6)
    genome = FixedPoint([(0, 1)], bits=30)
    return Problem(objective=objective, genome=genome, maximize=True, evaluations=10_000)


def equal_peaks() -> Problem:
    """Five peaks of height 1, at 0.1, 0.3, 0.5, 0.7 and 0.9."""
    return _problem(lambda x: 1.0)


def decreasing_peaks() -> Problem:
    """Five peaks that fall from a height of 1 at 0.1 to about 0.25 near 0.9."""
    return _problem(lambda x: 4 ** -(((x - 0.1) / 0.8) ** 2))
