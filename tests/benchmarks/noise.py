"""How honest and how good the default's answer is under noise: python noise.py [RUNS]

Each problem has normal noise of deviation 1, and an optimum of 0.
"""

import sys
import warnings

import numpy as np

import panmix
from panmix_binary import Bits
from panmix_permutation import Permutation
from panmix_real import Choice, Float, Int, Real, Space

BUDGETS = 300, 3000


def bowl(x):
    return ((x - 1) ** 2 * np.linspace(1, 4, x.shape[-1])).sum(axis=-1)


def valley(x):
    return (10 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (1 - x[..., :-1]) ** 2).sum(axis=-1)


def cone(x):
    return 3 * np.abs(x - 1).sum(axis=-1)


def mixed(p):
    return 3 * (p["a"] - 1) ** 2 + (p["b"] + 2) ** 2 + np.abs(p["n"] - 7) + p["extra"]


BOX = Real([(-5, 5)] * 5)
REALS = {"bowl": bowl, "valley": valley, "cone": cone}
PROBLEMS = {name: (f, BOX) for name, f in REALS.items()} | {
    "mixed": (
        mixed,
        Space(a=Float(-5, 5), b=Float(-5, 5), n=Int(0, 20), extra=Choice([1.0, 0.0, 2.0])),
    ),
    "bits": (lambda x: (~x).sum(axis=-1), Bits(30)),
    "ordering": (lambda x: np.abs(x - np.arange(10)).sum(axis=-1) / 2, Permutation(10)),
}


def by_panmix(f, genome, budget, seed):
    """The true value, the reported less the true, and the standard error."""
    rng = np.random.default_rng([seed, budget, *repr(genome).encode(), *f.__name__.encode()])
    noisy = panmix.Batch(lambda x: (exact := np.asarray(f(x), float)) + rng.normal(size=len(exact)))
    result = panmix.minimize(noisy, genome, evaluations=budget, seed=seed)
    return f(result.x), result.value - f(result.x), result.standard_error


def by_pycma(f, budget, size, seed):
    """The true value of its final mean."""
    import cma

    rng = np.random.default_rng([seed, 2])
    options = {"bounds": [-5, 5], "popsize": size, "verbose": -9, "seed": seed + 1}
    strategy = cma.CMAEvolutionStrategy(rng.uniform(-4, 4, 5), 2, options)
    for _ in range(budget // size):
        x = strategy.ask()
        strategy.tell(x, (f(np.array(x)) + rng.normal(size=size)).tolist())
    return f(strategy.result.xfavorite)


def main(runs=300):
    print("problem, budget: reported − true; within 2 errors; true value; pycma by population")
    for name, (f, genome) in PROBLEMS.items():
        for budget in BUDGETS:
            true, gaps, errors = np.array([by_panmix(f, genome, budget, s) for s in range(runs)]).T
            line = f"{name:9}{budget:5} {gaps.mean():+.3f} {np.mean(abs(gaps) < 2 * errors):.2f}"
            peers = [
                f"{size}: {np.median([by_pycma(f, budget, size, s) for s in range(25)]):.3f}"
                for size in ((8, 16, 32) if budget < 1000 else (16, 48, 144)) * (name in REALS)
            ]
            print(line, f"{np.median(true):.3f} ", *peers, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*map(int, sys.argv[1:]))
