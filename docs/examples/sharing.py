"""Sharing keeps a population on five peaks, where the simple GA ends on one or two.

An argument sets the number of seeds.
"""

import sys

import numpy as np
from attrs import evolve
from matplotlib import pyplot

from panmix import GA
from panmix_niching import Sharing
from panmix_operators import Generational, OnePoint, StochasticRemainder
from panmix_problems.peaks import decreasing_peaks, equal_peaks
from panmix_report import plot_landscape

SEEDS = range(int(sys.argv[1]) if sys.argv[1:] else 10)
plain = GA(
    size=100,
    selection=StochasticRemainder(),
    operators=[OnePoint(rate=0.9)],
    replacement=Generational(elites=0),
)
METHODS = {"without sharing": plain, "with sharing": evolve(plain, fitness=[Sharing(radius=0.1)])}
PROBLEMS = {"Equal peaks": equal_peaks(), "Decreasing peaks": decreasing_peaks()}

figure, axes = pyplot.subplots(2, 2, figsize=(9, 4.6), sharex=True, layout="constrained")
for row, (peaks, problem) in zip(axes, PROBLEMS.items(), strict=True):
    for ax, (name, method) in zip(row, METHODS.items(), strict=True):
        ends = [problem.solve(method, generations=100, seed=seed).population for seed in SEEDS]
        counts = np.array([np.histogram(end.x, bins=5, range=(0, 1))[0] for end in ends])
        held = (counts > 0).sum(axis=1).mean()
        print(f"{peaks} {name}: {held} held, by {counts.mean(axis=0).round()} individuals")
        plot_landscape(problem.objective, [(0, 1)], ends[0], ax=ax).set_title(f"{peaks} {name}")
figure.savefig("sharing.png")
