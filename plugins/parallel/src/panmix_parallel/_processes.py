"""Evaluating in worker processes on this machine."""

from __future__ import annotations

import math
import os

from attrs import field, frozen
from attrs.validators import optional

from panmix.fields import positive, whole
from panmix_parallel._remote import Crew, Remote
from panmix_parallel._task import Task


@frozen(eq=False)
class Processes(Remote):
    """Calls a function in worker processes, and goes on when one hangs or crashes.

    This is the synchronous master and workers of Grefenstette (1981). Choose it when an evaluation
    takes a millisecond or more: each costs tens of microseconds to send, and the workers a
    fraction of a second to start. The result for a seed does not depend on their number.

    Attributes:
        function: Of one individual, or a `Batch`, which gets batches of one. It may be a lambda
            or come from a notebook. Each worker has its own copy, whose random generators
            are seeded afresh for each evaluation, from the run's seed.
        workers: How many, up to 1,024. None is one for each core.
        timeout: Seconds after which an evaluation is killed, with every process that it started,
            and counts as a failure. So does one whose worker dies.
        tolerate: Exception classes that count as failures. Any other stops the run.

    >>> from panmix import Context
    >>> list(Processes(lambda x: 2 * x, workers=1).evaluate([21], Context(None)))
    [(slice(0, 1, None), [42])]
    """

    workers: int | None = field(default=None, validator=optional(whole(1, 1024)))
    timeout: float | None = field(default=None, validator=optional(positive))

    def _hire(self, task: Task) -> Crew:
        if not hasattr(os, "fork"):
            raise RuntimeError(
                "Processes needs fork, which this platform lacks: use Dask with a LocalCluster, "
                "Futures with a ProcessPoolExecutor, or on Windows run under WSL"
            )
        from panmix_parallel._pool import Pool, cores

        return Pool(task, self.workers or cores(), self.timeout or math.inf)
