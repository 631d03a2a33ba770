"""Names for the arrays that components exchange, and a sort that seeds can rely on."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Genes: TypeAlias = NDArray[Any]
"""Axis 0 is the individual; the genome owns the other axes and the (numeric) dtype."""

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

Rows: TypeAlias = slice | list[int] | Indices
"""Some rows of a batch."""


def stable_order(values: Floats) -> Indices:
    """A stable argsort, by numpy's much quicker unstable one. Only ties need a second sort.

    Args:
        values: One-dimensional.

    >>> stable_order(np.array([2.0, 1.0, 2.0, 1.0]))
    array([1, 3, 0, 2])
    """
    order = values.argsort()
    line = values.take(order)
    if (rises := line[1:] != line[:-1]).all():
        return order
    order[1:] += rises.cumsum() << 32
    order.sort()
    return order & 0xFFFFFFFF
