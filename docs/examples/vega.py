"""VEGA against nondominated ranking on Schaffer's t² and (t - 2)², whose front is 0 ≤ t ≤ 2.

An argument sets the number of seeds.
"""

import sys

import numpy as np
from attrs import evolve
from matplotlib import pyplot

from panmix_binary import BitFlip, Gray
from panmix_multiobjective import ParetoRank, VectorSelection, vega
from panmix_niching import Sharing
from panmix_operators import OnePoint, StochasticRemainder, Tournament
from panmix_problems.fronts import schaffer

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 10)
problem = evolve(schaffer(), genome=Gray([(-6, 6)], bits=16))
by_objective = vega(size=100, operators=[OnePoint(rate=0.9), BitFlip(rate=0.001)])
by_rank = evolve(by_objective, fitness=[ParetoRank()], selection=StochasticRemainder())
METHODS = {
    "VEGA by roulette": by_objective,
    "VEGA by tournament": evolve(by_objective, selection=VectorSelection(Tournament())),
    "Ranking": by_rank,
    "Ranking with sharing": evolve(by_rank, fitness=[ParetoRank(), Sharing(radius=0.02)]),
}

figure, axes = pyplot.subplots(1, 4, figsize=(9, 3), sharey=True, layout="constrained")
for ax, (name, method) in zip(axes, METHODS.items(), strict=True):
    runs = [problem.solve(method, generations=100, seed=seed) for seed in SEEDS]
    t = np.array([run.population.x[:, 0] for run in runs])
    tenths = np.array([np.histogram(row, bins=10, range=(0, 2))[0] for row in t])
    print(
        f"{name}: {tenths.sum() / t.size:.0%} on the front, {tenths[:, 3:7].sum() / t.size:.0%} "
        f"in its middle, {(tenths > 0).sum(axis=1).mean()} of its tenths held"
    )
    ax.hist(t.ravel(), bins=30, range=(-0.5, 2.5))
    ax.axvspan(0, 2, color="0.9", zorder=0)
    ax.set(title=name, xlabel="t (the front is shaded)")
axes[0].set_ylabel(f"individuals in {len(SEEDS)} runs")
figure.savefig("vega.png")
