"""Three short problems of Epstein's course, each checked against an exact answer."""

from itertools import product

import numpy as np

import panmix
from panmix import GA, Batch, Score
from panmix_binary import Bits
from panmix_operators import DiscontinuousPenalty
from panmix_real import Choice, Real, Space

# Capital budgeting: each plant carries out one proposal, a (cost, revenue), within a budget of 5.
PROPOSALS = {
    "first": [(0, 0), (1, 5), (2, 6)],
    "second": [(0, 0), (2, 8), (3, 9), (4, 12)],
    "third": [(0, 0), (1, 4)],
}


def revenue(plan):
    cost, income = np.sum([PROPOSALS[plant][choice] for plant, choice in plan.items()], axis=0)
    return Score(income, constraints=[cost - 5])


plans = Space(**{plant: Choice(range(len(offers))) for plant, offers in PROPOSALS.items()})
result = panmix.maximize(revenue, plans, evaluations=200, seed=1)
totals = [np.sum(plan, axis=0) for plan in product(*PROPOSALS.values())]
incomes = [income for cost, income in totals if cost <= 5]
print(f"Budget: {result.x} earns {result.value:g}")
assert (result.value, max(incomes), incomes.count(18)) == (18, 18, 2)


# An estimated penalty bound: a rough run with a huge bound supplies the bound for the real one.
def bowl(point):
    x, y = point
    return Score(y**2 + x**2 + y - x + 1, constraints=[x - y])


def penalised(bound, generations):
    ga = GA(size=50, fitness=DiscontinuousPenalty(bound))
    return panmix.minimize(bowl, Real([(-1, 1)] * 2), ga, generations=generations, seed=1)


rough = penalised(1e6, generations=1).population
bound = rough.values[rough.x[:, 0] <= rough.x[:, 1]].max()
result = penalised(bound, generations=60)
print(f"Penalty: the bound is {bound:.2f}, and the least value {result.value:.4f}")
assert result.feasible and result.value < 1.01  # The optimum is 1, on the boundary.


# Test images: which 4 × 4 image does a black box, here a median filter, change most?
def change(rows):
    images = rows.reshape(-1, 4, 4)
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)), mode="edge")
    lit = sum(padded[:, i : i + 4, j : j + 4] for i, j in np.ndindex(3, 3))
    return ((lit >= 5) != images).sum(axis=(1, 2))


result = panmix.maximize(Batch(change), Bits(16), evaluations=3000, target=16, seed=1)
worst = change(np.arange(2**16)[:, None] >> np.arange(16) & 1).max()
print(f"Test image: {result.value:g} pixels change, and at most {worst} can")
print(result.x.reshape(4, 4).astype(int))
assert result.value == worst
