import itertools
import tracemalloc

import numpy as np
import pytest

import panmix
from panmix import Batch, maximize, minimize
from panmix_binary import Bits
from small_runs import Counted, ga, weighted


@pytest.mark.parametrize("budget", [1, 19, 20, 25, 40, 1e2])
def test_the_budget_is_exact(budget):
    f = Counted()
    result = minimize(f, Bits(30), ga(), evaluations=budget, seed=1)
    assert len(f) == result.evaluations == result.history.evaluations[-1] == budget
    assert result.stop_reason == "evaluations"
    assert result.value == min(f.values)


@pytest.mark.parametrize("generations", [0, 1, 7])
def test_generations_are_rounds_of_breeding(generations):
    result = minimize(weighted, Bits(30), ga(), generations=generations, seed=1)
    assert (result.generations, result.evaluations) == (generations, 20 * (generations + 1))
    assert len(result.history) == generations + 1
    assert result.stop_reason == "generations"


def test_a_generation_that_just_fits_the_budget_is_completed():
    assert minimize(weighted, Bits(30), ga(), evaluations=60, seed=1).generations == 2


@pytest.mark.parametrize(("optimize", "target"), [(minimize, 3), (maximize, 17)])
def test_target(optimize, target):
    result = optimize(np.count_nonzero, Bits(20), ga(), target=target, seed=1)
    reached = (result.history.best - target) * result.sign >= 0
    assert result.stop_reason == "target"
    assert reached.tolist() == [False] * result.generations + [True]


def test_an_infeasible_value_does_not_meet_the_target():
    result = minimize(lambda x: panmix.Score(0, [1]), Bits(5), ga(), target=1, generations=3)
    assert result.stop_reason == "generations"


def test_patience():
    result = minimize(weighted, Bits(8), ga(), patience=5, seed=1)
    best = result.history.best
    assert result.stop_reason == "patience"
    assert (best[-6:] == best[-1]).all()
    assert len(best) == 6 or best[-7] > best[-1]


def test_seconds_end_a_run_within_a_generation(monkeypatch):
    f = Counted()
    for module in ("_state", "_driving", "_evaluators"):
        monkeypatch.setattr(f"panmix.{module}.perf_counter", lambda: float(len(f)))
    result = minimize(f, Bits(8), ga(), seconds=27)
    assert (result.stop_reason, result.evaluations) == ("seconds", 27)


@pytest.mark.parametrize("limits", [{}, {"target": -1}])
def test_a_run_with_no_limit_that_must_come_stops_by_itself(limits):
    result = minimize(Batch(lambda x: x.sum(axis=1)), Bits(8), ga(size=500), **limits)
    assert (result.stop_reason, result.evaluations) == ("evaluations", 16_000)


def test_an_algorithm_that_asks_for_nothing_ends():
    class Idle:
        def start(self, ctx):
            return (yield from panmix.populate(3, ctx))

        def step(self, population, ctx):
            yield population.genes[:0]
            return population

    assert minimize(weighted, Bits(4), Idle(), evaluations=10).stop_reason == "exhausted"


def test_ctrl_c_returns_the_best_so_far():
    calls = itertools.count()

    def interrupted(x):
        if next(calls) == 27:
            raise KeyboardInterrupt
        return weighted(x)

    result = minimize(f := Counted(interrupted), Bits(30), ga(), seed=3)
    assert (result.stop_reason, result.evaluations) == ("interrupted", 27)
    assert result.value == min(f.values)


def test_ctrl_c_before_any_score_is_passed_on():
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        minimize(interrupted, Bits(3), ga())


def test_memory_grows_only_by_the_history():
    sizes = []

    class Weigher:
        @panmix.hookimpl
        def generation_ended(self, run):
            if run.generations in (500, 2500):
                sizes.append(tracemalloc.get_traced_memory()[0])

    tracemalloc.start()
    try:
        f = Batch(lambda x: x.sum(axis=1))
        minimize(f, Bits(10), ga(size=4), generations=2500, plugins=[Weigher()])
    finally:
        tracemalloc.stop()
    assert sizes[1] - sizes[0] < 2000 * 60
