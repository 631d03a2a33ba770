"""The sections of continuous.py on BBOB and its mixtures, by budget and workers."""

import contextlib
import warnings

import numpy as np
from continuous_bbob import TARGETS, Over, by_pycma

import panmix
from panmix_real import Real

FIRSTS = 1, 101, 201
"""The first instance of each set of 24 problems. The defaults were tuned from 1001 on."""

ROWS = [  # Suite, variables, evaluations, workers.
    ("mixtures", 5, 100, 1), ("mixtures", 10, 300, 1), ("bbob", 5, 100, 1),
    ("mixtures", 10, 2000, 1), ("mixtures", 10, 10_000, 1), ("mixtures", 20, 5000, 1),
    ("bbob", 10, 2000, 1), ("bbob", 10, 10_000, 1), ("bbob", 20, 4000, 1),
    ("mixtures", 10, 1920, 32), ("mixtures", 10, 6400, 32), ("bbob", 10, 1920, 32),
]  # fmt: skip
LARGE = [("mixtures", 40, 10_000, 1), ("bbob", 40, 10_000, 1), ("mixtures", 100, 20_000, 1)]


class Counted:
    """A problem of rows, which ends a run at its budget or its optimum."""

    def __init__(self, problem, budget, seed):
        self.problem, self.budget, self.seed = problem, budget, seed
        self.size = problem.meta_data.n_variables

    def __call__(self, x):
        left = self.budget - self.problem.state.evaluations
        values = np.array(self.problem(np.asarray(x)[:left].tolist()))
        if len(x) >= left or self.gap() <= TARGETS[-1]:
            raise Over
        return values

    def gap(self):
        return self.problem.state.current_best.y - self.problem.optimum.y


def problems(suite, size, first):
    import ioh

    if suite == "mixtures":
        return [ioh.problem.ManyAffine(first + i, size) for i in range(24)]
    return [ioh.get_problem(i, first + 300, size) for i in range(1, 25)]


def by_rounds(f, workers):
    """A round takes as long with one candidate as with one for each worker."""
    run = panmix.Run(Real([(-5, 5)] * f.size), evaluations=f.budget, seed=f.seed, workers=workers)
    for _ in range(f.budget // workers):
        ids, x = run.ask(workers) if workers > 1 else run.ask()
        run.tell(ids, f(x))


def share(solver, suite, size, budget, workers, first, every=1):
    gaps = []
    for seed, problem in enumerate(problems(suite, size, first)[::every], 1):
        f = Counted(problem, budget, seed)
        with contextlib.suppress(Over), warnings.catch_warnings(action="ignore"):
            solver(f, workers)
        gaps.append(f.gap())
    return np.mean(np.array(gaps)[:, None] <= TARGETS)


def budgets(runs=3):
    for row in ROWS:
        found = [share(by_rounds, *row, first) for first in FIRSTS[:runs]]
        print(*row, *(f"{x:.3f}" for x in found), f"mean {np.mean(found):.3f}", flush=True)


def large(runs=1):
    for row in LARGE:
        print(*row, end="")
        for name, solver in ("panmix", by_rounds), ("pycma", lambda f, _: by_pycma(f)):
            found = [share(solver, *row, first, every=2) for first in FIRSTS[:runs]]
            print(f"  {name} {np.mean(found):.3f}", end="", flush=True)
        print()
