"""Whether the best schemata of low order lead away from the optimum."""

from __future__ import annotations

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from panmix.arrays import Floats, Genes, Indices
from panmix_schemata._walsh import read_table

MOST_BITS = 15
_TIE = 1e-10


@frozen(eq=False)
class Deception:
    """What `deception` found. A partition is numbered by its fixed positions, read as bits.

    Args:
        optimum: The best string; of several, the first.
        misleading: The partitions whose best schema holds no optimum.
        order: Up to this order, every partition is won outright by the optimum's complement.
        full: Whether that holds of every order below the string's length.

    >>> found = deception([3, 2, 2, 1, 2, 1, 1, 0, 2, 1, 1, 0, 1, 0, 0, 4])
    >>> found.optimum, found.order
    ('1111', 3)
    """

    optimum: str
    misleading: Indices
    order: int
    full: bool

    def __bool__(self) -> bool:
        return bool(len(self.misleading))


def deception(values: ArrayLike) -> Deception:
    """Test a function, to be maximised, for static deception (Bethke, 1981; Whitley, 1991).

    The result is true if any partition misleads. All 3**length schemata are averaged, so there
    are at most 15 bits.

    Args:
        values: One for each string, from 0…0 to 1…1, as `tabulate` gives them.

    >>> trap = deception([3, 2, 2, 1, 2, 1, 1, 0, 2, 1, 1, 0, 1, 0, 0, 4])
    >>> trap.optimum, trap.full
    ('1111', True)
    >>> bool(deception(np.arange(8) ** 2))
    False
    """
    table, length = read_table(values, MOST_BITS)
    optimum = int(table.argmax())
    table = table / 2 - table[optimum] / 2
    table /= -table.min() or 1
    # Seen through an exclusive or, the complement is all zeros: first in each partition.
    table = table[np.arange(len(table)) ^ (len(table) - 1 - optimum)]
    # Rivals hold equally many strings, so their sums rank them as their averages do.
    sums = _over_schemata(table, length, np.add)
    hopeful = _over_schemata(table == table.max(), length, np.logical_or)
    best = _best_of_partitions(sums, length)
    misleading = best > _best_of_partitions(np.where(hopeful, sums, -np.inf), length) + _TIE

    lure = sums.reshape((3,) * length)[(slice(2),) * length]
    lured = lure.flatten()
    lure[...] = -np.inf
    outright = lured > _best_of_partitions(sums, length) + _TIE
    orders = np.indices((2,) * length).sum(axis=0).ravel()
    order = int(orders[1:][~(outright & misleading)[1:]].min()) - 1
    name = f"{optimum:0{length}b}"
    return Deception(name, np.flatnonzero(misleading), order, 0 < order == length - 1)


def _over_schemata(table: Genes, length: int, join: np.ufunc) -> Genes:
    """Join the strings of every schema. Along each of `length` axes lie *, 0 and 1."""
    for done in range(length):
        table = table.reshape(-1, 2, 3**done)
        table = np.concatenate([join.reduce(table, axis=1, keepdims=True), table], axis=1)
    return table.ravel()


def _best_of_partitions(schemata: Floats, length: int) -> Floats:
    for done in range(length):
        free, zero, one = schemata.reshape(2**done, 3, -1).swapaxes(0, 1)
        schemata = np.stack([free, np.maximum(zero, one)], axis=1)
    return schemata.ravel()
