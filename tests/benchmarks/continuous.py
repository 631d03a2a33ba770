"""Answers for each evaluation on real and mixed variables, beside other libraries.

Usage: python tests/benchmarks/continuous.py [SECTION ...] [--runs N]
"""

import argparse
import itertools
import time

import numpy as np
from continuous_bbob import bbob, peers
from continuous_budgets import budgets, held_out, large, small, surrogates
from continuous_constrained import cec, designs, discrete

import panmix
from panmix_binary import Gray
from panmix_hybrid import ParentScreened, Screened
from panmix_operators import Tournament, Truncation
from panmix_problems.truss import AREAS, weigh
from panmix_real import SBX, Blend, Choice, Differential, Float, Int, Polynomial, Real, Space


def truss(runs=11):
    for genome, budget in (Real(AREAS), 500), (Real(AREAS), 20_000), (Gray(AREAS, bits=14), 50_000):
        results = [
            panmix.minimize(panmix.Batch(weigh), genome, evaluations=budget, seed=100 + seed)
            for seed in range(runs)
        ]
        weights = [result.value for result in results]
        print(
            f"truss, {type(genome).__name__}, {budget:,}: median {np.median(weights):.2f}, "
            f"worst {max(weights):.2f}, {sum(r.feasible for r in results)} of {runs} feasible"
        )


def sphere(x):
    return ((x - 1) ** 2).sum(axis=1)


def ellipsoid(x):
    return ((x - 1).cumsum(axis=1) ** 2).sum(axis=1)


def rosenbrock(x):
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


def rastrigin(x):
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def screening(runs=7):
    """Evaluations to reach the median value that the unscreened GA has at a budget."""

    def solve(f, operators, **limits):
        ga = panmix.GA(
            size=30, selection=Tournament(), operators=operators, replacement=Truncation()
        )
        genome = Real([(-5, 5)] * 10)
        return [
            panmix.minimize(panmix.Batch(f), genome, ga, seed=100 + seed, **limits)
            for seed in range(runs)
        ]

    problems = (sphere, 3000), (ellipsoid, 3000), (rosenbrock, 1500), (rosenbrock, 3000)
    for crossover, (f, budget) in itertools.product((Differential, Blend, SBX), problems):
        plain = [crossover(), Polynomial()]
        target = np.median([result.value for result in solve(f, plain, evaluations=budget)])
        print(f"screening, {crossover.__name__}, {f.__name__} to {target:.3g}:", end="")
        kinds = {
            "plain": plain,
            "Screened": Screened(plain),
            "ParentScreened": ParentScreened(plain),
        }
        for name, operators in kinds.items():
            results = solve(f, operators, evaluations=2 * budget, target=target)
            print(f"  {name} {np.median([r.evaluations for r in results]):.0f}", end="")
        print(flush=True)


MIXED = Space(
    rate=Float(1e-5, 1, log=True),
    x=Float(-5, 5),
    y=Float(-5, 5),
    z=Float(-5, 5),
    layers=Int(1, 12),
    units=Int(1, 200),
    kind=Choice(["a", "b", "c", "d", "e"]),
    mode=Choice(["p", "q", "r"]),
)


def mixed_cost(p):
    """Least, 0, at kind d and mode q. The categories move the best values of the numbers."""
    centre, toll = {"a": (-3, 1), "b": (0, 0.5), "c": (3, 2), "d": (1.5, 0), "e": (-1, 3)}[
        p["kind"]
    ]
    tilt, fee = {"p": (-1, 0.7), "q": (0.5, 0), "r": (2, 0.3)}[p["mode"]]
    x, y, z = p["x"] - centre, p["y"] - tilt, p["z"] + 2
    numbers = x * x + 4 * (y - x) ** 2 + z * z + 1 - np.cos(3 * z) + (np.log10(p["rate"]) + 3) ** 2
    return (
        toll + fee + numbers + 0.2 * (p["layers"] - 7) ** 2 + abs(p["units"] - 9 * p["layers"]) / 20
    )


