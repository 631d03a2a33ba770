"""A Dask cluster as a backend. It is imported only when one is used."""

from __future__ import annotations

import logging
import math
import pickle
import uuid
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from time import perf_counter
from typing import Any

from distributed import KilledWorker

from panmix import Failure
from panmix_parallel._dask_plugins import Objective, at_home, evaluate, watcher, withdraw
from panmix_parallel._futures import drain
from panmix_parallel._session import WITHDRAWN, Outcomes
from panmix_parallel._task import ADVICE, Task, read_outcome, this_process

Jobs = list[tuple[int, bytes]]

_GROUP_SECONDS = 0.1  # A dozen times the cost of a task, and little to lose.
_FIRST_JOBS = 8  # Sent ahead, for at most a second, to learn how long an evaluation takes.
_RESTART_SECONDS = 5.0  # A cluster may have no worker for this long without a warning.
_ON_THIS_MACHINE = ("inproc://", "tcp://127.0.0.1:", "tcp://localhost:")


class Cluster:
    """The backend of `Dask`."""

    def __init__(self, task: Task, client: Any, wait: float, deadline: float) -> None:
        self._client, self._plugin = client, f"panmix-{uuid.uuid4().hex}"
        self._wait, self._deadline = wait, deadline
        self._groups: dict[Any, Jobs] = {}
        self._held: Jobs = []
        self._retried: set[int] = set()  # Tickets that were on a worker that died.
        self._suspects: Jobs = []  # They were on two that died, and will each run alone.
        self._alone: Any = None  # The future of the one that does so now.
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._fetched: SimpleQueue[tuple[Any, Any]] = SimpleQueue()
        self._broken: BaseException | None = None
        self._seconds_each, self._scored = math.inf, False
        self._had_workers, self._last_seen, self._warned = False, perf_counter(), False
        parcel = task.parcel(private=client.scheduler.address.startswith(_ON_THIS_MACHINE))
        at_home[this_process(), self._plugin] = task
        Thread(target=self._fetch, daemon=True).start()
        try:
            client.register_plugin(watcher(self._plugin, client.id), name=self._plugin)
            self._had_workers = bool(client.register_plugin(Objective(self._plugin, parcel)))
        except BaseException as error:
            self.close()
            if not isinstance(error, Exception):
                raise
            raise RuntimeError(
                f"a Dask worker cannot start the objective: {error!r}. {ADVICE}"
            ) from error

    def submit(self, jobs: dict[int, bytes]) -> None:
        self._held += jobs.items()
        if self._seconds_each < math.inf:
            self._release()
        elif not self._isolating:
            self._send(self._held[:_FIRST_JOBS], 1)
            del self._held[:_FIRST_JOBS]

    def collect(self, seconds: float) -> Outcomes:
        if self._broken:
            raise RuntimeError(f"the Dask cluster failed with {self._broken!r}") from self._broken
        finished = drain(self._fetched, min(seconds, 1.0))
        outcomes = [outcome for pair in finished for outcome in self._read(*pair)]
        if finished:
            self._had_workers, self._last_seen = True, perf_counter()
        else:
            self._look_for_workers()
        self._scored |= bool(outcomes)
        self._release()
        return outcomes

    def withdraw(self) -> list[int]:
        unsent, self._held, self._suspects = self._held + self._suspects, [], []
        self._client.run(withdraw, self._plugin, on_error="ignore")
        return list(dict(unsent))

    def close(self) -> None:
        del at_home[this_process(), self._plugin]
        self._finished.put(None)
        with suppress(Exception):  # The cluster may be gone, which must not hide the result.
            self._client.cancel(list(self._groups))
            self._client.unregister_scheduler_plugin(self._plugin)
            self._client.unregister_worker_plugin(self._plugin)

    @property
    def _isolating(self) -> bool:
        return bool(self._suspects) or self._alone in self._groups

    def _fetch(self) -> None:
        """In a thread, since a result that died with its worker is waited for without limit."""
        while (future := self._finished.get()) is not None:
            try:
                self._fetched.put((future, future.result()))
            except BaseException as error:
                self._fetched.put((future, error))

    def _read(self, future: Any, result: Any) -> Outcomes:
        group = self._groups.pop(future)
        if isinstance(result, KilledWorker):  # Dask blames every task of a worker that died.
            if future is self._alone:
                return [(group[0][0], Failure("it killed every worker that tried it"))]
            if not self._client.nthreads():  # The last worker, whose every death risks the run.
                self._retried.update(dict(group))
            self._suspects += [job for job in group if job[0] in self._retried]
            self._held += [job for job in group if job[0] not in self._retried]
            self._retried.update(dict(group))
            return []
        if isinstance(result, BaseException):  # Raised at the next call, once the others are kept.
            self._broken = result
            return []
        answers, each = result
        # The estimate rises at once and falls slowly: too large a group idles workers.
        known = self._seconds_each if self._seconds_each < math.inf else 1e-6
        self._seconds_each = max(each, 0.9 * known, 1e-6)
        outcomes = (WITHDRAWN if answer is None else read_outcome(answer) for answer in answers)
        return list(zip(dict(group), outcomes, strict=True))

    def _look_for_workers(self) -> None:
        now = perf_counter()
        if self._client.nthreads():
            self._had_workers, self._last_seen, self._warned = True, now, False
            return
        absent = now - self._last_seen
        if (self._had_workers and absent > self._wait) or (
            now > self._deadline and not self._scored
        ):
            raise RuntimeError(f"the Dask cluster has had no workers for {absent:.0f} s")
        if absent > _RESTART_SECONDS and not self._warned:
            self._warned = True
            logging.getLogger("panmix").warning("the Dask cluster has no workers: waiting for one")

    def _release(self) -> None:
        if self._suspects and not self._groups:
            self._send([self._suspects.pop(0)], 1)
            (self._alone,) = self._groups
        if self._isolating:
            return
        self._send([job for job in self._held if job[0] in self._retried], 1)
        jobs, self._held = [job for job in self._held if job[0] not in self._retried], []
        size = min(int(_GROUP_SECONDS / self._seconds_each), len(jobs) // 2)
        if size > 1:  # Two groups for each thread, so that none waits long for the last.
            size = min(size, len(jobs) // (2 * sum(self._client.nthreads().values()) or 1))
        self._send(jobs, max(size, 1))

    def _send(self, jobs: Jobs, size: int) -> None:
        for start in range(0, len(jobs), size):
            group = jobs[start : start + size]
            # As one pickle, since Dask sizes a list up by sampling it with the global generator.
            pickled = pickle.dumps([job for _, job in group])
            # With no key of its own, Dask would give equal candidates one value.
            key = f"{self._plugin}-{uuid.uuid4().hex}"
            future = self._client.submit(evaluate, self._plugin, pickled, key=key)
            self._groups[future] = group
            future.add_done_callback(self._finished.put)
