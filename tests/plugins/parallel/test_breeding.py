"""Breeding in the workers: islands that do not wait, and a shared population."""

import os
from itertools import count

import numpy as np
import pytest

from panmix import GA, Batch, Context, Failure, Mutation, ObjectiveError, Score, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import AsynchronousIslands, Dask, Processes, SharedPopulation
from panmix_parallel._shared_population import replace_losers
from panmix_parallel._task import SEED_BYTES, TURN
from panmix_real import Real
from panmix_store import Cache, Store, read_store
from simulated_workers import Clock, Simulated
from small_runs import Counted, ga, outcome, scored, weighted
from specimens.parallel import shared_client

ISLANDS, SHARED = AsynchronousIslands([ga()] * 3), SharedPopulation(size=20, children=7)
both = pytest.mark.parametrize("model", [ISLANDS, SHARED], ids=["islands", "shared"])


def is_turn(job):
    return job[SEED_BYTES:].startswith(TURN)


@both
@pytest.mark.parametrize("budget", [61, 333])
def test_every_call_is_counted_and_stored_and_the_budget_is_kept(model, budget, tmp_path):
    f, turns, store = Counted(), [], Store(tmp_path / "run.db")
    clock = Clock(3, dies=lambda job: turns.append(is_turn(job)))
    result = maximize(Simulated(f, clock), Bits(40), model, evaluations=budget, plugins=[store])
    assert any(turns)
    assert result.evaluations == len(f) == budget
    assert weighted(result.x) == result.value == max(f.values)
    x, _ = read_store(store.path).evaluated()
    assert sorted(map(weighted, x)) == sorted(f.values)
    assert result.history.online[-1] == pytest.approx(np.mean(f.values))


@pytest.mark.parametrize("limit", [0.5, -1])
def test_a_run_without_the_genes_is_the_run_that_a_store_sees(limit, tmp_path):
    def search(*plugins):
        f = Counted(lambda x: Score(np.nan if x[2] > 0.8 else x.sum(), [x[0] - limit]))
        workers, islands = Simulated(f, Clock(2)), AsynchronousIslands([GA(size=9)] * 2, interval=3)
        box = Real([(0, 1)] * 3)
        result = maximize(workers, box, islands, evaluations=200, seed=1, plugins=plugins)
        assert (len(f), result.value) == (200, result.x.sum())
        return outcome(result), result.failures, result.constraints

    assert search() == search(Store(tmp_path / "run.db"))


def test_one_worker_reproduces_the_serial_steady_state():
    steady, options = SharedPopulation(size=10, children=1), {"evaluations": 60, "seed": 3}
    serial = maximize(weighted, Bits(20), steady, **options)
    assert serial.generations == 50
    worker = Simulated(weighted, Clock(1))
    assert outcome(maximize(worker, Bits(20), steady, **options)) == outcome(serial)


def test_a_child_replaces_the_loser_of_two():
    rng, population = np.random.default_rng(1), scored([3, 2, 1, 0])
    replaced = [replace_losers(population, scored([-1]), rng).scores.argmin() for _ in range(900)]
    assert np.bincount(replaced) / 900 == pytest.approx([0, 1 / 6, 2 / 6, 3 / 6], abs=0.05)


def test_a_shared_population_uses_the_workers_that_are_there(monkeypatch):
    monkeypatch.setattr("panmix_parallel._breeding._RECOUNT_SECONDS", 0)
    clock, most = Clock(1), []

    def come_and_go(result):
        most.append(len(clock.running) + 1)
        clock.workers = 4 if 5 <= result.generations < 15 else 1

    options = {"target": 20, "seed": 1, "callback": come_and_go}
    assert maximize(Simulated(sum, clock), Bits(20), SHARED, **options).value == 20
    assert (most[3], max(most), most[-1]) == (1, 4, 1)


@pytest.mark.parametrize(("rate", "reached"), [(0.1, [1, 1, 1, 1]), (0, [1, 0, 0, 0])])
def test_an_optimum_planted_on_one_island_reaches_all(rate, reached):
    islands = AsynchronousIslands([GA(size=6)] * 4, rate=rate, interval=1)
    needle = Simulated(lambda x: float(x.all()), Clock(4))
    result = maximize(needle, Bits(60), islands, start=[1] * 60, generations=60, seed=1)
    assert result.population.values.reshape(4, 6).max(axis=1).tolist() == reached


