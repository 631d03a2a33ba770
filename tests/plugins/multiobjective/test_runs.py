import numpy as np
import pytest
from attrs import evolve

import panmix
from panmix import Batch, Score
from panmix_multiobjective import (
    Archived,
    GoalDistance,
    WeightedSum,
    hypervolume,
    nsga2,
    nsga3,
    vega,
)
from panmix_real import SBX, Polynomial, Real

SQUARE, OPERATORS = Real([(0, 1)] * 2), [SBX(), Polynomial()]


def bowl(x):
    """Its front is (t, (1 - t)²), where the second variable is 0."""
    return np.column_stack([x[:, 0], (1 - x[:, 0]) ** 2]) + x[:, 1:]


def solve(algorithm, f=bowl, optimize=panmix.minimize, generations=40):
    return optimize(Batch(f), SQUARE, algorithm, objectives=2, generations=generations, seed=1)


@pytest.mark.parametrize("recipe", [nsga2, nsga3])
def test_the_front_is_reached_and_covered(recipe):
    t, above = solve(recipe(30, OPERATORS)).front.x.T
    assert above.max() < 0.02 and np.diff(np.sort(np.r_[0, t, 1])).max() < 0.2


@pytest.mark.parametrize("algorithm", [nsga2(20, OPERATORS), Archived(nsga2(10, OPERATORS), 15)])
def test_swapping_objectives_only_swaps_the_columns(algorithm):
    plain, swapped = solve(algorithm).front, solve(algorithm, lambda x: bowl(x)[:, ::-1]).front
    assert sorted(plain.values.tolist()) == sorted(swapped.values[:, ::-1].tolist())


@pytest.mark.parametrize("recipe", [nsga2, nsga3])
def test_neither_direction_nor_units_matter(recipe):
    algorithm = Archived(recipe(10, OPERATORS), 15)
    other = solve(algorithm, lambda x: bowl(x) * [-1024, -0.125], panmix.maximize)
    assert np.array_equal(solve(algorithm).front.x, other.front.x)


def test_a_constraint_cuts_the_front():
    front = solve(nsga2(30, OPERATORS), lambda x: Score(bowl(x), 0.6 - x[:, 0])).front
    assert front.feasible.all() and 0.6 <= front.x[:, 0].min() < 0.62


@pytest.mark.parametrize(
    ("fitness", "t"), [(WeightedSum([1, 2]), 0.75), (GoalDistance([0, 0]), 0.41)]
)
def test_a_blend_aims_at_one_point(fitness, t):
    last = solve(evolve(nsga2(30, OPERATORS), fitness=fitness)).population
    assert np.median(last.x, axis=0) == pytest.approx([t, 0], abs=0.02)


def test_an_archive_with_room_holds_the_best_front_ever_evaluated():
    seen = []

    def f(x):
        seen.append(bowl(x))
        return seen[-1]

    front = solve(Archived(vega(10, OPERATORS), size=1000), f).front
    assert hypervolume(front.values, [2, 2]) == hypervolume(np.concatenate(seen), [2, 2])


def test_an_archive_is_bounded_and_leaves_the_search_alone():
    alone = solve(nsga2(10, OPERATORS)).population
    archived = solve(Archived(nsga2(10, OPERATORS), size=25))
    assert 25 <= len(archived.front) <= 35 and np.array_equal(archived.population.x, alone.x)


def test_bad_compositions_are_refused_before_any_evaluation():
    for fitness in (WeightedSum([1, 2, 3]), GoalDistance([1])):
        with pytest.raises(ValueError, match="one number for each of objectives=2"):
            solve(Archived(evolve(nsga2(10, OPERATORS), fitness=fitness)), pytest.fail)
    with pytest.raises(ValueError, match="at most 255 objectives"):
        panmix.minimize(pytest.fail, SQUARE, nsga2(10, OPERATORS), objectives=256)
    with pytest.raises(ValueError, match="give operators"):
        nsga2(10)
    with pytest.raises(ValueError, match="above 0 for some objective"):
        WeightedSum([0, 0])


@pytest.mark.parametrize(
    ("plain", "mixed"),
    [
        (None, None),
        (nsga3(10, OPERATORS),) * 2,
        (vega(10, OPERATORS),) * 2,
        (panmix.GA(size=10, fitness=WeightedSum([1, 2])),) * 2,
        [panmix.GA(size=10, fitness=GoalDistance([0.1, level])) for level in (0.2, -0.2)],
    ],
)
def test_each_objective_may_have_its_own_direction(plain, mixed):
    f, goals = Batch(lambda x: bowl(x) * [1, -1]), {"cost": "min", "life": "max"}
    other = panmix.minimize(f, SQUARE, mixed, objectives=goals, generations=10, seed=1)
    assert np.array_equal(solve(plain, generations=10).front.x, other.front.x)


def test_an_archive_keeps_what_a_step_found_before_the_run_ended():
    class Sweep:
        def start(self, ctx):
            for t in np.linspace(0, 1, 50):
                population = yield np.array([[t, 0]])
            return population

        step = start

    result = panmix.minimize(Batch(bowl), SQUARE, Archived(Sweep()), objectives=2, evaluations=30)
    assert len(result.front) == 30
