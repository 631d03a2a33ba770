"""Measuring an objective's noise, so that bad luck is not taken for a valley."""

from __future__ import annotations

import numpy as np
from attrs import evolve

from panmix import Population
from panmix.arrays import Floats
from panmix_niching._climbers import Asking

REPEATS = 16
DEEP = 5.0  # How many deviations of the noise make a valley.
_WITNESSES = 3


def repeated(some: Population) -> Asking[tuple[Population, Floats]]:
    """Evaluate each many times. Give them with their mean scores, and the deviations."""
    if not len(some):
        return some, np.zeros(0)
    again = yield some.genes.repeat(REPEATS, axis=0)
    scores = np.ma.masked_invalid(again.scores.reshape(-1, REPEATS))
    means = np.where(
        some.violation < np.inf, scores.mean(axis=1).filled(some.scores[:, 0]), -np.inf
    )
    return evolve(some, scores=means[:, None]), scores.std(axis=1, ddof=1).filled(0)


def noise_among(scouts: Population) -> Asking[float]:
    """The deviation of the best few's scores. An objective without noise costs one more each."""
    best = scouts.best(_WITNESSES)
    again = yield best.genes
    if np.array_equal(again.scores, best.scores):
        return 0.0
    return float((yield from repeated(best))[1].mean())
