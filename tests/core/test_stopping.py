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


def inner_run(calls):
    def interrupted(x):
        if next(calls) == 70:
            raise KeyboardInterrupt
        return weighted(x)

    return minimize(interrupted, Bits(9), ga(), evaluations=30).value


def test_ctrl_c_in_a_nested_run_stops_the_outermost():
    calls = itertools.count()
    result = minimize(lambda x: inner_run(calls), Bits(9), ga(), evaluations=50)
    assert (result.stop_reason, result.evaluations, next(calls)) == ("interrupted", 2, 71)


def test_ctrl_c_reaches_a_loop_of_ask_and_tell_but_not_one_that_was_left():
    run, calls = panmix.Run(Bits(9), ga()), itertools.count()

    def loop():
        while True:
            run.tell(run.ask(1)[0], [inner_run(calls)])

    with pytest.raises(KeyboardInterrupt):
        loop()
    assert run.evaluations == 2
    assert inner_run(itertools.count(60)) >= 0


@pytest.mark.parametrize(
    ("limits", "spent", "progress"),
    [
        ({"evaluations": 1000}, (250, 5, 9.0), 0.25),
        ({"evaluations": 1000, "generations": 10}, (250, 5, 9.0), 0.5),
        ({"seconds": 10}, (250, 5, 1.0), 0.1),
        ({"evaluations": 1000, "seconds": 10}, (10, 1, 1.9), 0.01),
        ({"evaluations": 10**9, "seconds": 10}, (250, 5, 6.0), 0.5),
        ({"evaluations": 1000, "patience": 10}, (250, 5, 9.0), 0.25),
        ({"seconds": 3600, "patience": 10}, (250, 5, 9.0), 0),
        ({"evaluations": 1000, "target": 0}, (250, 5, 9.0, 1000), 0.25),
        ({"generations": 20, "target": 0}, (250, 5, 9.0), 0.25),
        ({"evaluations": 10**8, "target": 0}, (250, 5, 9.0, 10_000), 0),
        ({"seconds": 3600, "target": 0}, (250, 5, 9.0), 0),
        ({"evaluations": 10**6, "patience": 10}, (250, 5, 9.0), 0),
        ({"evaluations": 10**6, "patience": 10}, (750_000, 15_000, 9.0), 0.5),
    ],
)
def test_progress_goes_by_the_limit_that_will_end_the_run(limits, spent, progress):
    assert panmix.Run(Bits(4), ga(), **limits).limits.progress(*spent) == pytest.approx(progress)


@pytest.mark.parametrize("limit", [{"patience": 5}, {"seconds": 1}, {"target": 0}])
def test_a_default_does_not_plan_for_a_generous_cap(limit):
    planned = []

    class Planner:
        @panmix.hookimpl
        def default_algorithm(self, evaluations):
            planned.append(evaluations)
            return ga()

    for cap in (None, 10**9, 500):
        panmix.Run(Bits(4), evaluations=cap, plugins=[Planner()], **limit)
    assert planned[0] == planned[1] != planned[2] == 500
