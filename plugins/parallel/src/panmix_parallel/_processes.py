"""Evaluating in worker processes on this machine."""

from __future__ import annotations

import math
import os

from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.fields import positive, whole
from panmix_parallel._remote import Remote
from panmix_parallel._session import Backend
from panmix_parallel._task import Task


def _cores() -> int:
    """How many this process may use, by its affinity and its container's quota."""
    from joblib import cpu_count  # type: ignore[import-untyped]

    return int(cpu_count())


@frozen(eq=False)
class Processes(Remote):
    """Parallel evaluation in worker processes, which goes on when one hangs or crashes.

    This is the synchronous master and workers of Grefenstette (1981). Choose it when an evaluation
    takes a millisecond or more: each costs tens of microseconds to send, and the workers a
    fraction of a second to start. For a given algorithm, their number does not change the result.

    Args:
        function: Of one individual, or a `Batch`, which gets batches of one. It may be a lambda
            or come from a notebook. Each worker has a copy of it and of your modules as they are
            when the run starts. Its random generators are seeded afresh for each evaluation.
        workers: How many, up to 1,024. None is one for each core that this process may use.
        timeout: Seconds after which an evaluation is killed, with every process that it started,
            and counts as a failure. So does one whose worker dies.
        tolerate: Exception classes that count as failures. Any other stops the run.
        asynchronous: Lets the algorithm go on without the slowest evaluations of a batch, which
            count when they arrive. A seed then no longer fixes the result.

    >>> import os, panmix
    >>> from panmix_binary import Bits
    >>> crashing = lambda x: os._exit(1) if x.all() else x.sum()
    >>> workers = Processes(crashing, workers=2)
    >>> result = panmix.maximize(workers, Bits(2), start=["11", "01"], evaluations=2)
    >>> result.value, result.failures
    (1.0, 1)
    """

    workers: int | None = field(default=None, validator=optional(whole(1, 1024)))
    timeout: float | None = field(default=None, validator=optional(positive))

    @property
    def capacity(self) -> int:
        """How many evaluations can run at once."""
        return self.workers or _cores()

    def _start(self, task: Task, ctx: Context, earlier: Backend | None) -> Backend:
        if not hasattr(os, "fork"):
            raise RuntimeError(
                "Processes needs fork, which this platform lacks: use Dask with a LocalCluster, "
                "Futures with a ProcessPoolExecutor, or on Windows run under WSL"
            )
        if task.breeder and self.timeout:
            raise ValueError(
                "a timeout cannot stop one evaluation in a worker that also breeds: leave it out, "
                "or use Islands or SemiSynchronous, which breed in the run's process"
            )
        from panmix_parallel._pool import Pool

        threads, parcel = max(_cores() // self.capacity, 1), task.parcel()
        if isinstance(earlier, Pool) and earlier.parcel == parcel:
            return earlier
        return Pool(parcel, self.capacity, self.timeout or math.inf, threads)
