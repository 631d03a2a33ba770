"""The permutation flow shop, read from a file in the layout of Taillard (1993)."""

from __future__ import annotations

import os

import numpy as np
from attrs import frozen

from panmix import Batch
from panmix.arrays import Floats, Indices
from panmix_kernel import kernel
from panmix_permutation import Permutation, as_orders
from panmix_problems import Problem
from panmix_problems._shop_file import ShopFile


@frozen(eq=False)
class FlowShop:
    """Jobs that pass the same machines in the same order.

    Args:
        times: (jobs, machines). How long each job takes on each machine.
    """

    times: Floats

    def makespans(self, orders: Indices) -> Floats:
        """When the last job is done, for each row's order of the jobs.

        Args:
            orders: Rows that hold each job once, counted from 0.

        >>> FlowShop(np.array([[1.0, 5.0], [4.0, 1.0]])).makespans(np.array([[0, 1], [1, 0]]))
        array([ 7., 10.])
        """
        if orders.shape[1:] != self.times.shape[:1]:
            raise ValueError(f"an order needs {len(self.times)} jobs, got {orders.shape[1:]}")
        done = np.zeros((len(orders), self.times.shape[1]))
        _run_jobs(self.times, as_orders(orders), done)
        return done[:, -1]


@kernel
def _run_jobs(times: Floats, orders: Indices, done: Floats) -> None:
    for step in range(orders.shape[1]):
        for row in range(len(orders)):
            job, ready = orders[row, step], 0.0
            for machine in range(times.shape[1]):
                done[row, machine] = ready = max(ready, done[row, machine]) + times[job, machine]


def read_flowshop(path: str | os.PathLike[str], instance: int = 1) -> FlowShop:
    """Read `jobs machines ...` and then a line of times for each machine, up to a million times.

    Lines of text are skipped. So are the machines' numbers in the layout of OR-Library, which has
    a line of `machine time` pairs for each job.

    Args:
        path: The file, which may be packed by gzip.
        instance: Which one, counted from 1, where the file holds several as Taillard's do.
    """
    return ShopFile(path).instance(instance, _read_instance)[0]


def _read_instance(file: ShopFile, jobs: int, machines: int) -> FlowShop:
    def disorder(row: Floats) -> str | None:
        in_order = np.array_equal(row[::2], range(machines))
        return None if in_order else f"a job must pass the machines 0 to {machines - 1} in order"

    if disorder(file.peek()) or len(file.peek()) != 2 * machines:
        return FlowShop(file.table(machines, jobs, "machines").T.copy())
    return FlowShop(file.table(jobs, 2 * machines, "jobs", disorder)[:, 1::2].copy())


def flowshop(path: str | os.PathLike[str], instance: int = 1) -> Problem:
    """The order of jobs that ends soonest, from a flow-shop file in Taillard's layout.

    Args:
        path: As for `read_flowshop`.
        instance: Likewise. Where there are several, the answer says which it was.
    """
    shop, which = ShopFile(path).instance(instance, _read_instance)
    return Problem(
        objective=Batch(shop.makespans),
        genome=Permutation(len(shop.times)),
        details=lambda _: which,
    )