def test_islands_do_not_wait_for_each_other():
    islands, clock = AsynchronousIslands([ga(size=4)] * 4, interval=1), Clock(4)
    maximize(Simulated(sum, clock), Bits(8), islands, generations=100, seed=1)
    assert clock.busy > 0.9


@pytest.mark.parametrize("deaths", [1, 2])
def test_a_lost_turn_is_bred_again_into_the_same_candidates(deaths):
    def search(dead):
        turns, f = count(), Counted()
        clock = Clock(1, dies=lambda job: is_turn(job) and next(turns) in dead)
        island = AsynchronousIslands(ga(), interval=2)
        maximize(Simulated(f, clock), Bits(20), island, evaluations=200, seed=1)
        return np.array(f.x).tolist()

    assert search(range(1, 1 + deaths)) == search(())


@both
@pytest.mark.slow
def test_a_run_goes_on_when_real_workers_are_killed(model, tmp_path):
    def dying(x):
        if len(bred) > 30 and not (tmp_path / "dead").exists():
            (tmp_path / "dead").touch()
            os.kill(os.getpid(), 9)
        return weighted(x)

    bred = []  # It grows only in a process that breeds.
    marker = Mutation(lambda x, rng: bred.append(1) or x)
    operators = [*ga().operators, marker]
    islands = AsynchronousIslands([GA(size=20, operators=operators)] * 2)
    model = islands if model is ISLANDS else SharedPopulation(size=20, operators=operators)
    store = Store(tmp_path / "run.db")
    result = maximize(Processes(dying, 2), Bits(12), model, evaluations=900, plugins=[store])
    assert (tmp_path / "dead").exists()
    assert not bred
    assert (result.value, result.evaluations, result.failures) == (78, 900, 0)
    x, scores = read_store(store.path).evaluated()
    assert [np.ravel(score.objectives)[0] for score in scores] == list(map(weighted, x))


@both
@pytest.mark.slow
def test_on_a_dask_cluster(model):
    workers = Dask(Batch(lambda x: x @ np.arange(1, 31)), shared_client())
    result = maximize(workers, Bits(30), model, evaluations=205)
    assert (result.evaluations, result.value) == (205, weighted(result.x))


def test_named_scores_constraints_extras_and_failures_come_back():
    def f(x):
        if x[1] > 0.9:
            return Failure("no mesh")
        return Score({"b": x[1], "a": x[0]}, {"gap": x[0] - x[1]}, extras={"sum": x.sum()})

    counted, islands = Counted(f), AsynchronousIslands([GA(size=10)] * 2)
    options = {"objectives": {"a": "max", "b": "min"}, "evaluations": 300, "seed": 1}
    result = minimize(Simulated(counted, Clock(2)), Real([(0, 1)] * 2), islands, **options)
    assert result.failures == sum(isinstance(value, Failure) for value in counted.values) > 0
    assert np.array_equal(result.front.values, result.front.x)
    assert np.median(np.diff(result.front.x)) < 0.05
    assert result.extras == {"sum": result.x.sum()}


@both
def test_an_error_stops_the_run_and_keeps_every_score(model):
    calls = count(1)
    f = Counted(lambda x: weighted(x) + 0 / (next(calls) - 150))
    with pytest.raises(ObjectiveError, match=r"ZeroDivisionError.*candidate") as caught:
        maximize(Simulated(f, Clock(3)), Bits(20), model, evaluations=900)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert (caught.value.result.evaluations, caught.value.result.value) == (len(f), max(f.values))


@both
def test_a_store_resumes_with_another_number_of_workers(model, tmp_path):
    f, store = Counted(), Store(tmp_path / "run.db", check=False)
    for workers, budget in (3, 200), (2, 450):
        evaluator = Simulated(f, Clock(workers))
        result = maximize(evaluator, Bits(40), model, evaluations=budget, plugins=[store])
    assert (len(f), result.evaluations, result.value) == (450, 450, max(f.values))


def test_what_cannot_work_is_refused_before_any_evaluation():
    with pytest.raises(ValueError, match="timeout cannot stop one evaluation"):
        maximize(Processes(sum, 1, timeout=5), Bits(8), ISLANDS)
    with pytest.raises(ValueError, match="Cache"):
        maximize(sum, Bits(8), SHARED, plugins=[Cache()])
    with pytest.raises(ValueError, match="at most half its size, 5, got 6"):
        SharedPopulation(size=10, children=6)


def test_evaluations_are_credited_only_within_a_run():
    with pytest.raises(ValueError, match="only within a run"):
        Context(Bits(2)).credit(1, [0.0], None)
