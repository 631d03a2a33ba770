"""Evaluating through any `concurrent.futures.Executor`."""

from __future__ import annotations

import math
import pickle
import uuid
from collections import deque
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, TypeVar

from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.fields import component, whole
from panmix_parallel._remote import Remote
from panmix_parallel._session import WITHDRAWN, Backend, Outcomes
from panmix_parallel._task import ADVICE, Task, read_outcome

T = TypeVar("T")

_SPARE_FUTURES = 100  # Queued at once. To submit more, a run would contend with the threads.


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
    """Parallel evaluation through a `concurrent.futures` executor: threads, processes or MPI.

    Threads suit an objective that waits for a program or a service. An executor cannot stop a
    call that has begun, so there is no timeout, and one that breaks stops the run. A future costs
    tens of microseconds, so this is for objectives that take far longer.

    Args:
        function: Of one individual, or a `Batch`, which gets batches of one. Threads share it,
            and other executors get a copy of it and of your modules for each run.
        executor: Stays yours to shut down.
        workers: How many calls it runs at once, for the default algorithm to plan by. None asks
            the standard library's pools, and is 1 for others.
        tolerate: Exception classes that count as failures. Any other stops the run.
        asynchronous: Lets the algorithm go on without the slowest evaluations of a batch, which
            count when they arrive. A seed then no longer fixes the result.

    >>> import panmix
    >>> from concurrent.futures import ThreadPoolExecutor
    >>> from panmix_binary import Bits
    >>> with ThreadPoolExecutor(4) as threads:
    ...     panmix.maximize(Futures(sum, threads), Bits(12), target=12, seed=1).value
    12.0
    """

    executor: Executor = field(validator=component("submit"))
    workers: int | None = field(default=None, validator=optional(whole()), kw_only=True)

    @property
    def capacity(self) -> int:
        """How many evaluations can run at once."""
        return self._known_workers or 1

    @property
    def _known_workers(self) -> int | None:
        return self.workers or getattr(self.executor, "_max_workers", None)

    def _start(self, task: Task, ctx: Context, earlier: Backend | None) -> Backend:
        return _Submissions(task, self.executor, self._known_workers)


class _Portable:
    """A task that threads share, and that the standard pickle sends as a key and a parcel."""

    def __init__(self, task: Task, key: str, parcel: bytes | ValueError | None) -> None:
        self._task, self._key, self._parcel, self._context = task, key, parcel, copy_context()

    def __call__(self, job: bytes) -> bytes | None:
        return self._context.copy().run(self._task, job)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._parcel, ValueError):
            raise self._parcel
        return partial, (_call, self._key, self._parcel)


_loaded: dict[str, Task] = {}
_loading = Lock()


def _call(key: str, parcel: bytes | None, job: bytes) -> bytes | None:
    """In a worker, give the outcome, or None if it needs the parcel."""
    with _loading:
        if key not in _loaded and parcel:
            _loaded.clear()
            _loaded[key] = Task.load(pickle.loads(parcel))
        task = _loaded.get(key)
    return task(job) if task else None


class _Submissions:
    def __init__(self, task: Task, executor: Executor, workers: int | None) -> None:
        parcel: bytes | ValueError = b""
        if type(executor) is not ThreadPoolExecutor:
            try:
                parcel = pickle.dumps(task.parcel())
            except ValueError as error:  # It matters only if this executor pickles.
                parcel = error
        key = uuid.uuid4().hex
        self._whole, self._light = _Portable(task, key, parcel), _Portable(task, key, None)
        self._executor, self._parcels_left, self._withdrawn = executor, 2 * (workers or 1), False
        self._most = 2 * workers + _SPARE_FUTURES if workers else math.inf
        self._waiting: deque[tuple[int, bytes]] = deque()
        self._jobs: dict[Future[bytes | None], tuple[int, bytes]] = {}
        self._finished: SimpleQueue[Future[bytes | None]] = SimpleQueue()
        self._broken: BaseException | None = None

    def submit(self, jobs: dict[int, bytes]) -> None:
        self._waiting.extend(jobs.items())
        while self._waiting and len(self._jobs) < self._most and not self._broken:
            self._parcels_left -= 1
            task = self._whole if self._parcels_left >= 0 else self._light
            self._send(task, *self._waiting.popleft())

    def _send(self, task: _Portable, ticket: int, job: bytes) -> None:
        try:
            future = self._executor.submit(task, job)
        except BrokenExecutor as error:
            self._broken = error
            return
        self._jobs[future] = ticket, job
        future.add_done_callback(self._finished.put)

    def collect(self, seconds: float) -> Outcomes:
        self.submit({})
        if self._broken:
            raise RuntimeError(
                f"the executor failed with {self._broken!r}. {ADVICE}. "
                "To go on after a crash, use Processes or Dask"
            ) from self._broken
        outcomes = []
        for future in filter(self._jobs.__contains__, drain(self._finished, seconds)):
            ticket, job = self._jobs.pop(future)
            try:
                answer = future.result()
            except Exception as error:  # Raised at the next call, once the others are kept.
                self._broken = error
                continue
            if answer is not None:
                outcomes.append((ticket, read_outcome(answer)))
            elif self._withdrawn:
                outcomes.append((ticket, WITHDRAWN))
            else:
                self._send(self._whole, ticket, job)
        return outcomes

    def withdraw(self) -> list[int]:
        unsent, self._waiting, self._withdrawn = list(dict(self._waiting)), deque(), True
        return unsent + [self._jobs.pop(each)[0] for each in list(self._jobs) if each.cancel()]

    def close(self) -> None:
        self.withdraw()
