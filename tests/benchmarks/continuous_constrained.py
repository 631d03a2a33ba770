"""The sections of continuous.py with constraints: CEC 2006, and catalogues and totals."""

import warnings

import numpy as np
from continuous_designs import DESIGNS

import panmix
from panmix_problems import truss as bars
from panmix_real import Float, Int, Integers, Real, Space

CATALOGUE = np.array([
    1.62, 1.8, 1.99, 2.13, 2.38, 2.62, 2.63, 2.88, 2.93, 3.09, 3.13, 3.38, 3.47, 3.55, 3.63, 3.84,
    3.87, 3.88, 4.18, 4.22, 4.49, 4.59, 4.8, 4.97, 5.12, 5.74, 7.22, 7.97, 11.5, 13.5, 13.9, 14.2,
    15.5, 16, 16.9, 18.8, 19.9, 22, 22.9, 26.5, 30, 33.5,
])  # fmt: skip


def effort(f, bounds, least, seed):
    """The evaluations to come within 1e-4 of the least, relative where that exceeds 1, or inf."""
    limits = {"evaluations": 10_000, "target": least + 1e-4 * max(abs(least), 1)}
    with warnings.catch_warnings(action="ignore"):
        result = panmix.minimize(panmix.Batch(f), Real(bounds), seed=seed, **limits)
    return result.evaluations if result.stop_reason == "target" else np.inf


def cec_problem(number):
    """The objective, the bounds and the least value."""
    from pymoo.problems import get_problem

    problem = get_problem(f"g{number}")
    least = float(np.ravel(problem.pareto_front())[0])

    def f(x):
        cost, inequalities, equalities = problem.evaluate(x, return_values_of=["F", "G", "H"])
        return panmix.Score(cost[:, 0], np.c_[inequalities, abs(equalities) - 1e-4])

    return f, np.c_[problem.xl, problem.xu], least


def cec(runs=10):
    numbers = [number for number in range(1, 25) if number not in (20, 22)]
    seeds = range(1, runs + 1)
    solved = {n: sum(effort(*cec_problem(n), seed) < np.inf for seed in seeds) for n in numbers}
    misses = {f"g{n}": count for n, count in solved.items() if count < runs}
    print(f"CEC 2006: {np.mean([*solved.values()]) / runs:.3f}; solved of {runs}: {misses}")
    f, bounds, least = cec_problem(2)
    results = [
        panmix.minimize(panmix.Batch(f), Real(bounds), evaluations=10_000, seed=s) for s in seeds
    ]
    print(
        f"g2 ends a median of {np.median([r.value for r in results]) - least:.2f} above its least"
    )


def designs(runs=11):
    for name, problem in DESIGNS.items():
        spent = [effort(*problem, seed) for seed in range(1, runs + 1)]
        print(f"{name}: {np.isfinite(spent).sum()} of {runs}, median {np.median(spent):.0f}")


def catalogue_truss(sizes):
    """The ten-bar truss, with its displacements also limited to 2 inches."""
    areas = CATALOGUE[sizes.astype(int)]
    stretches = bars.stresses(areas) * bars._LENGTHS / bars._MODULUS
    displacements = stretches @ np.linalg.pinv(bars._STRETCH).T
    score = bars.weigh(areas)
    return panmix.Score(score.objectives, np.c_[score.constraints, abs(displacements) / 2 - 1])


def tied(p):
    return panmix.Score(sum(x * x for x in p.values()), equalities=sum(p.values()) - 7)


def discrete(runs=11):
    cases = {
        "catalogue truss": (catalogue_truss, Integers([(0, 41)] * 10), 5000),
        "integer in an equality": (tied, Space(a=Float(-9, 9), b=Int(-9, 9), c=Float(-9, 9)), 1000),
    }
    for name, (f, genome, budget) in cases.items():
        results = [
            panmix.minimize(panmix.Batch(f), genome, evaluations=budget, seed=seed)
            for seed in range(1, runs + 1)
        ]
        values = [result.value if result.feasible else np.inf for result in results]
        print(f"{name}, {budget:,}: median {np.median(values):.2f}, worst {max(values):.2f}")
