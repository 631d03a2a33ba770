"""One evaluation, as it travels to a worker and back."""

from __future__ import annotations

import gc
import os
import pickle
import platform
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from time import perf_counter
from typing import Any

import cloudpickle
import numpy as np
from attrs import frozen

from panmix import Batch, Each, Evaluator, Failure, Genome, ObjectiveError, individuals
from panmix_parallel._candidates import (
    Packer,
    batches_of_one,
    may_be_altered,
    only_score,
    options_of,
    pack_score,
)
from panmix_parallel._noise import Noise, with_modules
from panmix_parallel._parcel import Parcel

ADVICE = (
    "Open files, locks and connections inside the function, not around it, "
    "and keep what it imports in modules that the workers can import too"
)
SEED_BYTES = 8
TURN = b"T"
_INSPECTED = 32  # Individuals, so that some use each branch of a genome.
_INSPECTION_RATIO = 20  # Keeps inspections to a twentieth of a worker's time.

loading = ContextVar("loading", default=False)
"""True while this process, as a worker, imports the objective's modules."""


def this_process() -> tuple[str, int]:
    """Its machine and its id."""
    return platform.node(), os.getpid()


@frozen
class Raised:
    """An exception, with what a pickle would lose of it."""

    summary: str
    trace: str
    pickled: bytes

    @classmethod
    def of(cls, error: BaseException) -> Raised:
        pickled = b""
        with suppress(Exception):
            pickled = cloudpickle.dumps(error)
        return cls(repr(error), "".join(traceback.format_exception(error)), pickled)

    def error(self) -> BaseException:
        """The exception itself where it survives the trip, with the worker's traceback."""
        error: BaseException = RuntimeError(self.summary)
        with suppress(Exception):
            error = pickle.loads(self.pickled)
        error.add_note(f"\nIn the worker:\n{self.trace}")
        return error


def read_outcome(packed: bytes) -> Any:
    """A score, a Failure or a Raised."""
    try:
        return pickle.loads(packed)
    except Exception as error:
        return Raised.of(ValueError(f"its answer cannot be read outside the worker: {error!r}"))


class Inspection:
    """Lets a genome refuse options that the objective has altered in this worker.

    A genome checks them as it decodes, which happens in the run's process, on other copies.
    """

    def __init__(self, genome: Genome) -> None:
        self._genome, self._due = genome, 0.0
        self._genes = genome.sample(_INSPECTED, np.random.default_rng(0))
        genome.decode(self._genes)

    def when_due(self) -> None:
        if (began := perf_counter()) >= self._due:
            self._genome.decode(self._genes)
            self._due = began + _INSPECTION_RATIO * (perf_counter() - began)


@frozen
class Task:
    """An objective that is called on jobs, and gives a packed outcome for each.

    A job is a seed for the worker's random generators, followed by a packed candidate, or by
    `TURN` and a turn for the breeder.
    """

    function: Callable[[Any], Any]
    tolerate: tuple[type[Exception], ...]
    batched: bool
    packer: Packer
    breeder: Callable[[Evaluator, bytes], bytes] | None = None
    noise: Noise | None = None
    inspection: Inspection | None = None

    @classmethod
    def of(
        cls, objective: Any, tolerate: tuple[type[Exception], ...], genome: Genome | None
    ) -> Task:
        """That for an objective whose individuals may hold the options of this genome."""
        options = options_of(genome)
        options.append(genome if any(map(may_be_altered, options)) else None)
        if isinstance(objective, Each):
            objective, tolerate = objective.function, tolerate + objective.tolerate
        batched = isinstance(objective, Batch)
        return cls(objective.function if batched else objective, tolerate, batched, Packer(options))

    def parcel(self, *, private: bool = True) -> Parcel:
        """Pack it for other processes. The way is `private` if it stays on this machine."""
        objective = self.function, self.tolerate, self.batched, self.breeder
        try:
            return Parcel.of(objective, self.packer.options, private=private)
        except Exception as error:
            what = "the objective, genome or algorithm" if self.breeder else "the objective"
            raise ValueError(f"{what} cannot be sent to workers: {error}. {ADVICE}") from None

    @classmethod
    def load(cls, parcel: Parcel, *, alone: bool = False) -> Task:
        """Load it in a worker. Unless it is `alone` there, others' generators are left be."""
        loading.set(True)
        try:
            (function, tolerate, batched, breeder), options, objects = parcel.open()
        finally:
            loading.set(False)
        noise = Noise(gc.get_objects() if alone else with_modules(objects), parcel.words)
        inspection = None if options[-1] is None else Inspection(options[-1])
        return cls(function, tolerate, batched, Packer(options), breeder, noise, inspection)

    def pack(self, x: Any) -> list[bytes]:
        """Each candidate of a decoded batch as bytes, by which it can also be recognised."""
        # A Batch always gets a batch of one, lest the last bit depend on the worker count.
        return list(map(self.packer.pack, batches_of_one(x) if self.batched else individuals(x)))

    def __call__(self, job: bytes) -> bytes:
        seed, packed = int.from_bytes(job[:SEED_BYTES]), job[SEED_BYTES:]
        if self.noise is None:
            return self._evaluate(packed)
        return self.noise.call(lambda: self._evaluate(packed), seed)

    def _evaluate(self, packed: bytes) -> bytes:
        try:
            if self.breeder and packed.startswith(TURN):
                f = self.function
                return self.breeder(
                    Batch(f) if self.batched else Each(f, self.tolerate), packed[1:]
                )
            candidate = self.packer.unpack(packed)
            try:
                answer = self.function(candidate)
            except self.tolerate as error:
                return pickle.dumps(Failure(f"{type(error).__name__}: {error}"))
            finally:
                if self.inspection:
                    self.inspection.when_due()
            return pack_score(only_score(answer) if self.batched else answer)
        except (Exception, KeyboardInterrupt) as error:
            return pickle.dumps(Raised.of(error))

    def blame(self, packed: bytes, raised: Raised) -> BaseException:
        """The error that stops a run."""
        if isinstance(cause := raised.error(), KeyboardInterrupt):
            return cause
        x = self.packer.unpack(packed)
        error = ObjectiveError.at(individuals(x)[0] if self.batched else x, cause)
        error.__cause__ = cause
        return error
