"""The simple GA: one generation by hand on x², and then the book's run on x¹⁰."""

import numpy as np
from attrs import evolve
from matplotlib import pyplot

from panmix_binary import Unsigned
from panmix_operators import cross_at, probabilities
from panmix_problems.curves import x10
from panmix_recipes import sga
from panmix_report import Pedigree, PopulationReport, plot_convergence

genome = Unsigned([5])


def show(title, genes):
    fitness = genome.decode(genes)[:, 0] ** 2.0
    print(f"{title}, sum {fitness.sum():g}")
    for bits, value, copies in zip(genes, fitness, 4 * probabilities(fitness), strict=True):
        print(f"  {''.join(map(str, bits * 1))}  {value:3g}  expects {copies:.3f} copies")


# The wheel's spins and the cuts are those that the book drew.
parents = genome.encode([[13], [24], [8], [19]])
show("Parents", parents)
show("Children", cross_at(parents[[[0, 1], [1, 3]]], cuts=[4, 2]).reshape(4, 5))

problem, algorithm = x10(), sga(size=30, crossover=0.6, mutation=0.0333)
traced = evolve(algorithm, replacement=Pedigree(algorithm.replacement))
problem.solve(traced, generations=1, seed=1, plugins=[PopulationReport()])

runs = [problem.solve(algorithm, generations=20, seed=seed) for seed in range(50)]
for measure in ("best", "mean"):
    curve = np.median([getattr(run.history, measure) for run in runs], axis=0)
    print(f"Median {measure} in generations 0, 7 and 20:", curve[[0, 7, 20]].round(3))

figure, axes = pyplot.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
for ax, measure in zip(axes, ("best", "mean"), strict=True):
    plot_convergence(runs, measure, ax=ax)
figure.suptitle("The simple GA on x¹⁰: median and quartiles of 50 runs")
figure.savefig("simple_ga.png")
