import os
import signal
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from attrs import frozen

from covering import pairwise, place, some
from panmix import Each, Failure, ObjectiveError, Run, Score, describe, maximize, minimize, registry
from panmix_binary import Bits
from panmix_operators import Generational
from panmix_parallel import Futures, Processes
from panmix_real import Real
from panmix_store import Cache, Store, read_store
from small_runs import Counted, ga, outcome, weighted
from specimens import label, specimen
from specimens.parallel import semi_synchronous


class Killed(BaseException):
    pass


class Mortal:
    """An evaluator that ends the run after some calls."""

    def __init__(self, function, calls=np.inf):
        self.function, self.left, self.calls = function, calls, 0

    def evaluate(self, x, ctx):
        return Each(self._call).evaluate(x, ctx)

    def _call(self, x):
        if self.calls >= self.left:
            raise Killed
        self.calls += 1
        return self.function(x)


@pytest.fixture
def store(tmp_path):
    """One that calls the objective only for new points, so that calls can be counted."""
    return Store(tmp_path / "run.db", check=False)


def in_pieces(search, function, pieces):
    """The result of a run that is broken off after these numbers of calls, and all its calls."""
    for calls in pieces:
        with pytest.raises(Killed):
            search(Mortal(function, calls))
    return search(last := Mortal(function)), sum(pieces) + last.calls


def rugged(objectives):
    def function(x):
        digest = zlib.crc32(describe(x).encode())
        values = [digest * (2 * k + 1) % 1009 for k in range(objectives)]
        return Failure("no mesh") if digest % 11 == 0 else Score(values, [digest % 7 - 5])

    return function


