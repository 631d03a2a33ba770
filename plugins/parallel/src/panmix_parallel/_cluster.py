"""A Dask cluster as a crew. Only this module imports `distributed`."""

from __future__ import annotations

import math
import pickle
import uuid
from contextlib import suppress
from queue import SimpleQueue
from time import perf_counter
from typing import Any

from distributed import KilledWorker, WorkerPlugin, get_worker

from panmix import Failure
from panmix_parallel._futures import drain
from panmix_parallel._remote import Outcomes
from panmix_parallel._task import ADVICE, Task

_GROUP_SECONDS = 0.1  # A dozen times the cost of a task, and little to lose.
_SCOUTS = 8  # Sent ahead, for at most a second, to learn how long an evaluation takes.


class _Objective(WorkerPlugin):
    """Brings the objective to every worker, late ones too. Scattered data dies with its holders."""

    def __init__(self, pickled: bytes) -> None:
        self.pickled = pickled

    def setup(self, worker: Any) -> None:
        self.task = Task.from_bytes(self.pickled)


def _evaluate(plugin: str, parcel: bytes) -> tuple[list[bytes], float]:
    objective: Any = get_worker().plugins[plugin]
    group, began = pickle.loads(parcel), perf_counter()
    return list(map(objective.task, group)), (perf_counter() - began) / len(group)


class Cluster:
    """The crew of `Dask`."""

    def __init__(self, task: Task, client: Any) -> None:
        self._client, self._plugin = client, f"panmix-{uuid.uuid4().hex}"
        self._groups: dict[Any, list[tuple[int, bytes]]] = {}
        self._held: list[tuple[int, bytes]] = []
        self._finished: SimpleQueue[Any] = SimpleQueue()
        self._broken: BaseException | None = None
        self._seconds_each = math.inf
        objective = _Objective(task.to_bytes())
        try:
            client.register_plugin(objective, name=self._plugin)
        except Exception as error:
            self.close()
            raise RuntimeError(
                f"a Dask worker cannot start the objective: {error!r}. {ADVICE}"
            ) from error

    def submit(self, jobs: dict[int, bytes]) -> None:
        self._held += jobs.items()
        if self._seconds_each < math.inf:
            self._release()
        else:
            self._send(self._held[:_SCOUTS], 1)
            del self._held[:_SCOUTS]

    def collect(self, seconds: float) -> Outcomes:
        if self._broken:
            raise RuntimeError(f"the Dask cluster failed with {self._broken!r}") from self._broken
        outcomes: Outcomes = []
        for future in drain(self._finished, min(seconds, 1.0)):
            group = self._groups.pop(future)
            try:
                answers, each = future.result()
            except KilledWorker:
                if len(group) > 1:
                    self._send(group, 1)
                else:
                    outcomes.append((group[0][0], Failure("it killed every worker that tried it")))
            except Exception as error:  # Raised at the next call, once the others are kept.
                self._broken = error
            else:
                # The estimate rises at once and falls slowly: too large a group idles workers.
                known = self._seconds_each if self._seconds_each < math.inf else 1e-6
                self._seconds_each = max(each, 0.9 * known, 1e-6)
                outcomes += zip(dict(group), map(pickle.loads, answers), strict=True)
        self._release()
        return outcomes

    def close(self) -> None:
        with suppress(Exception):  # The cluster may be gone, which must not hide the result.
            self._client.cancel(list(self._groups))
            self._client.unregister_worker_plugin(self._plugin)

    def _release(self) -> None:
        jobs, self._held = self._held, []
        size = min(int(_GROUP_SECONDS / self._seconds_each), len(jobs) // 2)
        if size > 1:  # Two groups for each thread, so that none waits long for the last.
            size = min(size, len(jobs) // (2 * sum(self._client.nthreads().values()) or 1))
        self._send(jobs, max(size, 1))

    def _send(self, jobs: list[tuple[int, bytes]], size: int) -> None:
        for start in range(0, len(jobs), size):
            group = jobs[start : start + size]
            # As one parcel, since Dask sizes a list up by sampling it with the global generator.
            parcel = pickle.dumps([job for _, job in group])
            # Unless it is impure, Dask would give equal candidates of a noisy objective one value.
            future = self._client.submit(_evaluate, self._plugin, parcel, pure=False)
            self._groups[future] = group
            future.add_done_callback(self._finished.put)
