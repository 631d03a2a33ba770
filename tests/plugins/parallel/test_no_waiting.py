"""The setting `asynchronous=True`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from panmix import GA, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import Futures
from panmix_parallel._no_waiting import _with_latecomers
from panmix_real import Float, Int, Real, Space
from panmix_store import Store, read_store
from simulated_workers import Clock, Simulated
from small_runs import Counted, ga, outcome, scored, weighted

BOX = Real([(-1, 1)] * 4)


def unwaiting(f, workers=8, **options):
    return Simulated(f, Clock(workers, **options), asynchronous=True)


@pytest.mark.parametrize(
    ("genome", "f"),
    [
        (BOX, lambda x: x @ x),
        (Bits(30), weighted),
        (Space(a=Float(0, 1), n=Int(0, 9)), lambda p: (p["a"] - 0.3) ** 2 + p["n"]),
    ],
)
def test_a_default_counts_every_call_and_reports_only_true_scores(genome, f):
    result = minimize(unwaiting(counted := Counted(f)), genome, evaluations=200, seed=1)
    assert (result.evaluations, len(counted), result.failures) == (200, 200, 0)
    assert result.value == f(result.x) == min(counted.values)
    assert all(each.value == f(each.x) for each in result.population)
    assert np.isfinite(result.history.mean).all()


def test_the_front_is_true():
    def f(x):
        return [x @ x, (x - 1) @ (x - 1)]

    result = minimize(unwaiting(f), BOX, objectives=2, evaluations=200, seed=1)
    assert result.front.values.tolist() == list(map(f, result.front.x))


def test_it_takes_less_time():
    def time(asynchronous):
        workers = Simulated(sum, clock := Clock(16), asynchronous=asynchronous)
        maximize(workers, Bits(30), GA(size=16), evaluations=400, seed=1)
        return clock.now

    assert time(True) < 0.6 * time(False)


@pytest.mark.parametrize("limit", [{"generations": 5}, {"patience": 2}, {}])
def test_those_still_out_at_the_end_count_and_are_stored(limit, tmp_path):
    f, store = Counted(), Store(tmp_path / "run.db")
    result = maximize(unwaiting(f, spread=3), Bits(6), seed=1, plugins=[store], **limit)
    assert result.evaluations == read_store(store.path).evaluations == len(f)
    assert result.value == max(f.values)


def test_the_slowest_of_all_can_become_the_best():
    later = threading.Event()

    def needle(x):
        return float(x.all() and later.wait(30))

    def release(result):
        if result.generations == 3:
            later.set()

    with ThreadPoolExecutor(4) as threads:
        workers = Futures(needle, threads, asynchronous=True)
        options = {"start": [1] * 60, "generations": 3, "callback": release, "seed": 1}
        assert maximize(workers, Bits(60), ga(), **options).value == 1


def test_a_latecomer_migrates_only_if_nobody_beats_it():
    population = scored([5, 1, 3])
    assert _with_latecomers(population, scored([6])).scores.ravel().tolist() == [5, 6, 3]
    assert _with_latecomers(population, scored([4])) is population


def test_with_one_worker_it_changes_nothing():
    options = {"genome": Bits(20), "algorithm": ga(), "evaluations": 100, "seed": 1}
    assert outcome(maximize(unwaiting(sum, 1), **options)) == outcome(maximize(sum, **options))


@pytest.mark.parametrize(("workers", "budget"), [(8, 400), (64, 300)])
def test_under_noise_the_value_is_a_mean(workers, budget):
    rng = np.random.default_rng(1)
    noisy = unwaiting(lambda x: x.sum() + rng.normal(), workers)
    result = maximize(noisy, Bits(12), evaluations=budget, seed=1)
    assert result.evaluations == budget
    assert abs(result.value - result.x.sum()) < 4 * result.standard_error < 2


@pytest.mark.parametrize("first", [{"evaluations": 90}, {"generations": 3}])
def test_a_store_goes_on_and_repeats_nothing(first, tmp_path, caplog):
    f, options = Counted(), {"seed": 1, "plugins": [Store(tmp_path / "run.db", check=False)]}
    maximize(unwaiting(f), Bits(40), ga(), **first, **options)
    result = maximize(unwaiting(f), Bits(40), ga(), evaluations=200, **options)
    assert (result.evaluations, len(f), result.value) == (200, 200, max(f.values))
    assert not caplog.text
