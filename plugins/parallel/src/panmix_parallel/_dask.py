"""Evaluating on a Dask cluster."""

from __future__ import annotations

from typing import Any

from attrs import field, frozen

from panmix.fields import rule
from panmix_parallel._remote import Crew, Remote
from panmix_parallel._task import Task


@frozen(eq=False)
class Dask(Remote):
    """Calls a function on the workers of a Dask cluster, which may span many machines.

    Workers may join and leave. The work of one that dies is done again by another, and a candidate
    that keeps killing them counts as a failure. Dask cannot stop a task that has begun, so there
    is no timeout. A task costs milliseconds, so quick evaluations are sent in groups.

    Attributes:
        function: Of one individual, or a `Batch`, which gets batches of one. It is sent once to
            each worker, whose threads share it.
        client: A `distributed.Client`, which stays yours to close.
        tolerate: Exception classes that count as failures. Any other stops the run.

    >>> Dask(abs, "tcp://scheduler:8786")
    Traceback (most recent call last):
    ValueError: Dask's client must be a distributed.Client, got 'tcp://scheduler:8786'
    """

    client: Any = field(
        validator=rule(lambda client: hasattr(client, "register_plugin"), "a distributed.Client")
    )

    def _hire(self, task: Task) -> Crew:
        from panmix_parallel._cluster import Cluster

        return Cluster(task, self.client)
