import numpy as np

from panmix import GA, Batch, Chain, Crossover, Each, Mutation, OneOf
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, OnePoint, Tournament, Uniform
from specimens import Specimen


def ga(size=20):
    operators = [OnePoint(), BitFlip()]
    return GA(size=size, selection=Tournament(), operators=operators, replacement=Generational())


def rotate(x, rng):
    return np.roll(x, rng.integers(len(x)))


def extremes(a, b, rng):
    return a & b, a | b


SPECIMENS = {
    "algorithms/ga": lambda n: Specimen(ga(), Bits(n)),
    "evaluators/batch": lambda n: Specimen(lambda f: Batch(lambda x: list(map(f, x))), Bits(n)),
    "evaluators/each": lambda n: Specimen(Each, Bits(n)),
    "operators/chain": lambda n: Specimen(Chain([OnePoint(), BitFlip()]), Bits(n)),
    "operators/crossover": lambda n: Specimen(Crossover(extremes, needs="bits"), Bits(n)),
    "operators/mutation": lambda n: Specimen(Mutation(rotate, 0.5, needs="bits"), Bits(n)),
    "operators/one-of": lambda n: Specimen(OneOf([Uniform(), BitFlip()], [3, 1]), Bits(n)),
}
