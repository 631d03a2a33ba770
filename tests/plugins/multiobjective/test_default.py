import numpy as np
import pytest

import panmix
from panmix import Batch
from panmix_binary import Bits, Gray, Letters
from panmix_permutation import Permutation
from panmix_real import Choice, Float, Int, Real, Space


def front(f, genome, evaluations=3000, objectives=2):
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
def test_small_budgets(evaluations, objectives):
    found = front(lambda x: x, Real([(0, 1)] * objectives), evaluations, objectives)
    assert len(found) and np.array_equal(found.x, found.values)
