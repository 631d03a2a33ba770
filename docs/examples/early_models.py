"""Five small models from the book's history and theory, each checked against an exact answer."""

from itertools import product

import numpy as np
from scipy.stats import ttest_ind

import panmix
from panmix import GA, Batch
from panmix_binary import Bits, FixedPoint
from panmix_diploid import AlleleMutation, FixedDominance, Meiosis
from panmix_operators import Generational, OnePoint, StochasticUniversal
from panmix_real import Real

rng = np.random.default_rng(1)
PROPORTIONAL = {"selection": StochasticUniversal(), "replacement": Generational(elites=0)}


# Fraser (1960): only those whose phenotype lies between -1 and 1 become parents.
def acceptable(x):
    a, q, c = x.T
    return abs(a + q * a * abs(a) + c * a**3) <= 1


genome = FixedPoint([(-2, 2)] * 3, bits=5)
exact = acceptable(np.array(list(product(np.linspace(-2, 2, 32), repeat=3)))).mean()
ga = GA(size=2000, operators=OnePoint(), **PROPORTIONAL)
shares = panmix.maximize(Batch(acceptable), genome, ga, generations=10, seed=1).history.mean
print(
    f"Fraser: {exact:.3f} of all strings pass, {shares[0]:.3f} at first, {shares[-1]:.3f} at last"
)
assert abs(shares[0] - exact) < 0.04 and shares[-1] > 0.9


# Box (1957): try the corners of a small square, and move only on a significant gain.
class EvolutionaryOperation:
    def start(self, ctx):
        return (yield np.zeros((1, 2)))

    def step(self, population, ctx):
        points = population.genes + 0.5 * np.array([(0, 0), *product((-1, 1), repeat=2)])
        trials = yield ctx.genome.confine(points).repeat(8, axis=0)
        yields = trials.scores.reshape(5, 8)
        best = yields.mean(axis=1).argmax()
        gain = ttest_ind(yields[best], yields[0], alternative="greater").pvalue < 0.01
        return trials.take([8 * best if gain else 0])


for slope in 1, 0:
    process = Batch(lambda x, slope=slope: rng.normal(slope * (x[:, 0] - x[:, 1]), 0.4))
    plant = Real([(-5, 5)] * 2)
    result = panmix.maximize(process, plant, EvolutionaryOperation(), generations=15, seed=1)
    [point] = result.population.x
    print(f"Box: on a slope of {slope}, the operating point ends at {point}")
    assert abs(point - slope * np.array([5, -5])).max() <= 1


# Division of labour: nurturing n and hunting h share the time, and doing both wastes n × h of it.
def survival(nurturing):
    return nurturing.sum() * ((1 - nurturing) / (1 + nurturing)).sum() / len(nurturing)


alone, pair = (
    panmix.maximize(survival, Real([(0, 1)] * n), evaluations=600, seed=1) for n in (1, 2)
)
print(f"Labour: {alone.value:.4f} alone, and {pair.value:.4f} for a pair at {pair.x}")
assert np.allclose([alone.value, pair.value], [3 - 8**0.5, 0.5], atol=1e-4)


# The shared bandit: those who choose an arm divide its payoff.
def payoffs(x):
    arms = x[:, 0].astype(int)
    return np.take([25, 75], arms) / np.bincount(arms)[arms]


ga = GA(size=100, operators=[], **PROPORTIONAL)
queue = panmix.maximize(Batch(payoffs), Bits(1), ga, generations=10, seed=1).population.x.sum()
print(f"Bandit: {queue} of 100 players choose the arm that pays 75 of 100")
assert abs(queue - 75) <= 1


# Brindle (1981): dominance that depends on the population, on chance or on fitness.
# The objective gets both chromosomes of a whole generation, and expresses them itself.
class Unexpressed(FixedDominance):
    def decode(self, genes):
        return genes


def either(pairs, second):
    return pairs[np.arange(len(pairs)), second.astype(int)]


def majority(pairs, dominant):
    return pairs.sum(axis=1) + dominant >= 2


SCHEMES = {
    "by frequency": lambda x: majority(x, rng.random(x[:, 0].shape) < x.mean(axis=(0, 1))),
    "by majority": lambda x: majority(x, x.mean(axis=(0, 1)) > 0.5),
    "random chromosome": lambda x: either(x, rng.random(len(x)) < 0.5),
    "fitter chromosome": lambda x: either(x, x[:, 1].sum(axis=1) > x[:, 0].sum(axis=1)),
}
# Where a quarter of the alleles are ones, these are the odds that a heterozygote shows its one.
HALF_CARRIERS = np.array([[[False], [True]], [[False], [False]]] * 5000)
ga = GA(
    size=40, operators=[Meiosis(OnePoint()), AlleleMutation(0.005)], replacement=Generational(0)
)
for (name, express), odds in zip(SCHEMES.items(), [0.25, 0, 0.5, 1], strict=True):
    assert abs(express(HALF_CARRIERS)[::2].mean() - odds) < 0.03
    ones = Batch(lambda x, express=express: express(x).sum(axis=1))
    result = panmix.maximize(ones, Unexpressed(Bits(30)), ga, generations=40, seed=1)
    print(f"Brindle, {name}: {result.history.mean[-1]:.1f} of 30 ones show")
