"""Niching on composite genomes, and on a third party's plain ones."""

import numpy as np
import pytest

import panmix
from covering import check_in_turn
from panmix import GA, Context, Population
from panmix_binary import Bits, Subset
from panmix_niching import (
    Clearing,
    Crowding,
    DeterministicCrowding,
    HillValley,
    RestrictedTournament,
    Sharing,
    find_optima,
)
from panmix_permutation import Permutation
from panmix_real import Branch, Float, Int, Repeated, Space


class Plain:
    def decode(self, genes):
        return genes

    def encode(self, x):
        return np.array(x, self.sample(1, np.random.default_rng(0)).dtype)


class Square(Plain):
    traits, bounds = ("reals",), ((-2, 2), (-2, 2))

    def sample(self, n, rng):
        return rng.uniform(-2, 2, (n, 2))


class Word(Plain):
    traits, letters = ("string", "letters"), 3

    def sample(self, n, rng):
        return rng.integers(0, 3, (n, 4))


class Lattice(Plain):
    def sample(self, n, rng):
        return rng.integers(-9, 10, (n, 2))

    def operators(self):
        def step(x, rng):
            return (x + rng.permutation([0, rng.choice([-1, 1])])).clip(-9, 9)

        return [panmix.Mutation(step)]


class Jittered(Plain):
    """Its individuals are tuples, and it has no bounds."""

    def sample(self, n, rng):
        return rng.uniform(-2, 2, (n, 2))

    def decode(self, genes):
        return [tuple(row) for row in genes.tolist()]

    def operators(self):
        return [panmix.Mutation(lambda x, rng: x + rng.normal(0, 0.1, 2))]


def two_wells(x):
    return (abs(x[0]) - 1) ** 2 + x[1] ** 2


MODEL = Branch(a=Space(u=Float(0, 1)), b=Space(v=Float(0, 1), w=Float(0, 1)))
PARTS = Space(x=Float(-2, 2), bits=Bits(4), order=Permutation(3))
LIST = Repeated(Int(0, 4), length=(1, 3))


def by_model(p):
    return (p["u"] - 0.25) ** 2 if p["branch"] == "a" else (p["v"] - 0.5) ** 2 + p["w"] + 0.01


def by_parts(p):
    return (abs(p["x"]) - 1) ** 2 + p["bits"].sum() + (p["order"] != [2, 0, 1]).sum()


PROBLEMS = {  # With a view of an optimum, and what that is for each.
    "bounded": (Square(), two_wells, lambda x: round(x[0], 5), [-1, 1]),
    "letters": (Word(), lambda x: -max((x == 0).sum(), (x == 2).sum()), sum, [0, 8]),
    "lattice": (Lattice(), lambda x: two_wells(x / 5), tuple, [(-5, 0), (5, 0)]),
    "jittered": (Jittered(), two_wells, lambda x: round(x[0], 1), [-1, 1]),
    "parts": (PARTS, by_parts, lambda p: round(p["x"], 5), [-1, 1]),
    "subset": (Subset(12, 3), lambda x: -abs(x.sum() - 16.5), tuple, [(0, 1, 2), (9, 10, 11)]),
    "branch": (MODEL, by_model, lambda p: round(p.get("u", 9), 5), [0.25]),
    "list": (
        LIST,
        lambda x: 9 * (len(x) != 2) + np.var(x) - abs(np.mean(x) - 2),
        tuple,
        [(0, 0), (4, 4)],
    ),
}


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.slow
def test_find_optima_gives_each_optimum_once(name):
    genome, f, view, expected = PROBLEMS[name]
    found = find_optima(f, genome, evaluations={"parts": 6000, "list": 800}.get(name, 2000), seed=1)
    best = found[found.values < found.values[0] + 1e-3]
    assert sorted(view(optimum.x) for optimum in best) == expected
    assert len(found) <= len(expected) + (name == "branch") and found.converged.all()


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(
    "parts",
    [
        {"fitness": Sharing()},
        {"fitness": Clearing()},
        {"replacement": Crowding(gap=0.5)},
        {"replacement": DeterministicCrowding()},
        {"replacement": RestrictedTournament()},
    ],
    ids=str,
)
def test_every_niche_method_runs_and_keeps_variety(name, parts):
    genome, f, *_ = PROBLEMS[name]
    values = panmix.minimize(
        f, genome, GA(size=20, **parts), generations=5, seed=1
    ).population.values
    assert len(values) == 20 and np.ptp(values) > 0


@pytest.mark.parametrize(("at", "genome"), [*enumerate([PARTS, Lattice(), MODEL])])
def test_hill_valley_conforms(at, genome):
    check_in_turn(at, HillValley(), genome)


def distance(genome, genes):
    """Read from what the pair gets: 1 / (2 - distance / radius)."""
    pair = Population(genes, np.ones((2, 1)), np.zeros(2))
    return 2 * (2 - 1 / Sharing(radius=2).transform(np.ones(2), pair, Context(genome))[0])


BASE = {"x": -2, "bits": "0000", "order": [0, 1, 2]}


@pytest.mark.parametrize(
    ("genome", "a", "b", "square"),
    [
        (PARTS, BASE, BASE | {"x": 0}, 0.5**2 / 8),
        (PARTS, BASE, BASE | {"bits": "0110", "order": [1, 2, 0]}, (4 * 0.5**2 + 3) / 8),
        (MODEL, {"branch": "a", "u": 0}, {"branch": "a", "u": 0.5}, 0.5**2 / 2),
        (MODEL, {"branch": "a", "u": 0}, {"branch": "b", "v": 0, "w": 0}, 1),
        (LIST, [1, 4], [1, 2], 0.5**2 / 2),
        (Subset(9, 4), [1, 2, 3, 4], [0, 1, 2, 3], 0.25**2),
        (Subset(9, (0, 4)), [5], [0, 5, 8], (2 / 3) ** 2),
        (LIST, [0], [0, 0, 0], 2 / 3),
        (Repeated(MODEL, (0, 2)), [], [], 0),
    ],
)
def test_distances_are_the_root_mean_square_over_the_parts(genome, a, b, square):
    assert distance(genome, genome.encode([a, b])) == pytest.approx(square**0.5)


def test_two_codings_of_one_individual_coincide():
    genes = MODEL.encode([{"branch": "a", "u": 0.3}] * 2)
    genes[1, 2:] = 1 - genes[0, 2:]
    assert MODEL.decode(genes)[0] == MODEL.decode(genes)[1] and distance(MODEL, genes) == 0
    assert distance(Subset(9, 3), np.array([[1, 4, 7], [7, 1, 4]])) == 0
