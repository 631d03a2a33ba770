"""Evaluating on a Dask cluster."""

from __future__ import annotations

from typing import Any

from attrs import field, frozen

from panmix import Context
from panmix.fields import positive, rule
from panmix_parallel._remote import Remote
from panmix_parallel._session import Backend
from panmix_parallel._task import Task


@frozen(eq=False)
class Dask(Remote):
    """Distributed evaluation on a Dask cluster, which may span many machines.

    Workers may join and leave. The work of one that dies is done again by another, and a candidate
    that kills them even when it runs alone counts as a failure. Dask cannot stop a task that has
    begun, so there is no timeout. A task costs milliseconds, so quick evaluations go in groups.

    Args:
        function: Of one individual, or a `Batch`, which gets batches of one. It is sent with your
            modules once to each worker, whose threads share it.
        client: A `distributed.Client`, which stays yours to close.
        wait: Seconds to wait for a new worker when all have gone, before the run stops.
        tolerate: Exception classes that count as failures. Any other stops the run.
        asynchronous: Lets the algorithm go on without the slowest evaluations of a batch, which
            count when they arrive. A seed then no longer fixes the result.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from distributed import Client
    >>> here = {"processes": True, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    >>> with Client(n_workers=1, **here) as client:
    ...     panmix.maximize(Dask(sum, client), Bits(6), target=6, seed=1).value
    6.0
    """

    client: Any = field(
        validator=rule(lambda client: hasattr(client, "register_plugin"), "a distributed.Client")
    )
    wait: float = field(default=600.0, validator=positive, kw_only=True)

    @property
    def capacity(self) -> int:
        """How many evaluations can run at once, on the workers that are there now."""
        return max(int(sum(self.client.nthreads().values())), 1)

    def _start(self, task: Task, ctx: Context, earlier: Backend | None) -> Backend:
        from panmix_parallel._cluster import Cluster

        return Cluster(task, self.client, self.wait, ctx.deadline)
