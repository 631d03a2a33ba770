import tracemalloc

import numpy as np
import pytest

import panmix
from panmix import GA, Batch, Context, Population
from panmix_binary import Bits, FixedPoint, Letters, Unsigned
from panmix_niching import Clearing, Sharing
from panmix_operators import Tournament, Truncation
from panmix_real import Choice, Float, Int, MultiScale, Real, Space

LINE = Real([(0, 10)])


def shaped(transform, genome, x, fitness=None, seed=1):
    fitness = np.ones(len(x)) if fitness is None else np.array(fitness, float)
    population = Population(genome.encode(x), fitness[:, None], np.zeros(len(x)))
    return transform.transform(fitness, population, Context(genome, seed))


def distance(genome, a, b, kind="phenotype"):
    """Read from what the pair gets: 1 / (2 - distance / radius)."""
    return 2 * (2 - 1 / shaped(Sharing(radius=2, distance=kind), genome, [a, b])[0])


def test_triangular_and_power_law_sharing():
    x = [[0], [0.5], [5]]
    assert shaped(Sharing(0.1), LINE, x, [3, 6, 2]) == pytest.approx([2, 4, 2])
    assert shaped(Sharing(0.1, power=2), LINE, x, [7, 14, 2]) == pytest.approx([4, 8, 2])


def test_costs_are_measured_from_the_worst_so_that_a_crowd_never_pays():
    assert shaped(Sharing(), LINE, [[1], [1], [5], [9]], [-1, -1, -1, -5]).tolist() == [2, 2, 4, 0]


MIXED = Space(rate=Float(1e-4, 1, log=True), k=Int(0, 10), c=Choice(["a", "b", "c"]))
BASE = {"rate": 1e-4, "k": 0, "c": "a"}


@pytest.mark.parametrize(
    ("genome", "a", "b", "expected"),
    [
        (Real([(0, 1), (0, 1e6)]), [0, 0], [0.5, 5e5], 0.5),
        (Real([(0, 1), (3, 3)]), [0, 3], [1, 3], 1),
        (FixedPoint([(0, 7)], bits=3), [3], [4], 1 / 7),
        (Unsigned([3]), [3], [4], 1 / 7),
        (Bits(4), "0000", "0100", 0.25),
        (Letters(2, "ACGT"), "AA", "AT", 0.5),
        (Letters(2, 9), [0, 0], [0, 1], 0.5),
        (MIXED, BASE, BASE | {"c": "b"}, 3**-0.5),
        (MIXED, BASE, BASE | {"c": "c"}, 3**-0.5),
        (MIXED, BASE, BASE | {"rate": 1e-2}, 0.5 * 3**-0.5),
    ],
)
def test_distances_are_relative_to_each_range(genome, a, b, expected):
    assert distance(genome, a, b) == pytest.approx(expected)


def test_distance_by_genotype_and_by_function():
    genome = FixedPoint([(0, 7)], bits=3)
    assert distance(genome, [3], [4], "genotype") == pytest.approx(1)
    assert distance(genome, [3], [4], lambda a, b: abs(a[0] - b[0]) / 4) == pytest.approx(0.25)


def test_distance_by_objectives_survives_failures():
    scores = np.array([[0, 0], [0, 0], [1, 9], [-np.inf, -np.inf]])
    population = Population(np.zeros((4, 1)), scores, np.array([0, 0, 0, np.inf]))
    shared = Sharing(distance="objectives").transform(np.r_[1.0, 1, 1, 0], population, None)
    assert shared[0] == shared[1] <= 0.5 and shared[2:].tolist() == [1, 0]


def test_bad_distances_are_refused():
    with pytest.raises(ValueError, match=r"distance must be one of .* got 'hamming'"):
        Sharing(distance="hamming")
    with pytest.raises(ValueError, match="a function of two individuals"):
        Sharing(distance=lambda a: 1)
    with pytest.raises(ValueError, match="0 or more"):
        distance(LINE, [1], [2], lambda a, b: np.nan)


@pytest.mark.parametrize("variables", [1, 3, 12])
def test_the_index_misses_no_neighbour(variables):
    x = np.random.default_rng(1).random((700, variables)) ** 3
    apart = np.sqrt(((x[:, None] - x) ** 2).mean(axis=2))
    crowd = np.maximum(1 - apart / 0.3, 0).sum(axis=1)
    assert shaped(Sharing(0.3), Real([(0, 1)] * variables), x) == pytest.approx(1 / crowd, 1e-6)


@pytest.mark.parametrize("genome", [LINE, Bits(20)])
def test_no_square_matrix_is_held(genome):
    x = genome.sample(5000, np.random.default_rng(1))
    shaped(Sharing(), genome, x[:300])  # So that imports are not counted.
    tracemalloc.start()
    shaped(Sharing(), genome, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000**2


def test_clearing_leaves_the_best_of_each_niche():
    x, fitness = [[0], [0.6], [1.2], [0.1], [9]], [9, 8, 7, 6, 1]
    assert shaped(Clearing(0.1), LINE, x, fitness).tolist() == [9, 0, 7, 0, 1]
    assert shaped(Clearing(0.1, winners=2), LINE, x, fitness).tolist() == [9, 8, 7, 0, 1]
    costs = shaped(Clearing(0.1), LINE, x, np.array(fitness) - 100)
    assert costs[[1, 3]].max() < costs[[0, 2, 4]].min()


def test_clearing_favours_no_position_among_equals():
    winners = [shaped(Clearing(), LINE, [[1]] * 3, seed=seed).argmax() for seed in range(300)]
    assert np.bincount(winners).min() > 70


def test_clearing_keeps_every_peak():
    parts = {"selection": Tournament(), "operators": MultiScale(), "replacement": Truncation()}
    ga = GA(size=40, fitness=Clearing(0.1), **parts)
    waves = Batch(lambda x: x[:, 0] / 9 - np.sin(np.pi * x[:, 0] / 2) ** 2)
    x = panmix.minimize(waves, LINE, ga, generations=40, seed=1).population.x
    assert np.abs(x - [1, 3, 5, 7, 9]).min(axis=0).max() < 0.1


@pytest.mark.parametrize(("variables", "radius"), [(1, 0.002), (3, 0.08), (12, 0.25)])
def test_clearing_in_blocks_is_clearing_one_by_one(variables, radius):
    x = np.random.default_rng(1).random((600, variables))
    close, winners = np.sqrt(((x[:, None] - x) ** 2).mean(axis=2)) < radius, []
    for row in range(len(x)):
        if not close[row, winners].any():
            winners.append(row)
    fitness = shaped(Clearing(radius), Real([(0, 1)] * variables), x, np.arange(600, 0, -1))
    assert np.flatnonzero(fitness).tolist() == winners
