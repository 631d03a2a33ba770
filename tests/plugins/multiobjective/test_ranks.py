import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from panmix import Context, Population
from panmix_multiobjective import (
    CrowdedRank,
    DirectedRank,
    GoalDistance,
    ParetoRank,
    VectorSelection,
    WeightedSum,
    crowding_distances,
    directions,
    pareto_ranks,
)

PLANS = [[2, 10], [4, 6], [8, 4], [9, 5], [7, 8]]
ORDERS = [CrowdedRank(), DirectedRank(6)]
shapes = st.tuples(st.integers(1, 20), st.integers(1, 4))
tied = arrays(float, shapes, elements=st.integers(-2, 2).map(float))
extreme = arrays(float, shapes, elements=st.floats(allow_nan=False, allow_infinity=False))


def costing(costs, violation=None):
    violation = np.zeros(len(costs)) if violation is None else np.array(violation, float)
    return Population(np.arange(len(costs)), -np.array(costs, float), violation)


def rate(transform, population, seed=1):
    ctx = Context(None, seed)
    ctx.sign = -1.0
    return transform.transform(None, population, ctx)


def test_the_books_five_plans():
    assert pareto_ranks(costing(PLANS)).tolist() == [1, 1, 1, 2, 2]
    assert rate(ParetoRank(pressure=1), costing(PLANS)).tolist() == [1, 1, 1, 0.5, 0.5]


@given(tied)
def test_a_rank_is_one_more_than_the_worst_that_dominates(costs):
    ranks = pareto_ranks(costing(costs))
    dominated = (costs <= costs[:, None]).all(axis=2) & (costs < costs[:, None]).any(axis=2)
    assert (ranks == 1 + (dominated * ranks).max(axis=1)).all()


@pytest.mark.parametrize("transform", [*ORDERS, ParetoRank(), WeightedSum(), GoalDistance([0, 0])])
def test_feasible_then_least_violating_then_failed(transform):
    costs = [[0, 0], [np.inf, np.inf], [9, 9], [5, 5], [8, 8]]
    fitness = rate(transform, costing(costs, [2, np.inf, 0, 1, 0]))
    assert np.isfinite(fitness).all() and np.argsort(-fitness).tolist() == [4, 2, 3, 0, 1]


def test_crowding_distances_are_within_each_front_and_ignore_a_constant():
    values = np.array(
        [[0, 4, 7], [1, 2, 7], [3, 1, 7], [4, 0, 7], [5, 9, 7], [6, 8, 7], [9, 5, 7.0]]
    )
    distances = crowding_distances(values, np.array([0, 0, 0, 0, 1, 1, 1]))
    assert distances.tolist() == [np.inf, 1.5, 1.25, np.inf, np.inf, 2, np.inf]


@pytest.mark.parametrize("transform", ORDERS)
@given(tied | extreme)
def test_distinct_points_go_by_front_and_copies_follow(transform, costs):
    order = np.argsort(-rate(transform, costing(costs)))
    leaders = order[: len(np.unique(costs / 2, axis=0))]
    assert len(np.unique(costs[leaders], axis=0)) == len(leaders)
    assert (np.diff(pareto_ranks(costing(costs))[leaders]) >= 0).all()


@pytest.mark.parametrize("transform", ORDERS)
@pytest.mark.parametrize("costs", [[[1, 1]] * 4, [[0, 1], [0, 1], [1, 0], [1, 0]]])
def test_ties_favour_no_position(transform, costs):
    firsts = [rate(transform, costing(costs), seed).argmax() for seed in range(400)]
    assert np.bincount(firsts, minlength=4).min() > 70


def test_survivors_keep_their_standing_without_another_sort():
    everyone, ctx = costing(np.random.default_rng(1).random((40, 2))), Context(None, seed=1)
    survivors = everyone.take(np.argsort(-CrowdedRank().transform(None, everyone, ctx))[:20])
    drawn = ctx.rng.bit_generator.state
    assert (np.diff(CrowdedRank().transform(None, survivors, ctx)) < 0).all()
    assert ctx.rng.bit_generator.state == drawn
    assert CrowdedRank().transform(None, survivors.take(np.arange(20)[::-1]), ctx).argmax() > 9


@pytest.mark.parametrize(
    ("objectives", "most", "count"), [(3, 100, 91), (5, 210, 210), (8, 160, 156), (9, 2, 9)]
)
def test_directions_are_distinct_weights(objectives, most, count):
    weights = directions(objectives, most)
    assert np.unique(weights, axis=0).shape == (count, objectives)
    assert weights.min() >= 0 and weights.sum(axis=1) == pytest.approx(1)


def test_directions_are_served_in_turn_whatever_the_units_and_outliers():
    on = directions(3, 15)
    near = 0.9 * on + 0.1 / 3 + [0.01, -0.01, 0]
    costs = np.concatenate([on, near, [[500, -1e-9, 0]]]) * [1, 1e3, 1e-3]
    assert set(np.argsort(-rate(DirectedRank(15), costing(costs)))[:15]) == set(range(15))


def test_weighting_and_distance():
    assert rate(WeightedSum([3, 1]), costing(PLANS)).tolist() == [-4, -4.5, -7, -8, -7.25]
    assert rate(GoalDistance([1, 2]), costing(PLANS))[1] == -5


def test_vector_selection_gives_each_objective_an_equal_part():
    ctx = Context(None, seed=1)
    ctx.population = costing([[0, 1], [1, 1], [1, 0]])
    picks = np.array([VectorSelection().select(np.zeros(3), 3, ctx) for _ in range(400)])
    assert not (picks == 1).any() and (np.ptp(picks, axis=1) == 2).all()
    assert (picks == 0).mean(axis=0) == pytest.approx([0.5] * 3, abs=0.08)


@given(arrays(float, st.tuples(st.integers(1, 40), st.just(2)), elements=st.integers(-9, 9)))
def test_two_objectives_are_ordered_by_front_and_crowding_distance(costs):
    order = np.argsort(-rate(CrowdedRank(), costing(costs)))
    leaders = costs[order[: len(np.unique(costs, axis=0))]]
    ranks = pareto_ranks(costing(leaders)) - 1
    assert (np.diff(ranks + 1 / (2 + crowding_distances(leaders, ranks))) > -1e-12).all()


@pytest.mark.parametrize("objectives", [2, 3])
def test_ties_go_by_the_drawn_order_and_not_by_the_processors_sort(objectives):
    levels = np.random.default_rng(1).integers(0, 12, (600, objectives))
    costs = np.random.default_rng(2).permutation(np.unique(levels, axis=0)).astype(float)
    ranks = pareto_ranks(costing(costs)) - 1
    drawn = np.random.default_rng(1).permutation(len(costs))
    # Rising offsets settle each column's ties as a stable sort does.
    apart = costs[drawn] + 1e-9 * np.arange(len(costs))[:, None]
    distances = crowding_distances(costs[drawn], ranks[drawn])
    wide = np.array([np.ptp(costs[ranks == rank], axis=0).all() for rank in ranks[drawn]])
    assert distances[wide] == pytest.approx(crowding_distances(apart, ranks[drawn])[wide], abs=1e-4)
    fitness = rate(CrowdedRank(), costing(costs))[drawn]
    assert (np.diff(fitness[np.isinf(distances) & (ranks[drawn] == 3)]) < 0).all()
