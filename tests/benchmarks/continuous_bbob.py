"""The BBOB sections of continuous.py."""

import contextlib
import warnings
from functools import partial

import numpy as np

import panmix
from panmix_real import Real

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


def by_pycma(f, times=1, least=1):
    import cma

    rng, size = np.random.default_rng(f.seed), max(times * (4 + int(3 * np.log(f.size))), least)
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

    # Its tolerance is relative to the values, so BBOB's offsets would end it early.
    rng, least = np.random.default_rng(f.seed), f.problem.optimum.y
    options = {"popsize": 3, "recombination": 0.9}
    while True:
        differential_evolution(
            lambda x: f([x])[0] - least, [(-5, 5)] * f.size, seed=rng, maxiter=10**6, **options
        )


def by_pymoo(f, size=100):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Wrapped(Problem):
        def _evaluate(self, x, out):
            out["F"] = f(x)

    problem = Wrapped(n_var=f.size, xl=-5, xu=5)
    minimize(problem, GA(size), ("n_eval", 2 * f.budget), seed=f.seed)


PEERS = {
    "pycma": by_pycma,
    "pycma, 3 × population": partial(by_pycma, times=3),
    "SciPy": by_scipy,
    "pymoo": by_pymoo,
    "pymoo, 30": partial(by_pymoo, size=30),
}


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
    for name, solver in solvers.items():
        found = [share for setting in SETTINGS for share in shares(solver, *setting, runs)]
        print(f"  {name:22}", *(f"{share:.3f}" for share in found), flush=True)


def bbob(runs=1):
    table({"panmix": by_panmix}, runs)


def peers(runs=1):
    table({"panmix": by_panmix} | PEERS, runs)
