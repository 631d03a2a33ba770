"""Job-shop scheduling, coded as an ordering in which each job comes once for each of its steps.

The coding is the permutation with repetition of Bierwirth (1995).
"""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from attrs import frozen

from panmix import Batch, Result
from panmix.arrays import Floats, Indices
from panmix_kernel import kernel
from panmix_permutation import Permutation
from panmix_problems import Problem
from panmix_problems._gantt import save_gantt
from panmix_problems._shop_file import ShopFile


@frozen(eq=False)
class JobShop:
    """Job shop: each job passes the machines in an order of its own, one job at a time on each.

    Args:
        machines: (jobs, steps). The machine of each step, counted from 0.
        times: (jobs, steps). How long each step takes.

    >>> shop = JobShop(np.array([[0, 1], [1, 0]]), np.array([[3.0, 2.0], [4.0, 1.0]]))
    >>> shop.starts(np.array([[0, 1, 0, 1]])).tolist()
    [[[0.0, 4.0], [0.0, 4.0]]]
    """

    machines: Indices
    times: Floats

    def __attrs_post_init__(self) -> None:
        machines, times = self.machines, self.times
        whole = machines.ndim == 2 and machines.size and machines.dtype.kind in "iu"
        if not whole or times.shape != machines.shape or not min(times.min(), machines.min()) >= 0:
            raise ValueError(
                "a JobShop needs two arrays (jobs, steps): machines counted from 0, "
                "and times of 0 or more"
            )

    @property
    def genome(self) -> Permutation:
        """The orders: the k-th time that a job comes stands for its k-th step."""
        return Permutation(self._jobs().tolist())

    @property
    def lower_bound(self) -> float:
        """A makespan that no schedule beats.

        It is the longest job or, if that is more, a machine's whole load with the least that any
        job must do before and after it.
        """
        done = self.times.cumsum(axis=1)
        before, after = done - self.times, done[:, -1:] - done
        steps = (self.machines == machine for machine in np.unique(self.machines))
        loads = (before[at].min() + self.times[at].sum() + after[at].min() for at in steps)
        return float(max(done.max(), *loads))

    def starts(self, orders: Indices) -> Floats:
        """When each step starts, as (orders, jobs, steps).

        Each step in turn takes the earliest gap on its machine that it fits, so that every
        schedule is active: no step could start sooner without delaying another.

        Args:
            orders: Rows that hold each job, counted from 0, once for each of its steps.
        """
        jobs = self._jobs()
        if orders.shape[1:] != jobs.shape or (np.sort(orders) != jobs).any():
            count, steps = self.times.shape
            raise ValueError(f"an order must hold each of the {count} jobs {steps} times")
        starts = np.empty((len(orders), *self.times.shape))
        loads = np.bincount(self.machines.ravel())
        busy = np.empty((len(loads), loads.max(), 2))
        _schedule(self.machines, self.times, orders.astype(np.intp), busy, starts)
        return starts

    def makespans(self, orders: Indices) -> Floats:
        """When the last job is done, for each order.

        Args:
            orders: As for `starts`.
        """
        makespans: Floats = (self.starts(orders)[..., -1] + self.times[:, -1]).max(axis=1)
        return makespans

    def _jobs(self) -> Indices:
        return np.arange(len(self.times)).repeat(self.times.shape[1])


@kernel
def _schedule(
    machines: Indices, times: Floats, orders: Indices, busy: Floats, starts: Floats
) -> None:
    """`busy` has room for each machine's (start, end) pairs, which are kept in order."""
    for row in range(len(orders)):
        steps, booked = np.zeros(len(times), np.intp), np.zeros(len(busy), np.intp)
        for job in orders[row]:
            step = steps[job]
            machine, time = machines[job, step], times[job, step]
            start = starts[row, job, step - 1] + times[job, step - 1] if step else 0.0
            at = 0
            while at < booked[machine] and start + time > busy[machine, at, 0]:
                start = max(start, busy[machine, at, 1])
                at += 1
            for later in range(booked[machine], at, -1):
                for end in range(2):
                    busy[machine, later, end] = busy[machine, later - 1, end]
            busy[machine, at, 0], busy[machine, at, 1] = start, start + time
            starts[row, job, step] = start
            steps[job] += 1
            booked[machine] += 1


def read_jobshop(path: str | os.PathLike[str], instance: int = 1) -> JobShop:
    """Read `jobs machines ...` and then a line of `machine time` pairs for each job.

    Taillard's layout is read too: a line of times for each job, then a line of machines for each.
    The file's machines count from 0 or from 1, and lines of text are skipped.

    Args:
        path: The file, which may be packed by gzip.
        instance: Which one, counted from 1, where the file holds several.
    """
    return ShopFile(path).instance(instance, _read_instance)[0]


def _read_instance(file: ShopFile, jobs: int, count: int) -> JobShop:
    firsts: set[float] = set()

    def misnumbered(machines: Floats) -> str | None:
        firsts.add(first := machines.min())
        if firsts in ({0}, {1}) and np.array_equal(np.sort(machines), first + np.arange(count)):
            return None
        return f"each job must visit the machines 0 to {count - 1}, or 1 to {count}, once each"

    if len(file.peek()) == count:
        times = file.table(jobs, count, "jobs")
        machines = file.table(jobs, count, "jobs' machines", misnumbered)
    else:
        pairs = file.table(jobs, 2 * count, "jobs", lambda row: misnumbered(row[::2]))
        machines, times = pairs[:, ::2], pairs[:, 1::2].copy()
    return JobShop((machines - machines.min()).astype(np.intp), times)


@frozen(kw_only=True)
class _Scheduling(Problem):
    shop: JobShop

    def plot(self, result: Result, path: str | os.PathLike[str]) -> None:
        shop = self.shop
        save_gantt(shop.machines, shop.starts(result.x[None])[0], shop.times, path)


def jobshop(path: str | os.PathLike[str], instance: int = 1) -> Problem:
    """The job-shop schedule that ends soonest, from a file of OR-Library or of Taillard.

    Its `plot(result, path)` saves a Gantt chart.

    Args:
        path: As for `read_jobshop`.
        instance: Likewise. Where there are several, the answer says which it was.
    """
    shop, which = ShopFile(path).instance(instance, _read_instance)

    def details(x: Indices) -> dict[str, Any]:
        drawn: Any = shop.genome.decode(shop.genome.sample(20, np.random.default_rng(0)))
        baselines = {"lower_bound": shop.lower_bound, "random_orders": shop.makespans(drawn).mean()}
        return baselines | {"starts": shop.starts(x[None])[0]} | which

    return _Scheduling(
        objective=Batch(shop.makespans),
        genome=shop.genome,
        objectives=["makespan"],
        details=details,
        shop=shop,
    )