def mixed(runs=3):
    import optuna

    def suggest(trial, name, variable):
        if isinstance(variable, Choice):
            return trial.suggest_categorical(name, variable.options)
        if isinstance(variable, Int):
            return trial.suggest_int(name, variable.low, variable.high)
        return trial.suggest_float(name, variable.low, variable.high, log=variable.log)

    def by_optuna(sampler):
        study = optuna.create_study(sampler=sampler)
        variables = MIXED.variables.items()
        study.optimize(lambda t: mixed_cost({n: suggest(t, n, v) for n, v in variables}), 2000)
        values = [trial.value for trial in study.trials]
        return min(values[:500]), min(values)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    solvers = {
        "panmix": lambda seed: [
            panmix.minimize(mixed_cost, MIXED, evaluations=n, seed=seed).value for n in (500, 2000)
        ],
        "NSGA-II": lambda seed: by_optuna(optuna.samplers.NSGAIISampler(seed=seed)),
        "TPE": lambda seed: by_optuna(optuna.samplers.TPESampler(seed=seed)),
    }
    for name, solve in solvers.items():
        found = np.array([solve(100 + seed) for seed in range(runs)])
        cells = (f"{np.median(v):.2g} ({min(v):.2g} to {max(v):.2g})" for v in found.T)
        print(f"mixed, {name}, at 500 and 2,000:", *cells, flush=True)


def categories(runs=20):
    """How often the default finds the right categories of the mixed problem."""
    for budget in 500, 2000:
        found = [
            panmix.minimize(mixed_cost, MIXED, evaluations=budget, seed=100 + seed).x
            for seed in range(runs)
        ]
        right = sum((x["kind"], x["mode"]) == ("d", "q") for x in found)
        print(f"categories, {budget:,}: right in {right} of {runs}", flush=True)


def valley(runs=11):
    """The default on Rosenbrock's function, on both sides of 50 evaluations for each variable."""
    for size, budget in (5, 240), (5, 500), (10, 490), (10, 1000):
        f, genome = panmix.Batch(rosenbrock), Real([(-5, 5)] * size)
        values = [panmix.minimize(f, genome, evaluations=budget, seed=s).value for s in range(runs)]
        print(f"valley, {size} variables, {budget:,}: median {np.median(values):.2g}", flush=True)


def cost(runs=3):
    """The default's own processor time for each evaluation."""
    for size, budget in (10, 300), (10, 2_000), (10, 100_000), (20, 100_000), (1000, 50_000):
        print(f"own cost, {size} variables, {budget:,}:", end="")
        for f in sphere, rosenbrock, rastrigin:
            inside = []

            def timed(x, f=f, inside=inside):
                began = time.process_time()
                values = f(x)
                inside.append(time.process_time() - began)
                return values

            genome, seeds = Real([(-5, 5)] * size), range(runs if budget < 50_000 else 1)
            panmix.minimize(panmix.Batch(f), genome, evaluations=1)
            began = time.process_time()
            values = [
                panmix.minimize(panmix.Batch(timed), genome, evaluations=budget, seed=seed).value
                for seed in seeds
            ]
            own = (time.process_time() - began - sum(inside)) / (budget * len(seeds))
            print(f"  {f.__name__} {own * 1e6:.1f} µs ({np.median(values):.2g})", end="")
        print(flush=True)


if __name__ == "__main__":
    known = [
        held_out,
        small,
        surrogates,
        budgets,
        large,
        bbob,
        peers,
        cec,
        designs,
        truss,
        discrete,
    ]
    known += [screening, mixed, categories, valley, cost]
    sections = {f.__name__: f for f in known}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=sections, help=", ".join(sections))
    parser.add_argument("--runs", type=int, help="instances or seeds")
    options = parser.parse_args()
    for name in options.sections:
        sections[name](*[options.runs] if options.runs else [])
