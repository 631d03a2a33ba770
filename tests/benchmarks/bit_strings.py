"""The default for bit strings beside pymoo's GA; diploids beside haploids; the Walsh transform.

Usage: python tests/benchmarks/bit_strings.py [SECTION ...]
Sections: answers, knapsacks, noise, pymoo, cost, large, oscillating, walsh.
Needs ioh and pymoo, and PANMIX_DATA for the knapsacks.
"""

import csv
import os
import resource
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

import panmix
from panmix_binary import Bits
from panmix_problems.knapsack import read_knapsack
from panmix_problems.oscillating import PeriodEnds, oscillating_knapsack
from panmix_recipes import plain_ga
from panmix_schemata import partition_coefficients

BUDGET = 100_000
SEEDS = range(1000, 1040)
IOH = {"OneMax": 1, "LeadingOnes": 2, "Ising ring": 19, "Ising torus": 20, "MIS": 22, "NQueens": 23}


def trap(seed, length=100):
    loci = np.random.default_rng([seed, 1]).permutation(length)

    def f(x):
        ones = x[:, loci].reshape(len(x), -1, 5).sum(axis=2)
        return np.where(ones == 5, 5, 4 - ones).sum(axis=1)

    return f, length


def from_ioh(number, seed):
    """Instance 1, since ioh misstates the optimum of some others, with its loci shuffled here."""
    import ioh

    problem = ioh.get_problem(number, 1, 100, ioh.ProblemClass.PBO)
    loci = np.random.default_rng([seed, 1]).permutation(100)
    return lambda x: np.array(problem(x[:, loci].astype(int).tolist())), problem.optimum.y


def landscapes():
    yield "Trap-5, shuffled", trap
    yield from ((name, partial(from_ioh, number)) for name, number in IOH.items())


def sacks():
    """Each instance as a function that gives values and excess weights, with its optimum."""
    folder = Path(os.environ["PANMIX_DATA"]) / "knapsack"
    for row in csv.DictReader((folder / "optima.csv").read_text().splitlines()):
        if row["items"] == "1000":
            yield (
                row["name"],
                partial(load, read_knapsack(folder / row["file"])),
                float(row["optimum"]),
            )


def load(sack, x):
    totals = x.astype(np.float32) @ np.column_stack([sack.values, sack.weights]).astype(np.float32)
    return totals[:, 0], totals[:, 1:] - sack.capacity


def report(name, spent, runs):
    tail = f", median {statistics.median(spent):,.0f}, most {max(spent):,}" if spent else ""
    print(f"{name}: optimal in {len(spent)} of {runs}{tail}", flush=True)


def answers():
    for name, make in landscapes():
        spent = []
        for seed in SEEDS:
            f, best = make(seed)
            limits = {"evaluations": BUDGET, "target": best, "seed": seed}
            result = panmix.maximize(panmix.Batch(f), Bits(100), **limits)
            spent += [result.evaluations] * (result.stop_reason == "target")
        report(name, spent, len(SEEDS))


def knapsacks():
    for name, f, best in sacks():
        objective = panmix.Batch(lambda x, f=f: panmix.Score(*f(x)))
        for label, algorithm in ("default", None), ("plain GA", plain_ga(Bits(1000), BUDGET)):
            results = [
                panmix.maximize(objective, Bits(1000), algorithm, evaluations=BUDGET, seed=seed)
                for seed in SEEDS[:5]
            ]
            shares = [result.value * result.feasible / best for result in results]
            print(
                f"{name}, {label}: median {statistics.median(shares):.3f}, least {min(shares):.3f}"
            )


def under_noise(f, deviation, algorithm, budget, seed):
    """The true value of a run's answer. The optimum is a random string, not all ones."""
    rng = np.random.default_rng([seed, 2])
    key = rng.random(100) < 0.5
    noisy = panmix.Batch(lambda x: f(x ^ key) + rng.normal(0, deviation, len(x)))
    best = panmix.maximize(noisy, Bits(100), algorithm, evaluations=budget, seed=seed).x
    return f(best[None] ^ key)[0]


