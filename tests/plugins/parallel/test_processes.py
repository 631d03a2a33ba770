import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import namedtuple
from contextlib import suppress

import numpy as np
import psutil
import pytest

from panmix import GA, Batch, Context, Each, Failure, ObjectiveError, Score, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import Processes
from panmix_real import Choice, Float, Space
from small_runs import ga, outcome, weighted


def scores(evaluator, x):
    """In the order of the candidates."""
    found = {}
    for rows, answers in evaluator.evaluate(x, Context(None)):
        found.update(zip(np.arange(len(x))[rows].tolist(), answers, strict=True))
    return [found[row] for row in range(len(x))]


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture(autouse=True)
def nothing_outlives_the_run():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def test_one_worker_and_four_give_the_result_of_none():
    objectives = weighted, Processes(weighted, 1), Processes(weighted, 4)
    plain, one, four = (maximize(f, Bits(20), ga(), evaluations=130, seed=1) for f in objectives)
    assert outcome(plain) == outcome(one) == outcome(four)


def test_a_batch_with_constraints_over_named_variables():
    def beam(p):
        return Score(p["width"] ** 2, (p["alloy"] == "tin") + 1 - p["width"])

    space = Space(width=Float(0, 3), alloy=Choice(["steel", "tin"]))
    plain, spread = (
        minimize(f, space, GA(size=10), evaluations=60, seed=1)
        for f in (Batch(beam), Processes(Batch(beam), 2))
    )
    assert (spread.x, spread.value, spread.feasible) == (plain.x, plain.value, True)


def test_large_candidates_and_scores_travel_whole_and_may_be_edited():
    def doubled(x):
        x *= 2
        return x

    x = np.random.default_rng(1).random((3, 300_000))
    assert np.array_equal(scores(Processes(doubled, 2), x), 2 * x)


def test_the_objective_is_loaded_once_by_each_worker(tmp_path):
    def load():
        with open(tmp_path / "loads", "a") as loads:
            loads.write("+")
        return abs

    class Objective:
        __call__ = abs

        def __reduce__(self):
            return load, ()

    assert scores(Processes(Objective(), 3), range(-50, 0)) == list(range(50, 0, -1))
    assert (tmp_path / "loads").read_text() == "+++"


def test_a_score_may_be_of_a_local_class():
    Costs = namedtuple("Costs", "mass sag")
    assert scores(Processes(lambda x: Costs(x, 2), 1), [1]) == [(1, 2)]


def test_workers_draw_different_noise():
    assert len(set(scores(Processes(lambda _: np.random.random(), 4), range(4)))) == 4  # noqa: NPY002


def test_each_kind_of_trouble_costs_one_evaluation():
    def simulator(x):
        if x == "hang":
            time.sleep(600)
        if x == "hold the GIL":
            sum(range(10**15))
        if x == "exit":
            sys.exit(3)
        if x == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        return 1 / x

    workers = Processes(simulator, 2, timeout=1.5, tolerate=ZeroDivisionError)
    *failures, half, quarter = scores(workers, ["hang", "hold the GIL", "exit", "kill", 0, 2, 4])
    assert [failure.reason[:28] for failure in failures] == [
        "timed out after 1.5 s",
        "timed out after 1.5 s",
        "the worker died (exit code 3",
        "the worker died (signal 9, K",
        "ZeroDivisionError: division ",
    ]
    assert (half, quarter) == (0.5, 0.25)


def test_crashes_are_counted_and_ranked_last():
    def crashing(x):
        return os._exit(1) if x[:3].all() else weighted(x)

    def failing(x):
        return Failure() if x[:3].all() else weighted(x)

    crashed, failed = (
        maximize(f, Bits(12), ga(), evaluations=100, seed=2)
        for f in (Processes(crashing, 2), failing)
    )
    assert crashed.failures == failed.failures > 0
    assert outcome(crashed) == outcome(failed)


@pytest.mark.parametrize("ending", ["hang", "crash", "return"])
@pytest.mark.slow
def test_what_the_simulator_started_goes_with_it(ending, tmp_path):
    def simulator(_):
        sessions = [False, True][: 1 + (sys.platform == "linux" or ending == "hang")]
        started = [subprocess.Popen(["sleep", "600"], start_new_session=new) for new in sessions]
        (tmp_path / "pids").write_text(" ".join(str(process.pid) for process in started))
        return {"hang": lambda: time.sleep(600), "crash": lambda: os._exit(1), "return": int}[
            ending
        ]()

    with Processes(simulator, 1, timeout=1.5) as workers:
        scores(workers, [0])
        pids = list(map(int, (tmp_path / "pids").read_text().split()))
        assert {alive(pid) for pid in pids} == {ending == "return"}
    assert not any(map(alive, pids))


def test_a_worker_that_dies_while_idle_costs_nothing():
    with Processes(lambda _: os.getpid(), 1) as workers:
        os.kill(pid := scores(workers, [0])[0], signal.SIGKILL)
        eventually(lambda: not alive(pid))
        (successor,) = scores(workers, [0])
    assert isinstance(successor, int)
    assert successor != pid


