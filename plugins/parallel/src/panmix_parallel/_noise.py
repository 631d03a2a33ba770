"""Random generators in a worker. Left alone, every copy of one would draw the same noise."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.random import BitGenerator, Generator, RandomState

Seeder = Callable[[int], object]

_KINDS = (BitGenerator, Generator, RandomState, random.Random)


def with_modules(objects: Iterable[Any]) -> Iterator[Any]:
    """The objects, and the variables of the modules that they are or were defined in."""
    for each in objects:
        yield each
        if issubclass(type(each), FunctionType | type):
            each = sys.modules.get(each.__module__)
        if type(each) is ModuleType:
            yield from list(vars(each).values())


def seeders(objects: Iterable[Any], *, global_too: bool) -> list[Seeder]:
    """For each generator among the objects, a function that starts it on a new stream.

    A stream depends on the number given and on the state in which the generator was found, so
    generators differ from each other, and their own seeds still count.
    """
    found = [each for each in objects if issubclass(type(each), _KINDS)]
    found = [each.bit_generator if isinstance(each, Generator) else each for each in found]
    distinct = {id(each): each for each in found}
    shared = [draw.__self__ for draw in (random.random, np.random.random)]  # type: ignore[attr-defined]
    for each in [*found, *shared]:
        if isinstance(each, RandomState):  # It is seeded by itself, as it holds a spare normal.
            distinct.pop(id(each._bit_generator), None)
    for each in shared:
        distinct.pop(id(each), None)
    own = [_seeder(each, _peek(each)) for each in distinct.values()]
    return own + [_seeder(each, salt) for salt, each in enumerate(shared) if global_too]


def _peek(generator: Any) -> int:
    if isinstance(generator, BitGenerator):
        return int(generator.random_raw())
    return int(generator.random() * 2**53)


def _seeder(generator: Any, salt: int) -> Seeder:
    if isinstance(generator, random.Random):
        return lambda seed: generator.seed(seed ^ salt)
    if isinstance(generator, RandomState):
        if isinstance(generator._bit_generator, np.random.MT19937):
            return lambda seed: generator.seed((seed ^ salt) % 2**32)
        generator = generator._bit_generator
    return lambda seed: generator.__init__(seed ^ salt)  # Unlike its state, this renews `spawn`.
