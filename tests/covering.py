"""Of a large cross product, the usual run tries enough cases to meet every value of each factor.

With PANMIX_EXHAUSTIVE=1, as in `.ci/run`, it tries them all.
"""

import os
import zlib

EXHAUSTIVE = bool(os.environ.get("PANMIX_EXHAUSTIVE"))


def rotated(values, name):
    """The values in their order, from a place that is fixed by the name."""
    first = zlib.crc32(name.encode()) % len(values)
    return [*values[first:], *values[:first]]
