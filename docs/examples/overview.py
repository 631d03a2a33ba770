"""The picture in the README: four kinds of problem, each solved with the defaults.

An argument sets the number of seeds in the first panel.
"""

import sys

import numpy as np
from matplotlib import pyplot

import panmix
from panmix_niching import find_optima
from panmix_problems.fronts import zdt
from panmix_real import Real
from panmix_recipes import plain_ga
from panmix_report import compare, plot_convergence, plot_front, plot_landscape, plot_tour
from panmix_tsp import solve

SEEDS = int(sys.argv[1]) if sys.argv[1:] else 9


@panmix.Batch
def rosenbrock(x):
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


@panmix.Batch
def rastrigin(x):
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


pyplot.rcParams.update({"font.size": 9, "axes.spines.top": False, "axes.spines.right": False})
figure, (first, second, third, fourth) = pyplot.subplots(
    1, 4, figsize=(12, 2.9), layout="constrained"
)

space = Real([(-5, 5)] * 10)
entrants = {"default": None, "plain GA": plain_ga(space, 3000)}
runs = compare(rosenbrock, space, entrants, evaluations=3000, seeds=SEEDS)
plot_convergence(runs, ax=first).set_title("Rosenbrock, 10 variables")

bounds = [(-2.5, 2.5)] * 2
optima = find_optima(rastrigin, Real(bounds), evaluations=10_000, seed=1)
plot_landscape(rastrigin, bounds, optima, ax=second).set_title("Many optima")

plot_front(zdt(3).solve(evaluations=15_000, seed=1), ax=third).set_title("Two objectives: ZDT3")

cities = np.random.default_rng(1).integers(10_000, size=(200, 2))
plot_tour(solve(cities, seed=1), cities, ax=fourth).set_title("A tour of 200 cities")
fourth.set_axis_off()

figure.savefig("overview.png", dpi=100)
