"""Teaching examples in one variable. Both are maximised."""

from __future__ import annotations

import numpy as np

from panmix import Batch
from panmix_binary import FixedPoint
from panmix_problems import Problem


def x10() -> Problem:
    """Goldberg's x¹⁰ on [0, 1] in 30 bits, greatest 1."""
    objective = Batch(lambda x: x[:, 0] ** 10)
    genome = FixedPoint([(0, 1)], bits=30)
    return Problem(objective=objective, genome=genome, maximize=True, evaluations=5_000)


def ripple() -> Problem:
    """Epstein's x + |sin 32x| on [0, π] in 16 bits, greatest 4.092993."""
    objective = Batch(lambda x: x[:, 0] + np.abs(np.sin(32 * x[:, 0])))
    genome = FixedPoint([(0, np.pi)], bits=16)
    return Problem(objective=objective, genome=genome, maximize=True, evaluations=5_000)
