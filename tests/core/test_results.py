import gc
import random
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import Batch, Mutation, Population, Run, Score, demote, maximize, minimize
from panmix_binary import Bits, FixedPoint
from panmix_operators import Generational, LinearScaling, Roulette, Tournament, Truncation
from small_runs import Counted, ga, outcome, weighted


class Sum:
    multiobjective = True

    def transform(self, fitness, population, ctx):
        return population.scores.sum(axis=1)


@pytest.mark.parametrize("elites", [0, 2])
def test_the_best_is_the_best_ever_and_reading_it_is_free(elites):
    f = Counted()
    algorithm = ga(selection=Roulette(), replacement=Generational(elites))
    result = maximize(f, Bits(40), algorithm, generations=30, seed=2)
    calls = len(f)
    assert result.value == max(f.values) == weighted(result.x)
    assert result.population.values.tolist() == [weighted(x) for x in result.population.x]
    assert result.front.values.tolist() == [result.value]
    assert "value=" in repr(result)
    assert len(f) == calls


def test_online_and_offline_performance():
    values = iter([5, 3, 4, 6, 1, 8])
    history = minimize(lambda x: next(values), Bits(4), ga(size=3), generations=1).history
    assert history.evaluations.tolist() == [3, 6]
    assert history.best.tolist() == [3, 1]
    assert history.mean.tolist() == [4, 5]
    assert history.online.tolist() == [4, 4.5]
    assert history.offline.tolist() == [(5 + 3 + 3) / 3, (5 + 3 + 3 + 3 + 1 + 1) / 6]


def test_history_leaves_out_failures_and_has_no_best_before_a_feasible_one():
    values = iter([Score(1, 1), np.nan, Score(3, 2), Score(0, 1), Score(8, 0), Score(6, -1)])
    history = minimize(lambda x: next(values), Bits(4), ga(size=3), generations=1).history
    np.testing.assert_equal(history.best, [np.nan, 6])
    np.testing.assert_equal(history.online, [2, 18 / 5])
    np.testing.assert_equal(history.offline, [np.nan, 7])


def test_feasible_comes_first():
    f = Counted(lambda x: Score(weighted(x), [x.sum() - 3]))
    result = maximize(f, Bits(12), ga(replacement=Truncation()), generations=100, seed=1)
    assert (result.feasible, result.value) == (True, 12 + 11 + 10)


def test_with_nothing_feasible_the_least_violating_is_returned():
    f = Counted(lambda x: Score(-weighted(x), [1 + weighted(x), -5]))
    result = minimize(f, Bits(12), ga(), generations=5, seed=1)
    assert not result.feasible
    assert weighted(result.x) == min(map(weighted, f.x))


@given(st.lists(st.tuples(st.floats(-1e300, 1e300), st.sampled_from([0, 0, 1e-9, 2, np.inf]))))
def test_demoting_keeps_the_order_of_feasibility(rows):
    fitness, violation = np.array([(1.0, 0.0), *rows]).T
    fitness = np.where(abs(fitness) < 1e-300, 0, fitness)
    demoted = demote(fitness, violation)
    assert np.isfinite(demoted).all()
    assert (demoted[:, None] > demoted)[violation[:, None] < violation].all()
    assert (demoted == fitness)[violation == 0].all()


@pytest.mark.parametrize("objectives", [2, 3])
def test_the_front_is_the_distinct_nondominated_points(objectives):
    table = np.random.default_rng(1).integers(0, 6, (256, objectives)).astype(float)
    f = Batch(lambda x: table[np.packbits(x, axis=1)[:, 0]])
    result = minimize(f, Bits(8), ga(size=60, fitness=Sum()), generations=0, objectives=objectives)
    points = set(map(tuple, result.population.values))
    front = [p for p in points if not any(q != p and np.less_equal(q, p).all() for q in points)]
    assert sorted(map(tuple, result.front.values)) == sorted(front)
    assert result.history.best.shape == (1, objectives)
    assert result.value.tolist() == f.function(result.x[None])[0].tolist()


