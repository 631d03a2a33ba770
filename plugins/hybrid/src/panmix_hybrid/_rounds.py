"""Letting a search take the places that a round of parallel evaluations has left."""

from __future__ import annotations

from typing import Any

from panmix import Context, Steps, intercept
from panmix.arrays import Genes


def offering(steps: Steps, workers: int, taken: int, ctx: Context[Any]) -> Steps:
    """Run a step whose first batch shares its rounds with `taken` other evaluations."""

    def ask(genes: Genes) -> Steps:
        ctx.shared.pop(offering, None)
        return (yield genes)

    ctx.shared[offering] = workers, taken
    population = yield from intercept(steps, ask)
    ctx.shared.pop(offering, None)  # In case it asked for nothing.
    return population


def filled(count: int, ctx: Context[Any]) -> int:
    """The least count from this one up that fills the rounds on offer, if any are."""
    workers, taken = ctx.shared.get(offering, (1, 0))
    return int(count + -(count + taken) % workers)


def idle(count: int, workers: int) -> int:
    """The places that a batch leaves in its last round, unless they are too few to matter.

    >>> idle(10, 8), idle(999, 8)
    (6, 0)
    """
    places = -count % workers
    return places if 20 * places > count else 0
