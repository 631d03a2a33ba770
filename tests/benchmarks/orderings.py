"""Prints the figures of docs/benchmarks/orderings.md. It reads the instances in PANMIX_DATA.

python tests/benchmarks/orderings.py [tours] [large] [blind] [held_out] [start] [--seeds N]
"""

import argparse
import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from orderings_held_out import generated_problems

from panmix_problems.flowshop import flowshop
from panmix_problems.qap import qap
from panmix_tsp import read_tsplib, solve

DATA = Path(os.environ["PANMIX_DATA"])
SECONDS = dict.fromkeys(["berlin52", "kroA100", "a280", "pcb442", "att532", "rat783"], 5)
SECONDS |= {"pr1002": 15, "pr2392": 60}
EVALUATIONS = 50_000


def table(path, options):
    rows = csv.DictReader((DATA / path).read_text().splitlines())
    return [row for row in rows if not options.only or row["name"] in options.only]


def tours(options):
    """Default settings on TSPLIB. Eight instances have a limit on seconds."""
    solve(np.eye(3)[:, :2])
    print("| Instance | Limit, s | Optimal | Mean gap | Mean CPU, s |")
    for row in table("tsplib/optima.csv", options):
        cities = read_tsplib(next((DATA / "tsplib").glob(f"{row['name']}.*tsp")))
        limit, began = SECONDS.get(row["name"]), time.process_time()
        seconds = None if options.untimed else limit
        limits = {"generations": 10**6} if options.untimed else {"seconds": seconds}
        values = [solve(cities, seed=seed, **limits).value for seed in options.seeds]
        gaps, each = np.array(values) / int(row["optimum"]) - 1, time.process_time() - began
        print(
            f"| {row['name']} | {seconds or '–'} | {(gaps == 0).sum()} of {len(gaps)} "
            f"| {gaps.mean():.4%} | {each / len(gaps):.2f} |",
            flush=True,
        )


def best_two_opt_gain(points):
    """The most that any reversal would shorten the ring through these points."""
    onward = np.roll(points, -1)
    edges = abs(onward - points)
    return max(
        (edges[i] + edges[:i] - abs(points[:i] - points[i]) - abs(onward[:i] - onward[i])).max()
        for i in range(1, len(points))
    )


def large(options):
    """Random cities in a unit square, whose shortest tour is about 0.71 √n long."""
    solve(np.eye(3)[:, :2])
    points = np.random.default_rng(1).random((options.cities, 2))
    print("| Limit, s | Wall, s | Stop | Length / √n | Best 2-opt gain | Peak MB |")
    for seconds in options.limits:
        began = time.perf_counter()
        result = solve(points, seed=1, seconds=seconds)
        wall, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        gain = best_two_opt_gain(points[result.x] @ [1, 1j])
        print(
            f"| {seconds:g} | {wall:.1f} | {result.stop_reason} "
            f"| {result.value / len(points) ** 0.5:.4f} | {gain:.0e} | {peak / 1024:.0f} |",
            flush=True,
        )


def by_pymoo(problem, seed):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.sampling.rnd import PermutationRandomSampling
    from pymoo.optimize import minimize

    class Wrapped(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = problem.objective.function(x.astype(np.intp))

    n = problem.genome.length
    algorithm = GA(
        sampling=PermutationRandomSampling(),
        crossover=OrderCrossover(),
        mutation=InversionMutation(),
    )
    wrapped = Wrapped(n_var=n, xl=0, xu=n - 1, vtype=int)
    return minimize(wrapped, algorithm, ("n_eval", EVALUATIONS), seed=seed).F[0]


def blind_problems(options):
    for row in table("qap/optima.csv", options):
        yield row["name"], qap(DATA / "qap" / f"{row['name']}.dat"), int(row["optimum"])
    for row in table("flowshop/best_known.csv", options):
        best = int(row["best_known_makespan"])
        yield row["name"], flowshop(DATA / "flowshop" / row["file"]), best


def beside_pymoo(problems, options):
    print("| Instance | panmix | pymoo |")
    gaps = []
    for name, problem, best in problems:
        ours = [problem.solve(evaluations=EVALUATIONS, seed=seed).value for seed in options.seeds]
        theirs = [np.nan if options.alone else by_pymoo(problem, seed) for seed in options.seeds]
        gaps.append(np.mean([ours, theirs], axis=1) / best - 1)
        print("| {} | {:.2%} | {:.2%} |".format(name, *gaps[-1]), flush=True)
    print("| Mean | {:.2%} | {:.2%} |".format(*np.mean(gaps, axis=0)))


def blind(options):
    """The default for orderings beside pymoo's GA, as mean gaps to the best known."""
    beside_pymoo(blind_problems(options), options)


def held_out(options):
    """The same on random instances, which had no part in the tuning of the default."""
    beside_pymoo(generated_problems(options.only), options)


def start(options):
    """berlin52 as a whole process, first with an empty cache."""
    command = [sys.executable, "-m", "panmix", "run", "tsp", DATA / "tsplib" / "berlin52.tsp"]
    with tempfile.TemporaryDirectory() as cache:
        for state in ("empty", "warm", "warm"):
            began, before = time.perf_counter(), sum(os.times()[2:4])
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            done = subprocess.run(command, env=environment, capture_output=True, check=True)
            wall, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - before
            print(f"{state} cache: {wall:.1f} s, {cpu:.1f} s of CPU, says {done.stderr.decode()!r}")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (tours, large, blind, held_out, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=list(sections))
    parser.add_argument("--seeds", type=lambda n: range(1, int(n) + 1), default="10")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="instances")
    parser.add_argument("--untimed", action="store_true", help="no limits, for a busy machine")
    parser.add_argument("--alone", action="store_true", help="leave out pymoo, which is slow")
    parser.add_argument("--cities", type=int, default=20_000, help="for large")
    parser.add_argument("--limits", type=float, nargs="+", default=[1, 10, 55], help="for large")
    options = parser.parse_args()
    for name in options.sections:
        sections[name](options)
