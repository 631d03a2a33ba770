"""The individuals that are worth racing at the end of a noisy search."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import Context, Population
from panmix.arrays import Genes
from panmix.cube import NUMBERS, UnitCube
from panmix.traits import traits_of
from panmix_operators._memory import keys_of


def finalists(
    leaders: Population, recent: Population, champions: Genes, count: int, ctx: Context[Any]
) -> Genes:
    """Up to `count` distinct individuals, the likeliest first.

    A search under noise scatters around the optimum, so the centre of its recent points is usually
    better than any of them. `champions` are the winners of the last race.
    """
    everyone = leaders + recent
    if ctx.objectives > 1:
        return _distinct(_along_the_front(everyone, count), count, ctx)
    better = recent.best((len(recent) + 1) // 2)
    centres = [_centre(group.genes, ctx) for group in (better, leaders) if len(group)]
    groups = *centres, leaders.best().genes, champions, leaders.best(count // 2).genes
    return _distinct(np.concatenate([*groups, recent.best(count).genes]), count, ctx)


def _centre(genes: Genes, ctx: Context[Any]) -> Genes:
    """The mean of numbers and the commonest of labels, or nothing for a genome that has neither."""
    traits = set(traits_of(ctx.genome))
    if traits & set(NUMBERS):
        cube = UnitCube.of(ctx)
        base = genes[:1].copy()
        for column in np.flatnonzero(cube.box.unordered):
            base[:, column] = _commonest(genes[:, [column]])
        return cube.genes(cube.points(genes).mean(axis=0, keepdims=True), base)
    return _commonest(genes) if "string" in traits and traits & {"bits", "letters"} else genes[:0]


def _commonest(genes: Genes) -> Genes:
    values = np.unique(genes)
    commonest: Genes = values[np.argmax([(genes == value).sum(axis=0) for value in values], axis=0)]
    return commonest[None]


def _along_the_front(everyone: Population, count: int) -> Genes:
    """Evenly spaced points of the front, and if they are too few, the next best."""
    front = everyone.front()
    spaced = np.linspace(0, len(front) - 1, min(count, len(front))).round().astype(np.intp)
    return np.concatenate([front.genes[spaced], everyone.genes[:count]])


def _distinct(genes: Genes, count: int, ctx: Context[Any]) -> Genes:
    rows: dict[bytes, int] = {}
    for row, key in enumerate(keys_of(genes, ctx.genome)):
        rows.setdefault(key, row)
    return genes[list(rows.values())[:count]]
