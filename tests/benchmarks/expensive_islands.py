"""Two islands in two processes against the same two in one, where breeding takes the time.

expensive_islands.py [SECONDS]

Each run lasts about SECONDS (20) in one process, and the workers' start is included. It needs two
idle cores. On a busy machine read only the bound: 2, over the ratio of all the CPU time spent.
"""

import os
import sys
from time import perf_counter, process_time

import psutil

import panmix
from panmix import GA, Batch, hookimpl
from panmix_binary import Bits
from panmix_parallel import AsynchronousIslands, Islands, Processes
from panmix_permutation import Permutation
from panmix_real import Real

PROBLEMS = {
    "100 bits": (Bits(100), Batch(lambda x: x.sum(axis=1))),
    "30 reals": (Real([(-5, 5)] * 30), Batch(lambda x: (x * x).sum(axis=1))),
    "50 in order": (Permutation(50), Batch(lambda x: abs(x[:, 1:] - x[:, :-1]).sum(axis=1))),
}


class Workers:
    """The CPU seconds of the processes that a run has started."""

    seconds = 0.0

    @hookimpl
    def run_ended(self):
        self.seconds = sum(sum(p.cpu_times()[:2]) for p in psutil.Process().children(True))


def timed(objective, genome, algorithm, evaluations):
    """The wall time and the CPU time."""
    wall, own, workers = perf_counter(), process_time(), Workers()
    result = panmix.minimize(objective, genome, algorithm, evaluations=evaluations, plugins=workers)
    assert result.evaluations == evaluations
    return perf_counter() - wall, process_time() - own + workers.seconds


def main(seconds=20.0):
    os.environ["PANMIX_PROGRESS"] = "0"
    algorithms = [GA(size=100)] * 2
    for name, (genome, f) in PROBLEMS.items():
        trial = [timed(f, genome, Islands(algorithms), 100_000)[1] for _ in range(2)]
        n = round(100_000 * seconds / trial[1])
        one = timed(f, genome, Islands(algorithms), n)
        two = timed(Processes(f, 2), genome, AsynchronousIslands(algorithms), n)
        print(
            f"{name:12} {n:>11,} evaluations: {one[0]:.1f} s in one process, {two[0]:.1f} in two, "
            f"{one[0] / two[0]:.2f} times as fast (bound {2 * one[1] / two[1]:.2f})"
        )


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
