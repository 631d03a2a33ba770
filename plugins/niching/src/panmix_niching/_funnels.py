"""Funnels: groups of local optima that get better towards one of them, the funnel's bottom."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from panmix import Context, Population
from panmix.arrays import Floats, Indices, Mask
from panmix_niching._resampling import clearly_beats
from panmix_niching._valleys import places

_NEAR = 0.02  # A point with a better one this near, along each axis, is no bottom.
_TIE = 1e-7  # A score ties with the best within this share of the lead over a typical sample.
_DOUBLINGS = 4  # How often the population of a funnel's restarts can double.


def nearest_better(some: Population, ctx: Context[Any]) -> Floats:
    """Each one's distance to the nearest that is better (Preuss, 2010), as a root mean square."""
    from scipy.spatial.distance import cdist

    points, ranks = places(some.genes, ctx), np.argsort(some.order())
    distances = cdist(points, points) / math.sqrt(points.shape[1])
    return np.asarray(distances.min(axis=1, where=ranks < ranks[:, None], initial=0.5))


def is_isolated(distances: Floats) -> Mask:
    return distances > _NEAR


def ties(some: Population, best: Population, typical: float) -> Mask:
    """Which score about as well as `best`, or better, given the score of a `typical` sample."""
    lead = best.scores.item() - typical
    return ~clearly_beats(best, some, _TIE * lead if math.isfinite(lead) else 0.0)


class Bottoms(NamedTuple):
    """The ends of searches that have no better one near, or that tie with the best.

    Attributes:
        points: They come best first.
        radii: The distance from each to the nearest better end.
        tied: Which score as well as the best.
    """

    points: Population
    radii: Floats
    tied: Mask

    @staticmethod
    def among(ends: Population, typical: float, ctx: Context[Any]) -> Bottoms:
        """Those of some ends that come best first, given the score of a `typical` sample."""
        radii, tied = nearest_better(ends, ctx), ties(ends, ends.take([0]), typical)
        rows = np.flatnonzero(is_isolated(radii) | tied)
        return Bottoms(ends.take(rows), radii[rows], tied[rows])

    def to_restart(self, earlier: Floats, ctx: Context[Any]) -> tuple[Indices, Indices]:
        """The rows worth a restart, the most promising first, and a factor for each population.

        Wide and good funnels come first, and those with few `earlier` restarts within them. Several
        that tie with the best are taken to be global optima, with nothing below.
        """
        from scipy.spatial.distance import cdist

        distances = cdist(places(self.points.genes, ctx), earlier) / math.sqrt(earlier.shape[1])
        tries = (distances < self.radii[:, None] / 2).sum(axis=1)
        promise = self.radii / np.sqrt(1 + tries) / (1 + np.cumsum(~self.tied)) ** 0.25
        rows = np.argsort(-promise, kind="stable")
        rows = rows[~self.tied[rows]] if self.tied.sum() > 1 else rows
        return rows, 2 ** (1 + np.minimum(tries[rows] // 2, _DOUBLINGS))
