"""The conformance kit passes sound components, and says what is wrong with faulty ones."""

import random

import numpy as np
import pytest

from panmix import GA, Population, hookimpl, individuals
from panmix.testing import check_component
from panmix_binary import Bits, Letters
from panmix_operators import Tournament, Truncation, Uniform


def component(method, function, **attributes):
    return type("Faulty", (), {method: staticmethod(function), "arity": 1, **attributes})()


def flip(families, chance):
    return families ^ (chance(families.shape) < 0.2)


def check_refused(message, *arguments):
    with pytest.raises(AssertionError, match=message):
        check_component(*arguments)


OPERATORS = {
    "numpy's generator": (
        lambda families, ctx: flip(families, np.random.random),
        "Faulty uses global randomness: draw from ctx.rng",
    ),
    "Python's generator": (
        lambda families, ctx: families ^ (random.random() < 0.5),
        "Faulty uses global randomness: draw from ctx.rng",
    ),
    "an unseeded generator": (
        lambda families, ctx: flip(families, np.random.default_rng().random),
        "Faulty does not repeat from its seed: draw only from ctx.rng",
    ),
    "a lost gene": (
        lambda families, ctx: families[..., 1:],
        r"Faulty.vary must return the shape and dtype it is given, .*12\) bool, got .*11\)",
    ),
    "another dtype": (lambda families, ctx: 1 - families, r"bool, got \(2, 1, 12\) int"),
    "no return": (lambda families, ctx: None, "Faulty.vary must return .* got None"),
    "state that cannot be saved": (
        lambda families, ctx: ctx.state.update(seen=set()) or families,
        "Faulty keeps state that cannot be saved: .* keep arrays of numbers in ctx.state",
    ),
}


@pytest.mark.parametrize("fault", OPERATORS)
def test_a_faulty_operator(fault):
    vary, message = OPERATORS[fault]
    check_refused(message, component("vary", vary))


def test_an_operator_that_leaves_the_domain():
    shift = component("vary", lambda families, ctx: families + 1)
    check_refused(
        "Faulty.vary leaves the domain of Letters: letters are coded below 4", shift, Letters(6, 4)
    )


class Cooling:
    arity = 1

    def __init__(self, where):
        self.where, self.memory = where, {}

    def vary(self, families, ctx):
        memory = self.memory if self.where == "self" else getattr(ctx, self.where)
        memory["calls"] = memory.get("calls", 0) + 1
        return families ^ (ctx.rng.random(families.shape) < 0.5 / memory["calls"])


@pytest.mark.parametrize("where", ["self", "scratch"])
def test_an_operator_that_hides_state(where):
    check_refused("Cooling hides state from snapshots.* in ctx.state", Cooling(where))


def test_the_same_operator_passes_with_its_state_in_the_context():
    check_component(Cooling("state"))


def test_an_operator_for_another_genome_is_told_how_to_name_one():
    with pytest.raises(ValueError, match=r"check_component\(component, genome\)"):
        check_component(component("vary", lambda families, ctx: families, needs="reals"))


def wheel(fitness, n, ctx):
    with np.errstate(all="ignore"):
        return np.searchsorted(np.cumsum(fitness / fitness.sum()), ctx.rng.random(n)) - 1


def sort_in_place(fitness, n, ctx):
    fitness.sort()
    return np.zeros(n, int)


def negate_scores(fitness, population, ctx):
    population.scores[:] *= -1
    return fitness


def standardise(fitness, population, ctx):
    with np.errstate(all="ignore"):
        return fitness / fitness.std()


def lose_one(population, ctx):
    return (yield population.genes[1:])


def flip_in_place(population, ctx):
    population.genes[:] ^= True
    return (yield population.genes)


