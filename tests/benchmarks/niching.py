"""Niching: the book's experiments, CEC 2013, and memory.

Usage: python tests/benchmarks/niching.py [book] [cec] [composite] [tuning] [turned] [cusps]
                                          [memory] [--seeds N]

The section `composite` needs the package ioh.
"""

import argparse
import time
import tracemalloc

import numpy as np

import panmix
from panmix import GA, Batch
from panmix_binary import BitFlip, Bits
from panmix_niching import Assortative, NearMating, Sharing, find_optima
from panmix_operators import Generational, OnePoint, StochasticUniversal
from panmix_problems.cec2013 import cec2013
from panmix_problems.peaks import decreasing_peaks, equal_peaks
from panmix_real import SBX, Real

CENTRES = np.arange(0.1, 1, 0.2)[:, None]


def simple_ga(size=100, operators=None, **parts):
    """Proportional selection and one cut, with no mutation to hide drift."""
    return GA(
        size=size,
        selection=StochasticUniversal(),
        operators=operators or [OnePoint(rate=0.8)],
        replacement=Generational(elites=0),
        **parts,
    )


def census(problem, ga, seed):
    """At generation 100: how many stand in the top fifth of each peak, and in the lowest fifth."""
    last = problem.solve(ga, generations=100, seed=seed).population
    peak = np.abs(last.x[:, 0] - CENTRES).argmin(axis=0)
    height = last.values / problem.objective.function(CENTRES)[peak]
    return np.bincount(peak[height >= 0.8], minlength=5), np.count_nonzero(height < 0.2)


def censuses(problem, ga, seeds):
    counts, lethals = zip(*(census(problem, ga, seed) for seed in range(seeds)), strict=True)
    return np.array(counts), np.mean(lethals)


def book(seeds):
    plans = {
        "plain": simple_ga(),
        "sharing": simple_ga(fitness=Sharing(0.1)),
        "sharing, near mating": simple_ga(fitness=Sharing(0.1), mating=NearMating(0.1)),
        "sharing, assortative": simple_ga(fitness=Sharing(0.1), mating=Assortative()),
    }
    for make in (equal_peaks, decreasing_peaks):
        heights = make().objective.function(CENTRES)
        print(f"{make.__name__}, shares by height {(heights / heights.sum()).round(2)}")
        for name, ga in plans.items():
            counts, lethals = censuses(make(), ga, seeds)
            print(
                f"  {name:21} all five in {counts.all(axis=1).sum()}/{seeds}, "
                f"peaks {(counts > 0).sum(axis=1).mean():.1f}, lethal {lethals:.1f}%, "
                f"shares {(counts.sum(axis=0) / counts.sum()).round(2)}"
            )


def cec(seeds):
    means = []
    for number in range(1, 11):
        problem = cec2013(number)
        options = {"maximize": True, "evaluations": problem.evaluations}
        runs = [
            find_optima(problem.objective, problem.genome, **options, seed=s) for s in range(seeds)
        ]
        means.append(np.mean([problem.peak_ratio(found.x, found.values) for found in runs]))
        print(f"F{number:<2} {means[-1]:.4f}", flush=True)
    print(f"mean peak ratio {np.mean(means):.4f}")


def share_found(found, minima):
    """The share of the global minima, of value 0, that were found to an accuracy of 1e-4."""
    accurate = found.x[np.abs(found.values) <= 1e-4]
    return np.mean([(np.linalg.norm(accurate - x, axis=1) < 0.01).any() for x in minima])


def composite(seeds):
    """CEC 2013's F11 to F20. They are for reporting: tune on the section `tuning`."""
    import ioh

    means = []
    for number, d in enumerate([2, 2, 2, 3, 3, 5, 5, 10, 10, 20], 11):
        ratios = []
        for seed in range(1, seeds + 1):
            problem = ioh.get_problem(1100 + number, 1, d, ioh.ProblemClass.CEC2013)
            found = find_optima(
                Batch(lambda x, problem=problem: np.array(problem(x))),
                Real(np.column_stack([problem.bounds.lb, problem.bounds.ub])),
                maximize=True,
                evaluations=200_000 if d == 2 else 400_000,
                seed=seed,
            )
            ratios.append(share_found(found, [optimum.x for optimum in problem.optima]))
        means.append(np.mean(ratios))
        print(f"F{number} {means[-1]:.3f}", flush=True)
    print(f"mean peak ratio {np.mean(means):.3f}")


def tuning(seeds):
    """Random compositions, a new one for each seed."""
    from compositions import composition

    for d in (2, 3, 5, 10, 20):
        ratios, budget = [], 200_000 if d == 2 else 400_000
        for seed in range(seeds):
            objective, genome, minima, _ = composition(d, seed)
            found = find_optima(objective, genome, evaluations=budget, seed=seed)
            ratios.append(share_found(found, minima))
        print(f"{d} variables {np.mean(ratios):.2f}", flush=True)


def cusps(seeds):
    """The 25 minima of a sum of sqrt(abs(sin(x))), whose value is 0."""
    f, box = Batch(lambda x: np.sqrt(np.abs(np.sin(x))).sum(axis=1)), Real([(-1.5, 14)] * 2)
    minima = np.pi * np.indices((5, 5)).reshape(2, -1).T
    for budget in 15_000, 50_000:
        runs = [find_optima(f, box, evaluations=budget, seed=seed) for seed in range(seeds)]
        near = [np.abs(run.x[:, None] - minima).max(axis=2) < 1e-4 for run in runs]
        found = np.mean([some.any(axis=0).sum() for some in near])
        values = np.concatenate([run.values for run in runs])
        print(f"{budget:,}: {found:.1f} found, median value {np.median(values):.1g}")


def turned(seeds):
    """Shubert's function turned about its centre, so that its optima share no coordinates."""
    for number in (6, 8):
        problem, ratios = cec2013(number), []
        d, shubert = len(problem.genome.bounds), problem.objective.function
        for seed in range(seeds):
            turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(d, d)))[0]
            # The turned cube of the original problem lies inside the box that is searched.
            reach = 10 * np.abs(turn).sum(axis=1)

            def f(x, turn=turn, shubert=shubert):
                x = x @ turn
                return np.where(np.abs(x).max(axis=1) <= 10, shubert(x), np.nan)

            box = Real(np.column_stack([-reach, reach]))
            found = find_optima(
                Batch(f), box, maximize=True, evaluations=problem.evaluations, seed=seed
            )
            ratios.append(problem.peak_ratio(found.x, found.values))
        print(f"F{number} turned {np.mean(ratios):.3f}")


def memory(_):
    cases = {
        "1 variable": (Real([(0, 1)]), SBX()),
        "3 variables": (Real([(0, 1)] * 3), SBX()),
        "30 variables": (Real([(0, 1)] * 30), SBX()),
        "100 bits": (Bits(100), BitFlip()),
    }
    for name, (genome, operator) in cases.items():
        ga = simple_ga(20_000, [operator], fitness=Sharing(0.1))
        tracemalloc.start()
        began = time.process_time()
        panmix.maximize(Batch(lambda x: x.sum(axis=1)), genome, ga, generations=1, seed=1)
        seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"sharing among 20,000, {name}: {peak / 1e6:.0f} MB, {seconds:.1f} s")


if __name__ == "__main__":
    sections = {
        section.__name__: section
        for section in (book, cec, composite, tuning, turned, cusps, memory)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(sections))
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    for name in options.sections:
        sections[name](options.seeds)
