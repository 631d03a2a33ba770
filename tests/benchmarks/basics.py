"""The import's cost, a long run's memory, and the answers on the truss and the knapsacks."""

import csv
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import panmix
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, OnePoint, Tournament
from panmix_problems.knapsack import knapsack
from panmix_problems.truss import truss

SEEDS = range(100, 111)


def imports():
    def seconds(modules):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)
        return time.perf_counter() - began

    pairs = [
        (seconds("panmix"), seconds("numpy, attrs, pluggy, importlib_metadata")) for _ in SEEDS
    ]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"import panmix {ours:.3f} s, its dependencies {theirs:.3f} s: {ours / theirs:.2f}×")


def memory():
    peaks = {}

    class Gauge:
        @panmix.hookimpl
        def generation_ended(self, run):
            if run.generations in (1000, 10**6):
                peaks[run.generations] = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    parts = {"operators": [OnePoint(), BitFlip()], "replacement": Generational(0)}
    ga = panmix.GA(size=10, selection=Tournament(), **parts)
    f = panmix.Batch(lambda x: x.sum(axis=1))
    panmix.maximize(f, Bits(30), ga, generations=10**6, plugins=[Gauge()])
    print(f"a million generations: {(peaks[10**6] - peaks[1000]) / 1e6:.0f} bytes for each")


def trusses():
    results = [truss().solve(seed=seed) for seed in SEEDS]
    gaps = sorted(100 * (result.value / 1593.18 - 1) for result in results)
    feasible = sum(result.feasible for result in results)
    print(
        f"truss: {feasible} feasible, median {statistics.median(gaps):.3f}%, worst {gaps[-1]:.3f}%"
    )


def knapsacks():
    folder = Path(os.environ["PANMIX_DATA"]) / "knapsack"
    for row in csv.DictReader((folder / "optima.csv").read_text().splitlines()):
        if row["items"] in ("100", "1000"):
            problem = knapsack(folder / row["file"])
            results = [problem.solve(seed=seed, target=float(row["optimum"])) for seed in SEEDS]
            spent = [result.evaluations for result in results if result.stop_reason == "target"]
            print(f"{row['name']}: optimal in {len(spent)} of {len(SEEDS)}, within {max(spent)}")


if __name__ == "__main__":
    for section in sys.argv[1:] or ("imports", "memory", "trusses", "knapsacks"):
        globals()[section]()
