"""Answers for each evaluation on real and mixed variables, beside other libraries.

Usage: python tests/benchmarks/continuous.py [SECTION ...] [--runs N]
"""

import argparse
import contextlib
import itertools
import time
import warnings

import numpy as np

import panmix
from panmix_binary import Gray
from panmix_hybrid import ParentScreened, Screened
from panmix_operators import Tournament, Truncation
from panmix_problems.truss import AREAS, weigh
from panmix_real import SBX, Blend, Choice, Differential, Float, Int, Polynomial, Real, Space

TARGETS = np.logspace(2, -8, 51)
SETTINGS = [(10, 0, (2_000, 10_000, 50_000)), (20, 0, (20_000,)), (10, 0.01, (10_000,))]
FIRST_INSTANCE = 101


class Over(Exception):
    pass


class Bbob:
    """A BBOB function of rows, which notes each true gap and ends a run at its budget or optimum.

    Noise multiplies the gap.
    """

    def __init__(self, function, instance, size, noise, budget):
        import ioh

        self.problem = ioh.get_problem(function, instance, size)
        self.size, self.noise, self.budget, self.seed = (
            size,
            noise,
            budget,
            instance * 24 + function,
        )
        self.rng, self.gaps = np.random.default_rng([self.seed, 1]), []

    def __call__(self, x):
        least = self.problem.optimum.y
        gaps = np.array(self.problem(np.asarray(x).tolist())) - least
        self.gaps += gaps.tolist()
        if len(self.gaps) >= self.budget or gaps.min() <= TARGETS[-1]:
            raise Over
        return least + gaps * (1 + self.noise * self.rng.standard_normal(len(gaps)))

    def share(self, budget):
        return np.mean(min(self.gaps[:budget]) <= TARGETS)


def by_panmix(f):
    run = panmix.Run(Real([(-5, 5)] * f.size), evaluations=f.budget, seed=f.seed)
    while True:
        ids, x = run.ask()
        run.tell(ids, f(x))


def by_pycma(f):
    import cma

    rng, size = np.random.default_rng(f.seed), 4 + int(3 * np.log(f.size))
    while True:
        options = {
            "bounds": [-5, 5],
            "popsize": size,
            "verbose": -9,
            "seed": rng.integers(1, 2**31),
        }
        strategy = cma.CMAEvolutionStrategy(rng.uniform(-4, 4, f.size), 2, options)
        while not strategy.stop():
            x = strategy.ask()
            strategy.tell(x, f(x).tolist())
        size *= 2


def by_scipy(f):
    from scipy.optimize import differential_evolution

    rng = np.random.default_rng(f.seed)
    while True:
        differential_evolution(
            lambda x: f([x])[0], [(-5, 5)] * f.size, tol=0, polish=False, seed=rng, maxiter=10**6
        )


def by_pymoo(f):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Wrapped(Problem):
        def _evaluate(self, x, out):
            out["F"] = f(x)

    problem = Wrapped(n_var=f.size, xl=-5, xu=5)
    minimize(problem, GA(), ("n_eval", 2 * f.budget), seed=f.seed)


def shares(solver, size, noise, budgets, runs):
    """The share of targets reached within each budget. Only panmix's course depends on it."""
    found = []
    for group in [(budget,) for budget in budgets] if solver is by_panmix else [budgets]:
        rows = []
        for instance in range(FIRST_INSTANCE, FIRST_INSTANCE + runs):
            for function in range(1, 25):
                f = Bbob(function, instance, size, noise, max(group))
                with contextlib.suppress(Over), warnings.catch_warnings(action="ignore"):
                    solver(f)
                rows.append([f.share(budget) for budget in group])
        found += np.mean(rows, axis=0).tolist()
    return found


def table(solvers, runs):
    print(f"BBOB, {runs} instance(s); 10 variables at 2k, 10k, 50k; 20 at 20k; noisy at 10k")
    for solver in solvers:
        found = [share for setting in SETTINGS for share in shares(solver, *setting, runs)]
        print(f"  {solver.__name__[3:]:8}", *(f"{share:.3f}" for share in found), flush=True)


def bbob(runs=5):
    table([by_panmix], runs)


def peers(runs=1):
    table([by_panmix, by_pycma, by_scipy, by_pymoo], runs)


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


def screening(runs=7, budget=3000):
    """Evaluations to reach the median value that the unscreened GA has at the budget."""

    def solve(f, operators, **limits):
        ga = panmix.GA(
            size=30, selection=Tournament(), operators=operators, replacement=Truncation()
        )
        genome = Real([(-5, 5)] * 10)
        return [
            panmix.minimize(panmix.Batch(f), genome, ga, seed=100 + seed, **limits)
            for seed in range(runs)
        ]

    for crossover, f in itertools.product(
        (Differential, Blend, SBX), (sphere, ellipsoid, rosenbrock)
    ):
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


def cost(runs=3):
    """The default's own processor time for each evaluation."""
    for size, budget in (1, 2_000), (10, 2_000), (10, 20_000), (1000, 50_000):
        print(f"own cost, {size} variables, {budget:,}:", end="")
        for f in (sphere, rastrigin) if size == 1 else (sphere, rosenbrock, rastrigin):
            inside = []

            def timed(x, f=f, inside=inside):
                began = time.process_time()
                values = f(x)
                inside.append(time.process_time() - began)
                return values

            genome, seeds = Real([(-5, 5)] * size), range(runs if size < 1000 else 1)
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
    sections = {f.__name__: f for f in (bbob, peers, truss, screening, mixed, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=sections, help=", ".join(sections))
    parser.add_argument("--runs", type=int, help="instances or seeds")
    options = parser.parse_args()
    for name in options.sections:
        sections[name](*[options.runs] if options.runs else [])
