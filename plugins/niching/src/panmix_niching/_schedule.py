"""What the searches on every kind of genome share: batch sizes, and the choice of parents."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from panmix import Context
from panmix.arrays import Indices
from panmix.draws import below

MOST_SEARCHES = 64


def evaluations_left(ctx: Context[Any]) -> float:
    return ctx.budget - ctx.evaluations if ctx.budget else math.inf


def parallel_searches(cost: float, ctx: Context[Any]) -> int:
    """How many local searches of this cost to run at once: more as the run goes on.

    A run that ends in the middle of them then loses only a part of its evaluations.
    """
    affordable = min(ctx.evaluations / 4, evaluations_left(ctx) / 4) / cost
    return int(min(affordable + 1, MOST_SEARCHES))


def draw_parents(optima: int, count: int, rng: np.random.Generator) -> Indices:
    """Three for each child, from the best few or from many: the number is drawn log-uniformly."""
    among = np.ceil(optima ** rng.random((count, 1))).clip(min(optima, 2))
    return below(rng, among, (count, 3)).T
