"""Pieces for algorithms and improvers, to use with `yield from`."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import Any, TypeVar

import numpy as np

from panmix._context import Context
from panmix._population import Population
from panmix._protocols import Steps
from panmix.arrays import Genes

T = TypeVar("T")


def populate(size: int, ctx: Context) -> Steps:
    """Evaluate the starting points that are left, with samples to make up `size` individuals.

    Of more starting points than `size`, the best are kept.
    """
    given = ctx.starts.copy()
    ctx.starts.clear()
    if len(given) >= size:
        population = yield np.stack(given)
        return population.take(np.sort(population.order()[:size]))
    genes = ctx.genome.sample(size - len(given), ctx.rng)
    return (yield np.concatenate([np.stack(given), genes]) if given else genes)


def together(
    steps: Sequence[Generator[Genes, Population, T]],
) -> Generator[Genes, Population, list[T]]:
    """Run generators side by side, with all that they ask for in one batch. Give their returns."""
    replies: dict[int, Any] = dict.fromkeys(range(len(steps)))
    ends: dict[int, T] = {}
    while True:
        asked: dict[int, Genes] = {}
        for place, reply in replies.items():
            try:
                asked[place] = steps[place].send(reply)
            except StopIteration as end:
                ends[place] = end.value
        if not asked:
            return [ends[place] for place in range(len(steps))]
        scored = yield np.concatenate(list(asked.values()))
        replies = dict(zip(asked, scored.split(map(len, asked.values())), strict=True))
