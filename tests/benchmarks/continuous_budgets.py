"""The sections of continuous.py on whole suites, by budget and workers, beside pycma."""

import contextlib
import warnings

import numpy as np
from continuous_bbob import TARGETS, Over, by_pycma

import panmix
from panmix_real import Real

# Suite, variables, evaluations, workers.
SMALL = [("mixtures", 5, 100, 1), ("mixtures", 10, 300, 1), ("bbob", 5, 100, 1)]
USUAL = [
    ("mixtures", 10, 2000, 1), ("mixtures", 10, 10_000, 1), ("mixtures", 20, 5000, 1),
    ("bbob", 10, 2000, 1), ("bbob", 10, 10_000, 1), ("bbob", 20, 4000, 1),
    ("mixtures", 10, 1920, 32), ("mixtures", 10, 6400, 32), ("bbob", 10, 1920, 32),
]  # fmt: skip
LARGE = [
    (suite, n, n * times, 1)
    for n, times in [(40, 250), (100, 200)]
    for suite in ("mixtures", "bbob")
]
HELD_OUT = [
    ("cec2022", n, budget, 1) for n, budget in [(10, 300), (10, 2000), (10, 10_000), (20, 10_000)]
]


class Counted:
    """A problem of rows from -5 to 5, which ends a run at its budget or its optimum."""

    def __init__(self, problem, budget, seed):
        self.problem, self.budget, self.seed = problem, budget, seed
        self.size, self.scale = problem.meta_data.n_variables, problem.bounds.ub[0] / 5

    def __call__(self, x):
        left = self.budget - self.problem.state.evaluations
        values = np.array(self.problem((self.scale * np.asarray(x)[:left]).tolist()))
        if len(x) >= left or self.gap() <= TARGETS[-1]:
            raise Over
        return values

    def gap(self):
        return self.problem.state.current_best.y - self.problem.optimum.y


def problems(suite, size, run, every):
    """A set of problems with their seeds. The defaults were tuned on instances from 1001 on."""
    import ioh

    if suite == "cec2022":  # It has one instance, so the sets differ in their seeds.
        found = [ioh.get_problem(1001 + i, 1, size, ioh.ProblemClass.CEC2022) for i in range(12)]
        return enumerate(found, 1 + 100 * run)
    first, picks = 1 + 100 * run, range(0, 24, every)
    if suite == "mixtures":
        return enumerate((ioh.problem.ManyAffine(first + i, size) for i in picks), 1)
    return enumerate((ioh.get_problem(1 + i, first + 300, size) for i in picks), 1)


def by_rounds(f, workers):
    """A round takes as long with one candidate as with one for each worker."""
    run = panmix.Run(Real([(-5, 5)] * f.size), evaluations=f.budget, seed=f.seed, workers=workers)
    for _ in range(f.budget // workers):
        ids, x = run.ask(workers) if workers > 1 else run.ask()
        run.tell(ids, f(x))


def by_lq_cma(f, workers):
    import cma

    rng = np.random.default_rng(f.seed)
    while True:
        options = {"bounds": [-5, 5], "verbose": -9, "seed": int(rng.integers(1, 2**31))}
        cma.fmin_lq_surr2(lambda x: f([x])[0], rng.uniform(-4, 4, f.size), 2, options)


SOLVERS = {"panmix": by_rounds, "pycma": lambda f, workers: by_pycma(f, least=workers)}


def share(solver, suite, size, budget, workers, run, every):
    gaps = []
    for seed, problem in problems(suite, size, run, every):
        f = Counted(problem, budget, seed)
        with contextlib.suppress(Over), warnings.catch_warnings(action="ignore"):
            solver(f, workers)
        gaps.append(f.gap())
    return np.mean(np.array(gaps)[:, None] <= TARGETS)


def table(rows, solvers, runs, every=1):
    for row in rows:
        print(*row, end="")
        for name, solver in solvers.items():
            found = [share(solver, *row, run, every) for run in range(runs)]
            print(f"  {name} {np.mean(found):.3f} ({min(found):.3f} to {max(found):.3f})", end="")
        print(flush=True)


def small(runs=10):
    table(SMALL, SOLVERS, runs)


def surrogates(runs=3):
    table(SMALL, {"panmix": by_rounds, "lq-CMA-ES": by_lq_cma}, runs)


def budgets(runs=3):
    table(USUAL, SOLVERS, runs)


def large(runs=1):
    table(LARGE, SOLVERS, runs, every=2)


def held_out(runs=3):
    table(HELD_OUT, SOLVERS, runs)
