"""Random numbers inside kernels, where handing in numpy's generator would cost more than a call."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from panmix_kernel._kernel import kernel

Stream = NDArray[np.uint64]
"""The state of a SplitMix64 generator: an array of one number."""


def new_stream(rng: np.random.Generator) -> Stream:
    """Seed a SplitMix64 generator (Steele, Lea and Flood, 2014) for kernels to draw from.

    Args:
        rng: The source of its seed, such as `ctx.rng`.

    >>> stream = new_stream(np.random.default_rng(1))
    >>> uniform(stream) != uniform(stream)
    True
    """
    return rng.bit_generator.random_raw(1)


@kernel
def random_bits(stream: Stream) -> Any:
    """Draw 64 random bits.

    Args:
        stream: It is advanced in place.

    >>> hex(random_bits(np.zeros(1, np.uint64)))
    '0xe220a8397b1dcdaf'
    """
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = (stream[0] ^ stream[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ mixed >> np.uint64(31)


@kernel
def uniform(stream: Stream) -> float:
    """Draw a number from 0 up to 1.

    Args:
        stream: It is advanced in place.

    >>> round(uniform(np.zeros(1, np.uint64)), 4)
    0.8833
    """
    return float(np.int64(random_bits(stream) >> np.uint64(11))) * 2.0**-53
