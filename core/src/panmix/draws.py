"""Fast random draws, and the blocks of rows that keep temporary arrays in the cache."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from panmix.arrays import Indices, Mask


def below(rng: np.random.Generator, high: ArrayLike, shape: int | tuple[int, ...]) -> Indices:
    """Integers from 0 to `high` - 1. On small arrays this is far cheaper than `rng.integers`.

    Args:
        rng: The source of randomness.
        high: One bound, or an array that broadcasts to the shape.
        shape: That of the result.
    """
    scaled = rng.random(shape)
    scaled *= np.asarray(high, float)
    return scaled.astype(np.intp)


def coins(rng: np.random.Generator, rows: int, length: int) -> Mask:
    """A table of fair coins, 64 from each draw.

    Args:
        rng: The source of randomness.
        rows: Of the table.
        length: Of each row.
    """
    words = rng.integers(0, 2**64, -(-rows * length // 64), np.uint64).astype("<u8", copy=False)
    return np.unpackbits(words.view(np.uint8), count=rows * length).view(bool).reshape(rows, length)


def sites(rng: np.random.Generator, size: int, rate: float) -> Indices:
    """The positions below `size` that come up, each with probability `rate`, in order.

    This is Goldberg's mutation clock: it draws the geometric gaps from one site to the next.

    Args:
        rng: The source of randomness.
        size: The number of positions.
        rate: The probability of each.

    >>> sites(np.random.default_rng(1), 5, 1.0)
    array([0, 1, 2, 3, 4])
    """
    if rate > 0.25:  # So many come up that a coin for each is cheaper.
        return np.flatnonzero(rng.random(size) < rate)
    if rate < 1e-300 or not size:
        return np.empty(0, np.intp)
    expected = size * rate
    gaps = rng.exponential(-1 / math.log1p(-rate), int(expected + 4 * math.sqrt(expected)) + 4)
    gaps += 1.0
    if rate < 1e-9:  # Keep the sum within an integer.
        np.minimum(gaps, size + 1, out=gaps)
    steps = gaps.astype(np.intp)
    steps[0] -= 1
    found = np.add.accumulate(steps)
    if (reached := found.item(-1) + 1) < size:
        return np.concatenate([found, reached + sites(rng, size - reached, rate)])
    return found[: found.searchsorted(size)]


def hits(rng: np.random.Generator, size: int, rate: float) -> Indices:
    """Like `sites` and quicker, but in no order, and a position may be given more than once.

    It throws a Poisson number of darts, so that each position is missed with the chance 1 - `rate`.

    Args:
        rng: The source of randomness.
        size: The number of positions.
        rate: The probability of each.

    >>> len(set(hits(np.random.default_rng(1), 1_000_000, 0.2).tolist())) // 10_000 in (19, 20)
    True
    """
    if rate > 0.25:
        return sites(rng, size, rate)
    return below(rng, size, rng.poisson(-size * math.log1p(-rate)))


@lru_cache(maxsize=64)
def blocks(rows: int, row_bytes: int, block_bytes: int = 1 << 17) -> tuple[slice, ...]:
    """Slices that cover the rows of an array in blocks.

    Args:
        rows: How many there are.
        row_bytes: The size of each.
        block_bytes: About how large a block should be.
    """
    step = block_bytes // max(row_bytes, 1) + 1
    return tuple(slice(start, start + step) for start in range(0, rows, step))
