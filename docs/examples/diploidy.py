"""Diploids follow an oscillating knapsack, and haploids do not. An argument sets the seeds."""

import sys

import numpy as np
from matplotlib import pyplot

from panmix_problems.oscillating import PeriodEnds, oscillating_knapsack

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 3)
SCHEMES = {"Haploid": "none", "Fixed dominance": "fixed", "Triallelic": "triallelic"}

figure, axes = pyplot.subplots(1, 3, figsize=(9, 3), sharey=True, layout="constrained")
for ax, (name, dominance) in zip(axes, SCHEMES.items(), strict=True):
    problem = oscillating_knapsack(dominance)
    ends = [PeriodEnds(problem.objective) for _ in SEEDS]
    for seed in SEEDS:
        problem.solve(generations=400, seed=seed, plugins=[ends[seed]])
    shares = np.array([end.shares for end in ends])
    generations = 15 * np.arange(1, shares.shape[1] + 1)
    late = np.median(shares[:, generations > 100].mean(axis=1))
    print(f"{name}: {late:.3f} of the optimum at the end of a period")
    ax.plot(generations, shares.mean(axis=0), ".-")
    ax.set(title=name, xlabel="generation")
axes[0].set_ylabel("best feasible value / optimum")
figure.savefig("diploidy.png")