@pytest.mark.parametrize(
    ("method", "function", "message"),
    [
        ("select", wheel, "select must give indices from 0 to 2, got .*-1"),
        ("select", lambda fitness, n, ctx: np.arange(len(fitness)), r"in the shape \(1,\)"),
        ("select", sort_in_place, "select must not edit its arguments"),
        ("replace", lambda old, new, parents, ctx: [len(old + new)], "indices from 0 to 3"),
        ("replace", lambda old, new, parents, ctx: new, "replace must give integers"),
        ("transform", standardise, "transform must give one finite number for each"),
        ("transform", negate_scores, "transform must not edit its arguments"),
        ("pair", lambda pool, among, arity, ctx: pool, r"pair must give .* shape \(1, 2\)"),
        ("improve", lose_one, "improve must return as many as it is given"),
        ("improve", flip_in_place, "improve must not edit its arguments"),
    ],
)
def test_a_faulty_part_of_a_ga(method, function, message):
    check_refused(message, component(method, function))


class Digits:
    def sample(self, n, rng):
        return rng.integers(10, size=(n, 5))

    def decode(self, genes):
        return genes + 1

    def encode(self, x):
        return np.array(x) - 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"sample": lambda self, n, rng: rng.integers(10, size=(9, 5))}, "must give n rows"),
        ({"sample": lambda self, n, rng: np.random.randint(9, size=(n, 5))}, "global"),  # noqa: NPY002
        ({"decode": lambda self, genes: genes[:1] + 1}, "one individual for each row"),
        ({"decode": lambda self, genes: np.add(genes, 1, out=genes)}, "must not edit the genes"),
        ({"encode": lambda self, x: np.array(x)}, r"decode\(encode\(x\)\) must give x back"),
        ({"encode": lambda self, x: np.array(x) - 1.0}, "shape and dtype that sample gives"),
        ({"encode": None}, "Faulty needs the method encode"),
        ({"confine": lambda self, genes: genes.clip(0, 3)}, "sample leaves the domain"),
    ],
)
def test_a_faulty_genome(fault, message):
    check_refused(message, type("Faulty", (Digits,), fault))


class Hunt:
    def start(self, ctx):
        return (yield ctx.genome.sample(50, ctx.rng))

    def step(self, population, ctx):
        return self.start(ctx)


class Forgetful(Hunt):
    stride = 0

    def step(self, population, ctx):
        self.stride += 1
        return (yield np.roll(population.genes, self.stride, axis=1))


class Growing(Hunt):
    size = 50

    def step(self, population, ctx):
        self.size += 1
        return (yield ctx.genome.sample(self.size, ctx.rng))


class Boastful(Hunt):
    def step(self, population, ctx):
        found = yield from self.start(ctx)
        return Population(found.genes[::-1], found.scores[:1], found.violation)


def test_a_faulty_algorithm():
    check_refused("Forgetful hides state from snapshots", Forgetful)
    check_refused("Growing hides state from snapshots", Growing)
    check_refused("Boastful must return a Population with as many scores", Boastful)


class Backwards:
    def __init__(self, function):
        self.function = function

    def evaluate(self, x, ctx):
        for row in reversed(range(len(x))):
            yield [row], [self.function(individuals(x)[row])]


class Muddled(Backwards):
    def evaluate(self, x, ctx):
        yield slice(None), [self.function(each) for each in x[::-1]]


def test_a_faulty_evaluator():
    check_refused("must give each row its own score", Muddled)


def test_an_evaluator_that_is_already_made_is_told_what_to_pass():
    check_refused("pass a function or class that makes the evaluator", Backwards(sum))


class Meddler:
    @hookimpl
    def generation_ended(self, run):
        run.context.rng.random()


def test_a_faulty_observer():
    check_refused("Meddler changes the result: an observer must not draw", Meddler)


def test_something_else_is_told_what_a_component_is():
    check_refused("is no component: it has no hooks and none of sample, vary", object())
    check_refused("wrap a function of one individual in panmix.Mutation", lambda x, rng: x)


GOOD_GA = GA(size=8, selection=Tournament(), operators=Uniform(), replacement=Truncation())


@pytest.mark.parametrize("sound", [Digits, Hunt, Backwards, GOOD_GA])
def test_sound_components_pass(sound):
    check_component(sound, Bits(9))
