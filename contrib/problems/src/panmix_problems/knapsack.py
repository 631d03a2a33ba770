"""The 0/1 knapsack, read from a file, with greedy repair."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import GA, Batch, Context
from panmix.arrays import Floats, Indices, Mask
from panmix.draws import blocks
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, Tournament, Uniform
from panmix_problems import Problem
from panmix_problems._knapsack_file import read_items


@frozen(eq=False)
class Knapsack:
    """Items, and the capacity that their weights must keep within.

    Args:
        values: Of each item.
        weights: Of each item.
        capacity: The most that a load may weigh.
    """

    values: Floats
    weights: Floats
    capacity: float

    @cached_property
    def by_worth(self) -> Indices:
        """The items, best value for weight first."""
        worth = self.values / np.maximum(self.weights, 1e-200)
        return np.argsort(-worth, kind="stable")

    def totals(self, packed: Mask) -> Floats:
        """The value of each row's items.

        Args:
            packed: Rows with a bool for each item.
        """
        totals = np.empty(len(packed))
        for rows in blocks(len(packed), self.values.nbytes, 1 << 19):
            totals[rows] = (packed[rows] * self.values).sum(axis=1)
        return totals

    def repair(self, wanted: Mask) -> Mask:
        """Pack the wanted items that fit, best value for weight first, then any others that do.

        Args:
            wanted: Rows with a bool for each item.

        >>> sack = Knapsack(np.array([9.0, 5.0, 1.0]), np.array([3.0, 3.0, 1.0]), 4)
        >>> sack.repair(np.array([[True, True, False]])).tolist()
        [[True, False, True]]
        """
        order = self.by_worth
        weights = self.weights[order]
        packed = np.zeros_like(wanted)
        for rows in blocks(len(wanted), weights.nbytes, 1 << 19):
            offered = wanted[rows].take(order, axis=1)
            room = np.full(len(offered), self.capacity * (1 + 1e-15))
            taken = _pack(offered, weights, room)
            taken |= _pack(~taken, weights, room)
            packed[rows, order] = taken
        return packed


def _pack(offered: Mask, weights: Floats, room: Floats) -> Mask:
    """Take each offered item in turn if it fits, using up `room`.

    A round takes the longest run that fits, and few of the items are then light enough to go on.
    """
    taken = np.zeros_like(offered)
    items = np.flatnonzero(weights <= room.max())
    while len(items):
        light = weights[items]
        fitting = offered[:, items] & ~taken[:, items] & (light <= room[:, None])
        loads = (fitting * light).cumsum(axis=1)
        run = fitting & (loads <= room[:, None])
        taken[:, items] |= run
        room -= (run * loads).max(axis=1)
        items = items[(fitting ^ run).any(axis=0) & (light <= room.max())]
    return taken


@frozen
class Packing(Bits):
    """Bits that are repaired as they are decoded, so that every individual fits its knapsack.

    Args:
        length: The number of items.
        knapsack: Repairs the loads.
    """

    knapsack: Knapsack = field(repr=False)

    def decode(self, genes: Mask) -> Mask:
        return self.knapsack.repair(genes)


@frozen
class MarginalFlip:
    """Flips a few items that are about as worthwhile as the first one that greed leaves out.

    An optimal load differs from the greedy one mostly there (Balas and Zemel, 1980).

    Args:
        knapsack: Ranks the items.
        flips: How many for each individual.
    """

    arity = 1
    knapsack: Knapsack = field(repr=False)
    flips: int = 3

    def vary(self, families: Mask, ctx: Context) -> Mask:
        order = self.knapsack.by_worth
        margin = self.knapsack.weights[order].cumsum().searchsorted(self.knapsack.capacity)
        places = margin + np.rint(3 * ctx.rng.standard_cauchy((len(families), self.flips)))
        items = order[(places % len(order)).astype(np.intp)]
        families[np.arange(len(families))[:, None], 0, items] ^= True
        return families


def read_knapsack(path: str | os.PathLike[str]) -> Knapsack:
    r"""Read `n capacity` and then n lines of `value weight`, for up to a million items.

    The first two numbers may have a line each. A heading such as `weight value` turns the columns
    round. Other text above the items is skipped, and so is a last line that holds a solution.

    Args:
        path: The file, which may be packed by gzip.

    >>> with open("sack.txt", "w") as file:
    ...     _ = file.write("2 10\nweight profit\n5 60\n6 70")
    >>> read_knapsack("sack.txt").weights
    array([5., 6.])
    """
    return Knapsack(*read_items(path))


def knapsack(path: str | os.PathLike[str]) -> Problem:
    """The most valuable load of a 0/1 knapsack, from a file of `n capacity` and `value weight`.

    Args:
        path: As for `read_knapsack`.
    """
    sack = read_knapsack(path)
    genome = Packing(len(sack.values), sack)

    def details(x: Mask) -> dict[str, Any]:
        return {
            "items": np.flatnonzero(x),
            "weight": sack.weights[x].sum(),
            "capacity": sack.capacity,
        }

    return Problem(
        objective=Batch(sack.totals),
        genome=genome,
        maximize=True,
        evaluations=100_000,
        algorithm=GA(
            size=200,
            selection=Tournament(size=3),
            operators=[Uniform(), BitFlip(), MarginalFlip(sack)],
            replacement=Generational(elites=2),
        ),
        details=details,
    )
