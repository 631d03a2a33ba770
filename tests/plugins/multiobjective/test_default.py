import numpy as np
import pytest

import panmix
from panmix import Batch
from panmix_binary import Bits, Gray, Letters
from panmix_multiobjective import hypervolume
from panmix_permutation import Permutation
from panmix_real import Choice, Float, Int, Real, Space


def front(f, genome, evaluations=2000, objectives=2):
    options = {"objectives": objectives, "evaluations": evaluations, "seed": 1}
    return panmix.minimize(f, genome, **options).front


@pytest.mark.parametrize("genome", [Real([(-9, 9)] * 3), Gray([(-9, 9)] * 3, bits=12)])
def test_numbers(genome):
    found = front(Batch(lambda x: ((x[:, None] - [[0], [1]]) ** 2).sum(axis=2)), genome)
    lengths = np.sqrt(found.values / 3)  # On the front, each row sums to 1.
    assert len(found) >= 50 and np.median(lengths.sum(axis=1)) < 1.02
    assert lengths.min(axis=0).max() < 0.1


@pytest.mark.parametrize("genome", [Bits(10), Letters(10, 2)])
def test_strings_give_the_whole_front_of_leading_ones_and_trailing_zeros(genome):
    def f(x):
        return -np.column_stack([x.cumprod(axis=1).sum(1), (1 - x[:, ::-1]).cumprod(axis=1).sum(1)])

    assert front(Batch(f), genome).values.tolist() == [[k - 10, -k] for k in range(11)]


def test_orderings():
    def f(order):
        return np.abs(order - np.arange(6)).sum(), np.abs(order[::-1] - np.arange(6)).sum()

    values = front(f, Permutation(6)).values.tolist()
    assert values[0] == [0, 18] and values[-1] == [18, 0]


def test_a_float_an_integer_and_a_category():
    def f(p):
        waste = abs(p["k"] - 4) + (p["c"] != "b")
        return p["x"] + waste, 1 - p["x"] + waste

    x = front(f, Space(x=Float(0, 1), k=Int(1, 9), c=Choice(["a", "b", "c"])), 1500).x
    assert set(x["k"]) == {4} and set(x["c"]) == {"b"} and np.ptp(x["x"]) > 0.95


def test_five_objectives_reach_every_corner_of_a_sphere():
    def f(x):
        return x[:, :5] / np.linalg.norm(x[:, :5], axis=1, keepdims=True) * (1 + x[:, 5:] ** 2)

    values = front(Batch(f), Real([(1e-3, 1)] * 5 + [(-1, 1)]), 5000, objectives=5).values
    assert np.median(np.linalg.norm(values, axis=1)) < 1.01 and values.max(axis=0).min() > 0.95


@pytest.mark.parametrize(("evaluations", "objectives"), [(1, 2), (30, 3), (200, 30)])
@pytest.mark.slow
def test_small_budgets(evaluations, objectives):
    found = front(lambda x: x, Real([(0, 1)] * objectives), evaluations, objectives)
    assert len(found) and np.array_equal(found.x, found.values)


@pytest.mark.parametrize("objectives", [2, 5])
def test_the_ends_of_a_convex_front_are_reached(objectives):
    def f(x):
        return np.square(x[:, None] - np.eye(objectives, 6)).sum(axis=2)

    values = front(Batch(f), Real([(-2, 2)] * 6), 5000, objectives).values
    assert values.min(axis=0).max() < 1e-3


@pytest.mark.slow
def test_a_small_budget_is_spent_where_a_model_points():
    def f(x):
        far = 1 + 9 * x[:, 1:].mean(axis=1)
        return np.column_stack([x[:, 0], far - np.sqrt(x[:, 0] * far)])

    found = front(Batch(f), Real([(0, 1)] * 10), 150)
    assert hypervolume(found, [1, 1]) > 0.55  # The whole front has 2/3, and random points 0.


@pytest.mark.parametrize("evaluations", [256, 1600])
@pytest.mark.parametrize("objectives", [2, 4])
def test_every_round_of_the_workers_is_full(evaluations, objectives):
    genome = Real([(0, 1)] * 5)
    run = panmix.Run(genome, objectives=objectives, evaluations=evaluations, workers=32, seed=1)
    sizes = []
    for _ in range(evaluations // 32):
        ids, x = run.ask(32)
        run.tell(ids, np.square(x[:, :objectives] - x[:, -1:]) + x[:, :objectives][:, ::-1])
        sizes.append(len(ids))
    assert np.mean(sizes) > 0.9 * 32 * (1 - 32 / evaluations)  # One round may check for noise.


class Interval:
    """A third party's genome, with no more than the trait promises."""

    traits = ("reals",)
    bounds = ((0.0, 1.0),) * 3

    def sample(self, n, rng):
        return rng.random((n, 3))

    def decode(self, genes):
        return genes

    def encode(self, x):
        return np.asarray(x, float)


@pytest.mark.parametrize("evaluations", [100, 1500])
def test_a_plain_class_as_the_genome(evaluations):
    f = Batch(lambda x: panmix.Score(x[:, :2], equalities=x.sum(axis=1) - 1.5))
    found = front(f, Interval(), evaluations)
    assert found.feasible.all() and found.values.sum(axis=1).min() < 0.55


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_equality_among_the_numbers_of_a_composite_space_is_met(by_hand):
    def f(p):
        a, b, c = p["speed"]
        gap, costs = a + b - 2 * c - p["picks"][0] / 10, [a + p["picks"].sum(), 2 - a + b]
        return panmix.Score(costs, [abs(gap) - 1e-4]) if by_hand else panmix.Score(costs, (), gap)

    space = Space(picks=Letters(4, 3), speed=Real([(0, 2)] * 3))
    front = panmix.minimize(f, space, objectives=2, evaluations=2000, seed=1).front
    assert front.feasible.all() and len(front) >= 20
    assert np.median(front.values.sum(axis=1)) < 2.1


def test_a_small_budget_crosses_local_fronts():
    def f(x):
        z = x[:, 1:] - [1.3, -2.1, 0.4, 2.6]
        far = (z * z + 8 - 8 * np.cos(9 * z)).sum(axis=1)
        return np.column_stack([x[:, 0] + far, 1 - x[:, 0] + far])

    found = front(Batch(f), Real([(0, 1)] + [(-4, 4)] * 4), 150)
    assert found.values.sum(axis=1).min() < 5  # Without coordinate moves, about 20.
