from itertools import zip_longest

import numpy as np
import pytest

import panmix
from covering import check_in_turn
from panmix import Batch, Mutation, Score
from panmix_binary import Bits, Subset
from panmix_permutation import Permutation
from panmix_real import Branch, Float, Int, Real, Repeated, Space, WithOperators
from panmix_recipes import default
from small_runs import Counted

SPACE = Space(order=Permutation(8), on=Bits(10), x=Real([(-2, 2)] * 6))


def valley(p):
    x = p["x"]
    narrow = (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)
    return narrow + (p["order"] != np.arange(8)).sum(axis=1) + p["on"].sum(axis=1)


@pytest.mark.slow
def test_the_real_numbers_are_climbed_to_the_bottom_of_a_narrow_valley():
    limits = {"evaluations": 3000, "target": 1e-7}
    runs = [panmix.minimize(Batch(valley), SPACE, **limits, seed=s) for s in range(3)]
    assert np.median([run.value for run in runs]) < 1e-6


def test_a_constraint_across_parts_is_met_on_its_boundary():
    def f(p):
        return Score(p["x"] @ p["x"] + 0.3 * len(p["picks"]), [3 - p["x"].sum() - len(p["picks"])])

    space = Space(picks=Subset(9, (0, 2)), x=Real([(0, 2)] * 4))
    start = [{"picks": [], "x": [0.75] * 4}]  # Any item makes this worse, until x has followed.
    limits = {"evaluations": 3000, "target": 0.85 + 1e-5}
    runs = [panmix.minimize(f, space, start=start, **limits, seed=s) for s in range(5)]
    assert all(run.feasible for run in runs)
    assert np.median([run.value for run in runs]) < 0.85 + 1e-4


def test_a_part_is_changed_only_by_the_operators_that_were_set_for_it():
    turned = WithOperators(Permutation(6), Mutation(lambda x, rng: np.roll(x, 1)))
    f = Counted(lambda p: p["order"] @ np.arange(6) + p["x"])
    start = [{"order": np.arange(6), "x": x} for x in np.linspace(0.1, 1, 10)]
    panmix.minimize(f, Space(order=turned, x=Float(0, 1)), start=start, evaluations=200, seed=1)
    assert {tuple(p["order"]) for p in f.x} == {tuple(np.roll(range(6), k)) for k in range(6)}


def test_branches_and_lists_are_searched():
    def f(p):
        if p["kind"] == "bits":
            return 3 + p["on"].sum()
        return sum(abs(a - b) for a, b in zip_longest(p["layers"], [2, 9, 4], fillvalue=0)) / 30

    layers = Space(layers=Repeated(Int(1, 10), length=(1, 6)))
    space = Space(kind=Branch(bits=Space(on=Bits(5)), stack=layers))
    start = [{"kind": "bits", "on": [1] * 5}] * 10
    result = panmix.minimize(f, space, start=start, evaluations=1500, target=0, seed=1)
    assert result.x == {"kind": "stack", "layers": [2, 9, 4]}


def test_the_items_of_a_list_move_alone_and_make_up_for_one_that_is_dropped():
    f, coins = (lambda x: 9 * abs(sum(x) - 15) + len(x)), Repeated(Int(1, 5), (3, 4))
    start = [[3, 5, 3, 4]] * 10
    for seed in range(3):
        assert panmix.minimize(f, coins, start=start, target=3, seed=seed).x == [5, 5, 5]


def test_an_item_is_changed_only_by_the_operators_that_were_set_for_it():
    doubled = WithOperators(Int(1, 64), Mutation(lambda x, rng: 2 * x))
    f, space = Counted(lambda p: -sum(p["sizes"])), Space(sizes=Repeated(doubled, 2))
    start = [{"sizes": [2**i, 2**j]} for i in range(4) for j in range(3)]
    panmix.minimize(f, space, start=start, target=-128, seed=1)
    assert {size for p in f.x for size in p["sizes"]} == {2**k for k in range(7)}


def test_it_conforms():
    check_in_turn(2, default(SPACE, evaluations=600), SPACE)  # Constrained and failing.
