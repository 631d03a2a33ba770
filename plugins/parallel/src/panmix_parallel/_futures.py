"""Evaluating through any `concurrent.futures.Executor`."""

from __future__ import annotations

import pickle
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import lru_cache, partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from attrs import field, frozen

from panmix.fields import component
from panmix_parallel._remote import Crew, Outcomes, Remote
from panmix_parallel._task import ADVICE, Task

T = TypeVar("T")


def drain(queue: SimpleQueue[T], seconds: float) -> list[T]:
    """Wait this long for an item, and take all that are there."""
    items = []
    with suppress(Empty):
        items.append(queue.get(timeout=seconds))
        while True:
            items.append(queue.get_nowait())
    return items


@frozen(eq=False)
class Futures(Remote):
    """Calls a function through an executor: threads, a process pool or MPI.

    Threads suit an objective that waits for a program or a service. An executor cannot stop a
    call that has begun, so there is no timeout, and one that breaks stops the run. A future costs
    tens of microseconds, more in large batches, where threads contend for the interpreter,
    so this is for objectives that take far longer.

    Attributes:
        function: Of one individual, or a `Batch`, which gets batches of one. Threads share it,
            and other executors are sent it with every call.
        executor: Stays yours to shut down.
        tolerate: Exception classes that count as failures. Any other stops the run.

    >>> from concurrent.futures import ThreadPoolExecutor
    >>> from panmix import Context
    >>> with ThreadPoolExecutor(4) as threads:
    ...     list(Futures(abs, threads).evaluate([-3], Context(None)))
    [(slice(0, 1, None), [3])]
    """

    executor: Executor = field(validator=component("submit"))

    def _hire(self, task: Task) -> Crew:
        return _Submissions(_Portable(task), self.executor)


class _Portable:
    """A task that the standard pickle can send, even if its function is a lambda."""

    def __init__(self, task: Task) -> None:
        self._task, self._pickled = task, b""

    def __call__(self, job: bytes) -> bytes:
        return self._task(job)

    def __reduce__(self) -> tuple[Any, ...]:
        self._pickled = self._pickled or self._task.to_bytes()
        return partial, (_call, self._pickled)


_load = lru_cache(maxsize=1)(Task.from_bytes)


def _call(task: bytes, job: bytes) -> bytes:
    return _load(task)(job)


class _Submissions:
    def __init__(self, task: _Portable, executor: Executor) -> None:
        self._task, self._executor = task, executor
        self._tickets: dict[Future[bytes], int] = {}
        self._finished: SimpleQueue[Future[bytes]] = SimpleQueue()
        self._broken: BaseException | None = None

    def submit(self, jobs: dict[int, bytes]) -> None:
        for ticket, job in jobs.items():
            try:
                future = self._executor.submit(self._task, job)
            except BrokenExecutor as error:
                self._broken = error
                return
            self._tickets[future] = ticket
            future.add_done_callback(self._finished.put)

    def collect(self, seconds: float) -> Outcomes:
        if self._broken:
            raise RuntimeError(
                f"the executor failed with {self._broken!r}. {ADVICE}. "
                "To go on after a crash, use Processes or Dask"
            ) from self._broken
        outcomes = []
        for future in drain(self._finished, seconds):
            try:
                outcomes.append((self._tickets.pop(future), pickle.loads(future.result())))
            except Exception as error:  # Raised at the next call, once the others are kept.
                self._broken = error
        return outcomes

    def close(self) -> None:
        for future in self._tickets:
            future.cancel()
