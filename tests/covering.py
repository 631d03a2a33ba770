"""Of a large cross product, the usual run tries enough cases to meet every value of each factor.

With PANMIX_EXHAUSTIVE=1, as in `.ci/run`, it tries them all.
"""

import os
import zlib
from itertools import cycle, product
from unittest.mock import patch

from panmix.testing import _runs, check_component

EXHAUSTIVE = bool(os.environ.get("PANMIX_EXHAUSTIVE"))


def place(name):
    """A number that is fixed by the name, to spread cases over the values of another factor."""
    return zlib.crc32(name.encode())


def some(values, at):
    """The value at this place, counting round and round. All of them in an exhaustive run."""
    return values if EXHAUSTIVE else [values[at % len(values)]]


def check_in_turn(at, component, genome, objectives=1):
    """`check_component`, with one of its three landscapes for each size that it tries.

    That meets every landscape with a GA's part, which it tries at four sizes, and with an
    algorithm that is passed on three genomes, `at` three places in a row.
    """
    turns = cycle([some(_runs._LANDSCAPES, at + step) for step in range(len(_runs._LANDSCAPES))])
    check_runs = _runs.check_runs

    def on_the_next_landscape(*arguments):
        with patch.object(_runs, "_LANDSCAPES", next(turns)):
            check_runs(*arguments)

    with patch.object(_runs, "check_runs", on_the_next_landscape):
        check_component(component, genome, objectives=objectives)


def pairwise(first, second, third):
    """Triples among which each two values of different factors meet. The third is the shortest."""
    pairs = product(enumerate(first), enumerate(second))
    return [(a, b, c) for (i, a), (j, b) in pairs for c in some(third, i + j)]