@pytest.mark.parametrize("entry", registry.entries("algorithms"), ids=label)
def test_every_algorithm_resumes_exactly(entry, store):
    algorithm, genome, objectives = specimen(entry)

    def search(objective, plugins=(store,)):
        options = {"evaluations": 320, "objectives": objectives, "seed": 3, "plugins": plugins}
        return minimize(objective, genome or Bits(12), algorithm, **options)

    whole = search(rugged(objectives), ())
    shares = chain(*some([(2, 45), (33, 0)], place(entry.name)))
    pieces = [whole.evaluations * share // 100 for share in shares]
    result, calls = in_pieces(search, rugged(objectives), pieces)
    assert (outcome(result), result.failures) == (outcome(whole), whole.failures)
    assert calls == whole.evaluations == read_store(store.path).evaluations


@pytest.mark.parametrize(
    ("algorithm", "size", "order"), pairwise([ga(), semi_synchronous()], [30, 1000], [1, -1])
)
def test_a_store_with_a_cache_resumes_exactly(algorithm, size, order, store):
    cache = Cache(size)

    def search(objective, plugins=(store, cache)):
        return maximize(
            objective, Bits(10), algorithm, evaluations=150, seed=1, plugins=plugins[::order]
        )

    whole = search(rugged(1), [cache])
    result, calls = in_pieces(search, rugged(1), [7, 50, 1, 41])
    assert (outcome(result), calls) == (outcome(whole), whole.evaluations)


def test_without_a_seed_or_an_algorithm_the_same_script_resumes(store):
    def search(objective, **options):
        return minimize(objective, Real([(-1, 1)] * 3), evaluations=300, **options)

    result, calls = in_pieces(lambda f: search(f, plugins=[store]), np.linalg.norm, [140])
    assert (outcome(result), calls) == (outcome(search(np.linalg.norm, seed=result.seed)), 300)


@pytest.mark.parametrize("limit", [{"evaluations": 70}, {"generations": 3}, {"target": 70}])
def test_a_finished_run_costs_nothing_to_repeat(limit, store):
    counted = Counted()
    first, again = (maximize(counted, Bits(12), ga(), **limit, plugins=[store]) for _ in "12")
    assert (outcome(again), again.stop_reason) == (outcome(first), first.stop_reason)
    assert len(counted) == first.evaluations


def test_the_seconds_are_those_of_all_sessions(store):
    counted = Counted()
    first, again = (maximize(counted, Bits(12), ga(), seconds=0.1, plugins=[store]) for _ in "12")
    assert (again.evaluations, again.value) == (len(counted), first.value)
    assert again.evaluations == first.evaluations


def test_ten_generations_equal_four_and_six_more_in_other_workers(store):
    def search(objective, generations, *plugins):
        return maximize(objective, Bits(20), ga(), generations=generations, seed=1, plugins=plugins)

    search(Processes(weighted, 2), 4, store)
    search(weighted, 7, store)
    assert outcome(search(Processes(weighted, 3, 60), 10, store)) == outcome(search(weighted, 10))


@frozen
class Cooling:
    """Its candidates depend on the budget, as an adaptive algorithm's do."""

    def start(self, ctx):
        return self.step(None, ctx)

    def step(self, population, ctx):
        return (yield ctx.genome.sample(10, ctx.rng) * (1 - ctx.progress))


def test_a_larger_budget_finishes_the_generation_that_was_begun(store):
    counted = Counted(np.sum)
    for budget in (25, 47, 100):
        result = maximize(counted, Real([(0, 1)]), Cooling(), evaluations=budget, plugins=[store])
        assert len(counted) == result.evaluations == budget
    assert result.history.evaluations.tolist() == list(range(10, 101, 10))
    assert result.history.online[-1] == pytest.approx(np.mean(counted.values))


def test_a_smaller_budget_loses_nothing(store):
    counted = Counted()
    first, again = (
        maximize(counted, Bits(30), ga(), evaluations=n, plugins=[store]) for n in (79, 5)
    )
    assert (again.value, again.evaluations, len(counted)) == (first.value, 79, 79)
    more = maximize(counted, Bits(30), ga(), evaluations=120, plugins=[store])
    whole = maximize(weighted, Bits(30), ga(), evaluations=120, seed=first.seed)
    assert (outcome(more), len(counted)) == (outcome(whole), 120)


def test_survivors_that_are_evaluated_again_keep_each_of_their_scores(store):
    def search(objective, plugins=(store,)):
        algorithm = ga(replacement=Generational(elites=8), reevaluate=True)
        return maximize(objective, Bits(3), algorithm, evaluations=150, seed=1, plugins=plugins)

    def drifting():
        calls = []
        return lambda x: calls.append(x) or weighted(x) - len(calls) / 10

    result, calls = in_pieces(search, drifting(), [35, 42])
    assert (outcome(result), calls) == (outcome(search(drifting(), ())), 150)


def test_when_the_run_takes_another_course_paid_evaluations_still_count(store, caplog):
    class Fickle:
        reach = 1.0

        def start(self, ctx):
            return (yield ctx.genome.sample(10, ctx.rng) * self.reach)

        def step(self, population, ctx):
            return self.start(ctx)

    def search(evaluations):
        return maximize(counted, Real([(0, 1)]), Fickle(), evaluations=evaluations, plugins=[store])

    counted = Counted(np.sum)
    first = search(7)
    Fickle.reach = 1e-9  # As another version of a library might.
    search(12)
    result = search(40)
    assert (result.value, result.evaluations, len(counted)) == (first.value, 40, 40)
    assert result.population.values.tolist() == result.population.x.ravel().tolist()
    assert "takes another course" in caplog.text


def test_a_semi_synchronous_run_replays_the_order_of_its_arrivals(store):
    counted = Counted()
    with ThreadPoolExecutor(4) as threads:
        first, again = (
            maximize(
                Futures(counted, threads),
                Bits(30),
                semi_synchronous(),
                evaluations=95,
                plugins=[store],
            )
            for _ in "12"
        )
    assert (outcome(again), len(counted)) == (outcome(first), 95)


def test_ask_and_tell_go_on_with_the_ids_that_were_out(store):
    def begin(*plugins, seed=None):
        return Run(Bits(9), ga(), evaluations=60, seed=seed, plugins=plugins)

    def finish(run):
        while not run.done:
            ids, x = run.ask()
            run.tell(ids, list(map(weighted, x)))
        return outcome(run.result())

    ids, x = (run := begin(store, Cache())).ask()
    run.tell(ids[9:2:-1], list(map(weighted, x[9:2:-1])))
    run.stop()
    (resumed := begin(store, Cache())).tell(ids[0], weighted(x[0]))
    assert resumed.evaluations == 8
    assert finish(resumed) == finish(begin(Cache(), seed=run.seed))


def test_scores_that_are_told_after_the_end_are_kept(store):
    def begin():
        return Run(Bits(9), ga(), evaluations=60, plugins=[store])

    ids, x = (run := begin()).ask(4)
    run.tell(ids[0], 5.0)
    run.stop()
    run.tell(ids[1:3], [Score(-7.0, extras={"mesh": 3}), 2.0])
    stored = read_store(store.path)
    assert (stored.evaluations, stored.extras, stored.history.best[-1]) == (3, {"mesh": 3}, -7)
    (resumed := begin()).ask()
    assert (resumed.evaluations, resumed.result().x.tolist()) == (3, x[1].tolist())
    resumed.stop()
    store.path.unlink()
    begin().stop()
    with pytest.raises(OSError, match="no longer holds this run"):
        run.tell(ids[3], 1.0)
    assert read_store(store.path).evaluations == 0


def test_a_resumed_run_says_that_it_ignores_its_start(store, caplog):
    for start, said in ([0] * 9, False), (None, False), ([1] * 9, True):
        maximize(sum, Bits(9), ga(), evaluations=9, start=start, plugins=[store])
        assert ("start= is ignored" in caplog.text) == said


def test_the_check_leaves_the_run_as_it_would_have_been(tmp_path):
    plugins, counted = [Store(tmp_path / "run.db")], Counted()
    for budget in (47, 100):
        result = maximize(counted, Bits(30), ga(), evaluations=budget, seed=1, plugins=plugins)
    assert outcome(result) == outcome(maximize(weighted, Bits(30), ga(), evaluations=100, seed=1))
    assert len(counted) == 104


def test_a_fault_before_any_score_can_be_mended(store):
    with pytest.raises(ObjectiveError):
        maximize(lambda x: x.total(), Bits(9), ga(), plugins=[store])
    assert maximize(lambda x: x.sum(), Bits(9), ga(), evaluations=9, plugins=[store]).value > 0


SCRIPT = """
import os, resource, signal, sys, threading
import panmix
from panmix_binary import Bits
from panmix_recipes import sga
from panmix_store import Store

lock = threading.Lock()

def objective(x):
    with lock, open("calls", "a") as calls:
        calls.write("+")
        calls.flush()
        if str(calls.tell()) == os.environ.get("FATAL"):
            os.kill(os.getpid(), signal.SIGKILL)
    return x.sum()

if room := os.environ.get("ROOM"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room), int(room)))
store = Store("run.db", check=False)
panmix.maximize(objective, Bits(40), sga(), evaluations=600, plugins=[store])
"""


@pytest.fixture
def script(tmp_path):
    def run(**environment):
        command = [sys.executable, "-B", "-c", SCRIPT]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )

    return run


