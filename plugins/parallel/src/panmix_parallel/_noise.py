"""Random generators in a worker. Left alone, every copy of one would draw the same noise.

So each is seeded before an evaluation. But an objective that only copies a generator, or puts its
state back, is exact, and must find it as the main process has it. Such a generator is *held*.
"""

from __future__ import annotations

import copyreg
import pickle
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Set
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.random import BitGenerator, Generator, RandomState

_KINDS = (BitGenerator, Generator, RandomState, random.Random)
_READING_STATE = {"getstate", "get_state", "__getstate__", "bit_generator"}

_streams: WeakValueDictionary[int, _Stream] = WeakValueDictionary()


def global_generators() -> list[Any]:
    """Those behind the functions of `random` and of `numpy.random`."""
    draws: list[Any] = [random.random, np.random.random]
    return [draw.__self__ for draw in draws]


def with_modules(objects: Iterable[Any]) -> Iterator[Any]:
    """The objects, and the variables of the modules that they are or were defined in."""
    for each in objects:
        yield each
        if issubclass(type(each), FunctionType | type):
            each = sys.modules.get(each.__module__)
        if type(each) is ModuleType:
            yield from list(vars(each).values())


class Noise:
    """Gives each evaluation its own streams, from the global generators and from those found.

    Args:
        objects: Among which to find generators.
        words: The names in the objective's code. If it reads states, all begin as held.
    """

    def __init__(self, objects: Iterable[Any], words: Set[str]) -> None:
        found = [each for each in objects if issubclass(type(each), _KINDS)]
        distinct = {id(source): source for source in map(_source, found)}
        shared = global_generators()
        for each in [*found, *shared]:
            if isinstance(each, RandomState):  # It is seeded by itself, as it holds a spare normal.
                distinct.pop(id(each._bit_generator), None)
        for each in shared:
            distinct.pop(id(each), None)
        own = [each for each in distinct.values() if not isinstance(each, random.SystemRandom)]
        self._shared = [_seeder(each, salt) for salt, each in enumerate(shared)]
        self._streams = [_Stream(each, bool(words & _READING_STATE)) for each in own]
        for kind in {Generator, *map(type, own)}:
            copyreg.pickle(kind, _before_copying)

    def call(self, function: Callable[[], bytes], seed: int) -> bytes:
        """Call it under this seed, and again if a held generator turns out to give noise."""
        while True:
            for seeder in self._shared:
                seeder(seed)
            if not self._streams:
                return function()
            for stream in self._streams:
                stream.begin(seed)
            outcome = function()
            if not sum(stream.release_if_drawn() for stream in self._streams):
                return outcome


class _Stream:
    """A generator. Its own seed still counts, and makes it differ from the others."""

    def __init__(self, generator: Any, held: bool) -> None:
        self._generator, self._held, self._drawn, self._seed = generator, held, False, 0
        self._found = self._state()
        self._seeder = _seeder(generator, _draw(generator))
        self._restore(self._found)
        self._found = self._state()
        _streams[id(generator)] = self

    def begin(self, seed: int) -> None:
        if not self._held:
            self._seed = seed
            self._seeder(seed)

    def hold_unless_drawn(self) -> None:
        if not (self._held or self._drawn):
            now = self._state()
            self._seeder(self._seed)
            self._held = self._state() == now
            self._restore(self._found if self._held else now)

    def release_if_drawn(self) -> bool:
        if self._held and self._state() != self._found:
            self._held, self._drawn = False, True
            return True
        return False

    def _state(self) -> bytes:
        return pickle.dumps(self._generator.__getstate__())

    def _restore(self, state: bytes) -> None:
        self._generator.__setstate__(pickle.loads(state))


def _before_copying(generator: Any) -> Any:
    if stream := _streams.get(id(_source(generator))):
        stream.hold_unless_drawn()
    return generator.__reduce__()


def _source(generator: Any) -> Any:
    return generator.bit_generator if isinstance(generator, Generator) else generator


def _draw(generator: Any) -> int:
    if isinstance(generator, BitGenerator):
        return int(generator.random_raw())
    return int(generator.random() * 2**53)


def _seeder(generator: Any, salt: int) -> Callable[[int], object]:
    if isinstance(generator, random.Random):
        return lambda seed: generator.seed(seed ^ salt)
    if isinstance(generator, RandomState):
        if isinstance(generator._bit_generator, np.random.MT19937):
            return lambda seed: generator.seed((seed ^ salt) % 2**32)
        generator = generator._bit_generator
    return lambda seed: generator.__init__(seed ^ salt)  # Unlike its state, this renews `spawn`.
