"""The permutation flow shop, read from a file in the layout of Taillard (1993)."""

from __future__ import annotations

import os
from itertools import islice

import numpy as np
from attrs import frozen

from panmix import Batch
from panmix.arrays import Floats, Indices
from panmix_kernel import kernel
from panmix_permutation import Permutation, as_orders
from panmix_problems import Problem
from panmix_problems._reading import is_number, lines, numbers

MOST_TIMES = 1_000_000


@frozen(eq=False)
class FlowShop:
    """Jobs that pass the same machines in the same order. `times` is (jobs, machines)."""

    times: Floats

    def makespans(self, orders: Indices) -> Floats:
        """When the last job is done, for each row's order of the jobs.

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


def read_flowshop(path: str | os.PathLike[str]) -> FlowShop:
    """Read `jobs machines ...` and then a line of times for each machine, up to a million times.

    Lines of text are skipped. So are the machines' numbers in the layout of OR-Library, which has
    a line of `machine time` pairs for each job.
    """
    rows = (
        (line, numbers(path, line, words)) for line, words in lines(path) if is_number(words[0])
    )
    if (first := next(rows, None)) is None:
        raise ValueError(f"{path} has no line that starts with the numbers of jobs and machines")
    line, head = first
    counts = head[:2]
    if len(counts) < 2 or counts.min() < 1 or (counts % 1).any() or counts.prod() > MOST_TIMES:
        raise ValueError(
            f"{path}, line {line}: expected `jobs machines`, for up to a million times"
        )
    jobs, machines = map(int, counts)
    body = list(islice(rows, max(jobs, machines) + 1))
    paired = len(body) >= jobs and all(
        len(row) == 2 * machines and np.array_equal(row[::2], range(machines))
        for _, row in body[:jobs]
    )
    if paired:
        body = [(line, row[1::2]) for line, row in body]
    height, width = (jobs, machines) if paired else (machines, jobs)
    for line, row in body[:height]:
        if len(row) != width or row.min() < 0:
            raise ValueError(f"{path}, line {line}: expected {width} times of 0 or more")
    if len(body) < height:
        raise ValueError(f"{path} has times for {len(body)} of its {machines} machines")
    if len(body) > height:
        raise ValueError(
            f"{path}, line {body[height][0]}: more follows; keep one instance to a file"
        )
    times = np.array([row for _, row in body])
    return FlowShop(times if paired else times.T.copy())


def flowshop(path: str | os.PathLike[str]) -> Problem:
    """The order of jobs that ends soonest, from a flow-shop file in Taillard's layout."""
    shop = read_flowshop(path)
    return Problem(objective=Batch(shop.makespans), genome=Permutation(len(shop.times)))