def noise():
    functions = {"OneMax": partial(np.sum, axis=1), "Trap-5": trap(0)[0]}
    cases = (
        ("OneMax", 1, 1000),
        ("OneMax", 3, 10_000),
        ("OneMax", 10, 10_000),
        ("Trap-5", 0.3, 50_000),
    )
    for name, deviation, budget in cases:
        for label, algorithm in ("default", None), ("plain GA", plain_ga(Bits(100), budget)):
            runs = [
                under_noise(functions[name], deviation, algorithm, budget, s) for s in SEEDS[:20]
            ]
            print(
                f"{name}, noise {deviation}, {budget:,} evaluations, {label}: {np.mean(runs):.1f}"
            )


def pymoo_best(f, length, seed, target=np.inf, constraints=0):
    """pymoo's GA as its manual sets it up for bits. Gives the best value and the evaluations."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling

    class Wrapped(Problem):
        def _evaluate(self, x, out):
            values, out["G"] = f(x) if constraints else (f(x), None)
            out["F"] = -values

    ga = GA(100, BinaryRandomSampling(), crossover=TwoPointCrossover(), mutation=BitflipMutation())
    problem = Wrapped(n_var=length, n_ieq_constr=constraints, xl=0, xu=1, vtype=bool)
    ga.setup(problem, termination=("n_eval", BUDGET), seed=seed)
    best = -np.inf
    while best < target and ga.has_next():
        ga.next()
        best = -ga.opt[0].F[0] if ga.opt[0].feas else 0
    return best, ga.evaluator.n_eval


def pymoo():
    for name, make in landscapes():
        spent = []
        for seed in SEEDS[:3]:
            f, target = make(seed)
            best, evaluations = pymoo_best(f, 100, seed, target)
            spent += [evaluations] * bool(best >= target)
        report(f"pymoo, {name}", spent, 3)
    for name, f, best in sacks():
        print(f"pymoo, {name}: {pymoo_best(f, 1000, SEEDS[0], constraints=1)[0] / best:.3f}")


def own_cost(length, evaluations):
    """Processor time for each evaluation of a trap, less the objective's own."""
    f, inside = trap(0, length)[0], []

    def timed(x):
        began = time.process_time()
        values = f(x)
        inside.append(time.process_time() - began)
        return values

    panmix.maximize(sum, Bits(10), evaluations=500)  # Imports are not counted.
    began = time.process_time()
    panmix.maximize(panmix.Batch(timed), Bits(length), evaluations=evaluations, seed=1)
    each = (time.process_time() - began - sum(inside)) / evaluations
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{length:,} bits, {evaluations:,} evaluations: {each * 1e6:.0f} µs each, {peak:.0f} MB")


def cost():
    own_cost(100, BUDGET)
    own_cost(1000, BUDGET)


def large():
    own_cost(10_000, 2 * BUDGET)


def oscillating():
    """A run's figure is its mean over the periods that end in generations 100 to 400."""
    for dominance in "none", "triallelic", "fixed", "two-locus", "evolving":
        problem, means = oscillating_knapsack(dominance), []
        for seed in SEEDS:
            ends = PeriodEnds(problem.objective)
            problem.solve(generations=400, seed=seed, plugins=[ends])
            means.append(statistics.mean(ends.shares[6:]))
        following = sum(mean > 0.97 for mean in means)
        print(f"{dominance}: median {statistics.median(means):.3f}, {following} runs above 0.97")


def walsh():
    values = np.random.default_rng(1).random(2**22)
    began = time.process_time()
    partition_coefficients(values)
    print(f"Walsh transform of 22 bits: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    sections = cost, large, walsh, answers, knapsacks, noise, oscillating, pymoo
    for name in sys.argv[1:] or [section.__name__ for section in sections]:
        globals()[name]()
