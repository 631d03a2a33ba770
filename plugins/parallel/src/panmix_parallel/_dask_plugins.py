"""What runs inside a Dask cluster."""

from __future__ import annotations

import asyncio
import pickle
from time import perf_counter
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from panmix_parallel._parcel import Parcel
from panmix_parallel._surroundings import leave
from panmix_parallel._task import Task, this_process

at_home: dict[tuple[Any, str], Task] = {}
"""By process and plugin, the tasks that workers in the client's own process share with it."""


class Objective(WorkerPlugin):
    """Brings the objective to every worker, late ones too. Scattered data dies with its holders."""

    def __init__(self, name: str, parcel: Parcel) -> None:
        self.name, self.parcel, self.withdrawn = name, parcel, False

    def setup(self, worker: Any) -> None:
        self.task = at_home.get((this_process(), self.name)) or Task.load(self.parcel)

    def teardown(self, worker: Any) -> None:
        if sum(isinstance(plugin, Objective) for plugin in worker.plugins.values()) == 0:
            leave()


def evaluate(plugin: str, jobs: bytes) -> tuple[list[bytes | None], float]:
    """Give the outcomes, with None for jobs that were withdrawn, and the seconds for each."""
    objective: Any = get_worker().plugins[plugin]
    objective.parcel.surroundings.adopt_arithmetic()
    group, began = pickle.loads(jobs), perf_counter()
    outcomes = [None if objective.withdrawn else objective.task(job) for job in group]
    return outcomes, (perf_counter() - began) / len(group)


def withdraw(plugin: str, dask_worker: Any) -> None:
    """Make a worker skip the jobs that it has not begun."""
    dask_worker.plugins[plugin].withdrawn = True


def watcher(plugin: str, owner: str) -> SchedulerPlugin:
    """A run's part on the scheduler.

    It takes the objective off the cluster when its client goes, as that of a killed run does.
    And it makes the run's tasks fail at a worker's first death. The run tries them again itself,
    with fewer deaths than Dask would cause, since a cluster gives up workers that keep dying.
    """

    class Watcher(SchedulerPlugin):  # A local class goes by value: a scheduler may lack panmix.
        async def start(self, scheduler: Any) -> None:
            self.scheduler = scheduler

        def transition(self, key: Any, start: str, finish: str, *args: Any, **kwargs: Any) -> None:
            if finish == "processing" and str(key).startswith(plugin):
                self.scheduler.tasks[key].suspicious = self.scheduler.allowed_failures

        def remove_client(self, scheduler: Any, client: str) -> None:
            if client == owner:
                scheduler.remove_plugin(plugin)
                removal = scheduler.unregister_worker_plugin(None, plugin)
                self.removal = asyncio.ensure_future(removal)

    return Watcher()