def test_individuals_compare_by_violation_and_then_by_dominance():
    scores = np.array([[2.0, 2], [2, 1], [1, 1], [9, 0], [9, 9], [0, 0]])
    population = Population(np.arange(6), scores, np.array([1.0, 1, 1, 1, 2, 0]))
    assert population.beats(population.take([2])).tolist() == [1, 1, 0, 0, 0, 1]
    assert population.best(3).genes.tolist() == [5, 3, 0]


def test_minimising_and_maximising_the_negative_agree():
    low = minimize(weighted, Bits(20), ga(), generations=10, seed=4)
    high = maximize(lambda x: -weighted(x), Bits(20), ga(), generations=10, seed=4)
    assert low.value == -high.value
    assert (low.population.x == high.population.x).all()


def test_the_reported_seed_repeats_the_run_and_global_randomness_is_untouched():
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    first = minimize(weighted, Bits(20), ga(), generations=5)
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == before  # noqa: NPY002
    again = minimize(weighted, Bits(20), ga(), generations=5, seed=first.seed)
    assert outcome(first) == outcome(again)


def test_interleaved_runs_equal_the_same_runs_alone():
    shared = ga()
    runs = [Run(Bits(20), shared, generations=5, seed=seed) for seed in (1, 2)]
    while not runs[0].done:
        for run in runs:
            ids, x = run.ask()
            run.tell(ids, list(map(weighted, x)))
    for run in runs:
        alone = minimize(weighted, Bits(20), shared, generations=5, seed=run.seed)
        assert outcome(run.result()) == outcome(alone)


@pytest.mark.parametrize(
    "start", [[1, 0, 1], [[1, 0, 1]], np.array([True, False, True]), "101", ["101", "000"]]
)
def test_a_starting_point_is_evaluated_first_and_the_rest_filled(start):
    result = minimize(f := Counted(), Bits(3), ga(), generations=0, start=start)
    assert f.x[0].tolist() == [True, False, True]
    assert len(result.population) == 20


def test_more_starting_points_than_places_are_all_evaluated():
    start = [[k] for k in range(8)]
    genome = FixedPoint([(0, 7)], bits=3)
    result = maximize(lambda x: x[0], genome, ga(size=3), generations=0, start=start)
    assert (result.evaluations, result.population.values.tolist()) == (8, [5, 6, 7])


def test_survivors_can_be_evaluated_again():
    class Drifting:
        def evaluate(self, x, ctx):
            yield slice(None), x.sum(axis=1) + 100.0 * ctx.generation

    for again, lowest in [(False, 0), (True, 5)]:
        algorithm = ga(replacement=Truncation(), reevaluate=again)
        result = minimize(Drifting(), Bits(9), algorithm, generations=5, seed=1)
        drift = result.population.values - result.population.x.sum(axis=1)
        assert (drift == 100 * lowest).all()


@pytest.mark.parametrize("fitness", [(), LinearScaling()])
def test_a_finished_run_frees_its_arrays_without_the_collector(fitness):
    seen = []

    class Watching(Tournament):
        def select(self, fitness, n, ctx):
            seen.append(weakref.ref(ctx.population.genes))
            return super().select(fitness, n, ctx)

    gc.disable()
    try:
        maximize(weighted, Bits(9), ga(fitness=fitness, selection=Watching()), generations=3)
        assert [genes() for genes in seen] == [None] * 3
    finally:
        gc.enable()


def test_a_run_that_its_own_operator_refers_to_is_collected():
    class Study:
        def mutate(self, x, rng):
            return ~x

    study = Study()
    study.run = Run(Bits(9), ga(fitness=LinearScaling(), operators=Mutation(study.mutate)))
    ids, x = study.run.ask()
    study.run.tell(ids, x.sum(axis=1))
    run = weakref.ref(study.run)
    del study
    gc.collect()
    assert run() is None
