"""One evaluation, as it travels to a worker and back."""

from __future__ import annotations

import gc
import io
import os
import pickle
import platform
import reprlib
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import cloudpickle
import numpy as np
from attrs import Factory, evolve, frozen

from panmix import Batch, Each, Failure, ObjectiveError, Score, individuals
from panmix_parallel._noise import Seeder, seeders, with_modules

ADVICE = (
    "Open files, locks and connections inside the function, not around it, "
    "and keep what it imports in modules that the workers can import too"
)
SEED_BYTES = 8


def _process() -> tuple[str, int]:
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


@frozen
class Task:
    """An objective that is called on jobs, and gives a packed outcome for each.

    A job is a seed for the worker's random generators, followed by a packed candidate.
    """

    function: Callable[[Any], Any]
    tolerate: tuple[type[Exception], ...]
    batched: bool
    home: tuple[str, int] = Factory(_process)
    seeders: Sequence[Seeder] = ()

    @classmethod
    def of(cls, objective: Any, tolerate: tuple[type[Exception], ...]) -> Task:
        if isinstance(objective, Batch):
            return cls(objective.function, tolerate, True)
        if isinstance(objective, Each):
            return cls(objective.function, tolerate + objective.tolerate, False)
        return cls(objective, tolerate, False)

    def to_bytes(self) -> bytes:
        try:
            pickled: bytes = cloudpickle.dumps(self)
        except Exception as error:
            raise ValueError(
                f"the objective cannot be sent to workers: {error}. {ADVICE}"
            ) from None
        return pickled

    @staticmethod
    def from_bytes(pickled: bytes, *, alone: bool = False) -> Task:
        """Load it in a worker. Unless it is `alone` there, others' generators are left be."""
        reader = pickle.Unpickler(io.BytesIO(pickled))
        task: Task = reader.load()
        objects: Iterable[Any] = reader.memo.copy().values()  # All that the pickle held.
        if away := task.home != _process():
            objects = gc.get_objects() if alone else with_modules(objects)
        return evolve(task, seeders=seeders(objects, global_too=away))

    def pack(self, x: Any) -> list[bytes]:
        """Each candidate of a decoded batch as bytes, by which it can also be recognised."""
        candidates = individuals(x)
        if self.batched:  # Always a batch of one, lest the last bit depend on the worker count.
            candidates = [_batch_of_one(x, row) for row in range(len(candidates))]
        return [_pack(candidate) for candidate in candidates]

    def __call__(self, job: bytes) -> bytes:
        try:
            for seeder in self.seeders:
                seeder(int.from_bytes(job[:SEED_BYTES]))
            try:
                answer = self.function(_unpack(job[SEED_BYTES:]))
            except self.tolerate as error:
                return pickle.dumps(Failure(f"{type(error).__name__}: {error}"))
            return _pack_score(_only(answer) if self.batched else answer)
        except Exception as error:
            return pickle.dumps(Raised.of(error))

    def blame(self, packed: bytes, raised: Raised) -> ObjectiveError:
        """The error that stops a run."""
        x = _unpack(packed)
        error = ObjectiveError.at(individuals(x)[0] if self.batched else x, cause := raised.error())
        error.__cause__ = cause
        return error


def _pack(candidate: Any) -> bytes:
    # Plain arrays go as their bytes, which takes a quarter of the time of numpy's own pickle.
    if type(candidate) is np.ndarray and candidate.dtype.kind in "biuf":
        return pickle.dumps((candidate.tobytes(), candidate.dtype.str, candidate.shape))
    packed: bytes = cloudpickle.dumps((candidate,))
    return packed


def _unpack(packed: bytes) -> Any:
    content, *layout = pickle.loads(packed)
    return np.ndarray(layout[1], layout[0], bytearray(content)) if layout else content


def _pack_score(answer: Any) -> bytes:
    if isinstance(answer, np.generic):
        answer = answer.item()
    return pickle.dumps(answer) if type(answer) in (float, int) else cloudpickle.dumps(answer)


def _batch_of_one(x: Any, row: int) -> Any:
    if isinstance(x, Mapping):
        return {name: column[row : row + 1] for name, column in x.items()}
    return x[row : row + 1]


def _only(answers: Any) -> Any:
    """The score of the one individual in a batch."""
    if isinstance(answers, Score):
        return Score(_only(answers.objectives), np.ravel(answers.constraints))
    if np.shape(answers)[:1] != (1,):
        raise ValueError(f"a Batch must give one score for each row, got {reprlib.repr(answers)}")
    return next(iter(answers))
