"""What workers and the store cost, and what they survive.

expensive.py [overhead] [speedup] [store] [million] [busy] [trouble] [dask] [kills]
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from time import perf_counter

import numpy as np
import psutil
from expensive_kills import kills

import panmix
from panmix import GA, Batch, hookimpl
from panmix_operators import Generational, Tournament
from panmix_parallel import Dask, Processes, SemiSynchronous
from panmix_real import SBX, Polynomial, Real
from panmix_store import Cache, Store, read_store

GENOME = Real([(-5, 5)] * 10)
PARTS = {"selection": Tournament(), "operators": [SBX(), Polynomial()]}
ALGORITHM = GA(size=100, replacement=Generational(), **PARTS)


def sphere(x):
    return float(x @ x)


def search(objective, evaluations, *plugins, algorithm=ALGORITHM):
    options = {"evaluations": evaluations, "seed": 1, "plugins": plugins}
    return panmix.minimize(objective, GENOME, algorithm, **options)


def timed(action, repeats=1, clock=perf_counter):
    """The least of several times."""
    times = []
    for _ in range(repeats):
        began = clock()
        action()
        times.append(clock() - began)
    return min(times)


def chance(x):
    """A number from 0 to 1 that is fixed for a point, and unrelated to its value."""
    return np.random.default_rng(list(x.tobytes())).random()


def overhead(n=5000):
    """Microseconds that each evaluation of a trivial objective gains on two warm workers."""
    from joblib import Parallel, delayed
    from loky import get_reusable_executor

    def extra(objective):
        search(objective, 200)
        return (timed(lambda: search(objective, n), 3) - alone) / n * 1e6

    alone = timed(lambda: search(sphere, n), 3)
    print(f"start and end  {timed(lambda: search(Processes(sphere, 2), 1)):6.2f} s")
    with Processes(sphere, 2) as workers:
        print(f"Processes      {(ours := extra(workers)):6.0f} µs")

    def report(name, function):
        print(f"{name:14} {(theirs := extra(Batch(function))):6.0f} µs, {theirs / ours:.1f}×")

    with get_reusable_executor(2) as pool:
        report("loky", lambda x: list(pool.map(sphere, x)))
    for name, size in (("joblib", 1), ("joblib, groups", "auto")):
        with Parallel(2, batch_size=size) as parallel:
            report(name, lambda x, parallel=parallel: parallel(map(delayed(sphere), x)))


def speedup(n=1000):
    """Two workers against none, for an objective that takes 10 ms."""

    def burn(x):
        until = time.process_time() + 0.01
        while time.process_time() < until:
            pass
        return sphere(x)

    def wait(x):
        time.sleep(0.01)
        return sphere(x)

    for name, f in (("computing", burn), ("waiting", wait)):
        alone = timed(lambda f=f: search(f, n))
        began = perf_counter()
        with Processes(f, 2) as workers:
            warm = timed(lambda: search(workers, n))
        cold = perf_counter() - began
        print(f"{name:10} {alone / cold:.2f}× with the workers' start, {alone / warm:.2f}× without")


def store(n=10_000):
    """Microseconds that a plugin adds to each evaluation, on the wall and in the processor."""

    def run(objective, make):
        with tempfile.TemporaryDirectory() as folder:
            search(objective, n, *make(Path(folder, "run.db")))

    batch = Batch(lambda x: (x * x).sum(axis=1))
    for name, objective, make in (
        ("Store", sphere, lambda path: [Store(path)]),
        ("Store, Batch", batch, lambda path: [Store(path)]),
        ("Cache", sphere, lambda path: [Cache()]),
    ):
        wall, processor = (
            timed(lambda f=objective, make=make: run(f, make), 3, clock)
            - timed(lambda f=objective: search(f, n), 3, clock)
            for clock in (perf_counter, time.process_time)
        )
        print(f"{name:13} {wall / n * 1e6:5.1f} µs, {processor / n * 1e6:5.1f} µs of processor")


def million(n=1_000_000):
    """Time and memory over each fifth of a stored run, with a commit for each evaluation."""
    marks = [(0, time.process_time())]

    class Watch:
        @hookimpl
        def generation_ended(self, run):
            if run.evaluations >= len(marks) * (n // 5 - 100):
                (spent, began), now = marks[-1], time.process_time()
                marks.append((run.evaluations, now))
                each = (now - began) / (run.evaluations - spent) * 1e6
                memory = psutil.Process().memory_info().rss / 1e6
                print(f"{run.evaluations:9,} {each:5.1f} µs of processor each, {memory:5.1f} MB")

    with tempfile.TemporaryDirectory() as folder:
        search(sphere, n, Store(path := Path(folder, "run.db")), Watch())
        resumed = timed(lambda: search(sphere, n, Store(path)), clock=time.process_time)
        read = timed(lambda: read_store(path), clock=time.process_time)
        size = path.stat().st_size / 1e6
        print(f"{size:.0f} MB on disk; resumed in {resumed:.1f} s, best read in {read:.1f} s")


def busy(n=400, unit=0.02):
    """The share of the time that 8 workers sleep, for times spread evenly from 1 to 20 units."""

    def sleeper(x):
        time.sleep(unit * (1 + 19 * chance(x)))
        return sphere(x)

    class Tally:
        slept = 0.0

        @hookimpl
        def batch_answered(self, trials, rows):
            self.slept += sum(unit * (1 + 19 * chance(x)) for x in trials.genes[rows])

    for name, algorithm in (
        ("SemiSynchronous", SemiSynchronous(workers=8, size=24, **PARTS)),
        ("GA", GA(size=24, replacement=Generational(elites=0), **PARTS)),
    ):
        with Processes(sleeper, 8) as workers:
            began = perf_counter()
            search(workers, n, tally := Tally(), algorithm=algorithm)
            print(f"{name:16} {tally.slept / 8 / (perf_counter() - began):.1%} busy")


def trouble(n=2000):
    def simulator(x):
        if (draw := chance(x)) < 0.05:
            time.sleep(3600)
        return os.kill(os.getpid(), 9) if draw < 0.1 else sphere(x)

    began, result = perf_counter(), search(Processes(simulator, 8, timeout=1), n)
    seconds = perf_counter() - began
    expected = search(lambda x: np.nan if chance(x) < 0.1 else sphere(x), n)
    same = (result.value, result.failures) == (expected.value, expected.failures)
    print(f"{result.evaluations} evaluations, {result.failures} failures, {seconds:.0f} s")
    print(f"same as when those points return NaN: {same}; left: {psutil.Process().children()}")


def dask(n=2000):
    from distributed import Client, LocalCluster

    class Killer:
        @hookimpl
        def batch_answered(self, run):
            if victims and run.evaluations >= 150:
                os.kill(victims.pop(), 9)

    def slow(x):
        time.sleep(0.01)
        return sphere(x)

    options = {"processes": True, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options)
    with cluster, Client(cluster) as client:
        each = timed(lambda: search(Dask(sphere, client), n)) / n
        print(f"a trivial objective: {each * 1e3:.1f} ms each")
        victims = list(client.run(os.getpid).values())[:1]
        result = search(Dask(slow, client), 400, Killer())
    same = np.array_equal(result.history.online, search(sphere, 400).history.online)
    print(f"a worker killed: {not victims}; {result.failures} failures; same result: {same}")


if __name__ == "__main__":
    sections = overhead, speedup, store, million, busy, trouble, dask, kills
    for name in sys.argv[1:] or [section.__name__ for section in sections]:
        print(f"-- {name}")
        {section.__name__: section for section in sections}[name]()