def assert_unbroken(path):
    stored, counted = read_store(path), Counted(np.sum)
    sga = registry.load("algorithms", "sga")
    whole = maximize(counted, Bits(40), sga(), evaluations=600, seed=stored.seed)
    assert np.array_equal(stored.arrays()["x"], counted.x)
    assert stored.history.online.tolist() == whole.history.online.tolist()


@pytest.mark.slow
def test_kills_repeat_only_the_evaluation_in_flight(script, tmp_path):
    for call in (1, 95, 431):
        assert script(FATAL=str(call)).returncode == -signal.SIGKILL
        assert read_store(tmp_path / "run.db").stop_reason is None
    files = [tmp_path / "run.db", tmp_path / "run.db-wal"]
    before = [file.read_bytes() for file in files]
    with pytest.raises(ValueError, match="cannot resume"):
        Run(Bits(7), ga(), plugins=[Store(files[0])])
    assert [file.read_bytes() for file in files] == before
    assert script().returncode == 0
    assert len((tmp_path / "calls").read_text()) == 603
    assert_unbroken(tmp_path / "run.db")


def test_a_full_disk_stops_the_run_and_leaves_a_store_that_goes_on(script, tmp_path):
    full = script(ROOM="60000")
    assert "OSError: cannot write to" in full.stderr
    assert "make room and run again" in full.stderr
    paid = len((tmp_path / "calls").read_text())
    assert 0 < paid - 1 <= read_store(tmp_path / "run.db").evaluations < 600
    assert script().returncode == 0
    assert_unbroken(tmp_path / "run.db")
