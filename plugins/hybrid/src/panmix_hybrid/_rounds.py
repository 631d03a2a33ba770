"""What an algorithm tells a CMA-ES nested in it: a step's size and width, and when to finish."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from panmix import Context, Steps, intercept
from panmix.arrays import Genes
from panmix_hybrid._covariance import SearchDistribution

_FEW_VARIABLES = 8


def offering(steps: Steps, workers: int, taken: int, ctx: Context[Any]) -> Steps:
    """Run a step whose first batch shares its rounds with `taken` other evaluations."""
    return _first_batch_told(steps, offering, (workers, taken), ctx)


def enlarged(steps: Steps, size: int, ctx: Context[Any]) -> Steps:
    """Run a step whose first batch has at least this size."""
    return _first_batch_told(steps, enlarged, size, ctx)


def widened(steps: Steps, rate: float, ctx: Context[Any]) -> Steps:
    """Run a step whose step size first grows at this rate."""
    return _first_batch_told(steps, widened, rate, ctx)


def widen_if_told(normal: SearchDistribution, ctx: Context[Any]) -> None:
    """Before a step's first batch, widen a distribution: in many variables, less."""
    if rate := ctx.shared.get(widened):
        normal.widen(math.exp(rate * min(_FEW_VARIABLES / len(normal.mean), 1) ** 2))


def coarse(steps: Steps, sigma: float, ctx: Context[Any]) -> Steps:
    """Run a step, which is the last of its search if the step size is already below `sigma`."""
    return _first_batch_told(steps, coarse, sigma, ctx)


def end_if_fine(normal: SearchDistribution, ctx: Context[Any]) -> None:
    """Before a step's first batch, mark a distribution as converged if it is fine enough."""
    if normal.state["sigma"].item() < ctx.shared.get(coarse, 0):
        normal.state["converged"] = np.ones((), bool)


def _first_batch_told(steps: Steps, key: object, value: object, ctx: Context[Any]) -> Steps:
    def ask(genes: Genes) -> Steps:
        ctx.shared.pop(key, None)
        return (yield genes)

    ctx.shared[key] = value
    population = yield from intercept(steps, ask)
    ctx.shared.pop(key, None)  # In case it asked for nothing.
    return population


def filled(count: int, ctx: Context[Any]) -> int:
    """The least count from this one up that is large enough, and fills the rounds on offer."""
    count = max(count, ctx.shared.get(enlarged, 0))
    workers, taken = ctx.shared.get(offering, (1, 0))
    return int(count + -(count + taken) % workers)


def idle(count: int, workers: int) -> int:
    """The places that a batch leaves in its last round, unless they are too few to matter.

    >>> idle(10, 8), idle(999, 8)
    (6, 0)
    """
    places = -count % workers
    return places if 20 * places > count else 0
