"""Comparing scores that carry noise or rounding, so that bad luck is not taken for a valley."""

from __future__ import annotations

import numpy as np
from attrs import evolve

from panmix import Asking, Population
from panmix.arrays import Floats, Mask

REPEATS = 16
SIGNIFICANT = 5.0  # How many standard deviations of the noise make a valley.
ROUNDING = 1e-11  # A dip of this share of a score is no valley.


def resample(some: Population) -> Asking[tuple[Population, Floats]]:
    """Evaluate each many times. Give them with their mean scores, and the standard deviations."""
    if not len(some):
        return some, np.zeros(0)
    again = yield some.genes.repeat(REPEATS, axis=0)
    scores = np.ma.masked_invalid(again.scores.reshape(-1, REPEATS))
    means = np.where(
        some.violation < np.inf, scores.mean(axis=1).filled(some.scores[:, 0]), -np.inf
    )
    return evolve(some, scores=means[:, None]), scores.std(axis=1, ddof=1).filled(0)


def clearly_beats(a: Population, b: Population, margin: Floats | float) -> Mask:
    """Row by row, whether `a` beats `b` by more than rounding and a `margin` in score."""
    scores = a.scores[:, 0]
    with np.errstate(over="ignore"):
        lowered = scores - ROUNDING * np.abs(scores) - margin
    return evolve(a, scores=lowered[:, None]).beats(b)