def test_an_exception_stops_the_run_with_its_traceback_and_finished_work():
    calls = iter(range(100))

    def fragile(x):
        return [1.0][next(calls) // 30]

    with pytest.raises(ObjectiveError, match=r"IndexError.*on the candidate array") as caught:
        minimize(Processes(fragile, 1), Bits(8), ga(), evaluations=100)
    assert caught.value.result.evaluations == 30
    assert caught.value.x.shape == (8,)
    assert isinstance(caught.value.__cause__, IndexError)
    assert "in fragile" in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: None])
@pytest.mark.slow
def test_an_error_keeps_what_other_workers_finish_and_begins_nothing(fault):
    def simulator(x):
        return time.sleep(0.3) or 1.0 if x.any() else fault()

    starts = ["001", "000", "010", "011", "100", "101"]
    with pytest.raises(ObjectiveError) as caught:
        minimize(Processes(simulator, 3), Bits(3), ga(), start=starts)
    assert caught.value.result.evaluations == 2


def test_an_interrupt_in_the_objective_ends_the_run_with_its_best():
    def simulator(x):
        if x.all():
            raise KeyboardInterrupt
        return 1.0

    result = minimize(Processes(simulator, 1), Bits(2), ga(), start=["00", "11"])
    assert (result.stop_reason, result.evaluations) == ("interrupted", 1)


def test_the_default_number_of_workers_keeps_to_a_quota(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    assert (Processes(abs).capacity, Processes(abs, 5).capacity) == (3, 5)


def test_a_worker_that_is_terminated_once_costs_nothing(tmp_path):
    def simulator(x):
        if not (tmp_path / "once").exists():
            (tmp_path / "once").touch()
            os.kill(os.getpid(), signal.SIGTERM)
        return x

    assert scores(Processes(simulator, 1), [7]) == [7]


def test_an_exception_does_not_wait_for_ever_and_need_not_pickle(monkeypatch):
    monkeypatch.setattr("panmix_parallel._session._LEAST_GRACE", 0.1)

    class Awkward(Exception):
        def __init__(self, a, b):
            super().__init__(a + b)

    def simulator(x):
        time.sleep(x)
        raise Awkward("mesh ", "failed")

    with pytest.raises(ObjectiveError, match="mesh failed"):
        scores(Processes(simulator, 2), [600, 0])


def test_each_keeps_what_it_tolerates():
    workers = Processes(Each(lambda x: {}[x], tolerate=KeyError), 1)
    assert scores(workers, ["a"]) == [Failure("KeyError: 'a'")]


def test_an_objective_that_cannot_be_sent_is_refused_with_advice():
    lock = threading.Lock()
    with pytest.raises(ValueError, match=r"cannot be sent.*lock.*inside the function"):
        minimize(Processes(lambda x: lock.locked()), Bits(8), ga())


@pytest.mark.parametrize(
    ("load", "message"),
    [((__import__, ("no_such_solver",)), "no_such_solver"), ((os._exit, (7,)), "exit code 7")],
)
def test_an_objective_that_cannot_start_fails_at_once(load, message):
    class Objective:
        __call__ = abs

        def __reduce__(self):
            return load

    with pytest.raises(RuntimeError, match=f"cannot start the objective.*{message}"):
        minimize(Processes(Objective(), 2), Bits(8), ga())


@pytest.mark.slow
def test_the_seconds_end_a_run_whose_workers_hang():
    calls = iter([0] * 6 + [600])
    hanging = Processes(lambda x: time.sleep(next(calls)) or 1.0, 1)
    with hanging:
        minimize(hanging, Bits(8), ga(), evaluations=1)  # This starts the worker.
        result = minimize(hanging, Bits(8), ga(), seconds=1)
        assert (result.stop_reason, result.evaluations) == ("seconds", 5)
        assert minimize(hanging, Bits(8), ga(), evaluations=3).evaluations == 3


@pytest.mark.parametrize(
    "arguments", [{"workers": 0}, {"workers": 2000}, {"timeout": 0}, {"tolerate": "KeyError"}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=f"Processes's {next(iter(arguments))}"):
        Processes(abs, **arguments)


def test_a_platform_without_fork_is_told_what_to_use(monkeypatch):
    monkeypatch.delattr(os, "fork")
    with pytest.raises(RuntimeError, match=r"needs fork.*Futures"):
        minimize(Processes(weighted), Bits(8), ga())


UNGUARDED = """
import os, subprocess
import panmix
from panmix_binary import Bits
from panmix_parallel import Processes

calls = iter(range(9))

def simulate(x):
    if next(calls) == 3:
        solver = subprocess.Popen(["sleep", "600"], start_new_session=True)
        os.write(1, b"stuck\\n")
        sum(range(10**15))
    return x.sum()

result = panmix.maximize(Processes(lambda x: simulate(x), workers=2), Bits(30), seed=1)
print(result.stop_reason, result.evaluations)
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
def test_nothing_outlives_a_script_without_a_main_guard(how, tmp_path):
    (script := tmp_path / "search.py").write_text(UNGUARDED)
    with subprocess.Popen(
        [sys.executable, script],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == ["stuck\n"] * 2
        family = psutil.Process(parent.pid).children(recursive=True)
        family.sort(key=lambda process: process.name() == "sleep")
        for process in [parent, *(family[:5] if how == signal.SIGTERM else [])]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(how)
        printed = parent.stdout.read()
    assert len(family) == 7
    assert eventually(lambda: not any(alive(process.pid) for process in family))
    assert printed == ("interrupted 6\n" if how == signal.SIGINT else "")
