import os
import socket
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain
from multiprocessing import get_context
from subprocess import PIPE, Popen

import numpy as np
import pytest

from pages import block
from panmix import Context, ObjectiveError, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import Dask, Futures
from small_runs import Counted, ga, outcome, weighted
from specimens.parallel import CLUSTER, shared_client


def search(objective, evaluations=90):
    return maximize(objective, Bits(16), ga(), evaluations=evaluations, seed=1)


@pytest.fixture
def threads():
    with ThreadPoolExecutor(4) as executor:
        yield executor


@pytest.fixture
def client():
    (client := shared_client()).wait_for_workers(2, timeout=60)
    return client


def test_threads_share_an_objective_that_cannot_be_pickled(threads):
    lock, counted = threading.Lock(), Counted()

    def guarded(x):
        with lock:
            return counted(x)

    assert outcome(search(Futures(guarded, threads))) == outcome(search(weighted))
    assert len(counted) == 90


def test_an_exception_cancels_what_has_not_begun(monkeypatch):
    release, calls = threading.Event(), []

    def fragile(x):
        calls.append(x)
        return release.wait() if calls[1:] else 1 / 0

    monkeypatch.setattr("panmix_parallel._session._LEAST_GRACE", 0.1)
    with ThreadPoolExecutor(1) as thread:
        with pytest.raises(ObjectiveError, match="ZeroDivisionError"):
            search(Futures(fragile, thread))
        release.set()
    assert len(calls) <= 2


@pytest.mark.parametrize(("workers", "most"), [(2, 104), (None, 300)])
def test_a_large_batch_is_submitted_in_parts_if_the_workers_are_known(workers, most):
    class Immediate:
        def submit(self, function, job):
            (future := Future()).set_result(function(job))
            return future

    evaluator = Futures(abs, Immediate(), workers=workers)
    parts = [scores for _, scores in evaluator.evaluate(range(300), Context(None))]
    assert (max(map(len, parts)), [*chain(*parts)]) == (most, [*range(300)])


def test_a_process_pool_takes_a_lambda_and_says_when_it_breaks():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert outcome(search(Futures(lambda x: weighted(x), pool))) == outcome(search(weighted))
        with pytest.raises(RuntimeError, match=r"BrokenProcessPool.*use Processes or Dask"):
            search(Futures(lambda x: os._exit(1), pool))


def test_two_threads_cannot_share_one_evaluator(threads):
    with Futures(weighted, threads) as evaluator, pytest.raises(ValueError, match="another thread"):
        threads.submit(search, evaluator).result()


def test_dask_gives_the_result_of_one_process_and_cleans_up(client):
    assert outcome(search(Dask(lambda x: x @ np.arange(1, 17), client))) == outcome(
        search(weighted)
    )
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "panmix" not in str(plugins)


@pytest.mark.slow
def test_the_manuals_commands_make_a_cluster(tmp_path):
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    commands, code = (
        block("docs/expensive-objectives.md", words).replace("8786", port)
        for words in ("dask scheduler", "with Client(")
    )
    scope = {}
    with ExitStack() as started:
        for line in commands.splitlines():
            local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
            process = Popen([sys.executable, "-m", *line.split(), *local], cwd=tmp_path)
            started.enter_context(process)
            started.callback(process.terminate)
        exec(
            block("docs/expensive-objectives.md", "def simulate").partition("simulator =")[0], scope
        )
        exec(code, scope)
    assert (scope["result"].evaluations, scope["result"].failures) == (100, 0)


def test_dask_calls_a_noisy_objective_for_each_equal_candidate(client):
    noisy = Dask(lambda x: np.random.default_rng().random(), client)
    values = [v for _, part in noisy.evaluate([0] * 6, Context(None)) for v in part]
    assert len(set(values)) == 6


def test_dask_brings_back_an_exception(client):
    with pytest.raises(ObjectiveError, match="ZeroDivisionError") as caught:
        search(Dask(lambda x: 1 / 0, client))
    assert "in <lambda>" in caught.value.__cause__.__notes__[0]


def test_dask_says_at_once_that_the_objective_cannot_start(client):
    class Objective:
        __call__ = abs

        def __reduce__(self):
            return __import__, ("no_such_solver",)

    with pytest.raises(RuntimeError, match=r"cannot start the objective.*no_such_solver"):
        search(Dask(Objective(), client))


def test_on_dask_a_killed_worker_loses_nothing(client, tmp_path):
    def killed_once(x):
        with open(tmp_path / "calls", "a") as calls:
            calls.write("+")
            if calls.tell() >= 30 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), 9)
        time.sleep(0.002)
        return x @ np.arange(1, 17)

    result = search(Dask(killed_once, client))
    assert (tmp_path / "killed").exists()
    assert (outcome(result), result.failures) == (outcome(search(weighted)), 0)


def test_on_dask_a_candidate_that_kills_every_worker_is_one_failure(client):
    deadly = Dask(lambda x: os._exit(1) if x.all() else x.sum(), client)
    result = minimize(deadly, Bits(30), ga(), start=[True] * 30, evaluations=20, seed=1)
    assert (result.evaluations, result.failures) == (20, 1)


def test_evaluators_say_how_much_runs_at_once(threads, client):
    evaluators = Futures(abs, threads), Futures(abs, threads, workers=9), Dask(abs, client)
    assert [evaluator.capacity for evaluator in evaluators] == [4, 9, 2]


def test_a_killed_run_leaves_nothing_on_the_cluster(client):
    def left():
        return "panmix" in client.run_on_scheduler(
            lambda dask_scheduler: str([*dask_scheduler.worker_plugins, *dask_scheduler.plugins])
        ) or "panmix" in str(client.run(lambda dask_worker: list(dask_worker.plugins)))

    script = (
        "import sys, distributed, panmix, panmix_parallel\n"
        "with panmix_parallel.Dask(abs, distributed.Client(sys.argv[1])) as dask:\n"
        "    print(list(dask.evaluate([1], panmix.Context(None))), flush=True); input()"
    )
    command = [sys.executable, "-c", script, client.scheduler.address]
    with Popen(command, stdin=PIPE, stdout=PIPE) as run:
        assert run.stdout.readline()
        assert left()
        run.kill()
    assert any(time.sleep(0.05) or not left() for _ in range(400))


@pytest.mark.slow
def test_dask_blames_no_candidate_that_shared_a_worker_with_a_lethal_one():
    distributed = pytest.importorskip("distributed")
    script = CLUSTER.replace("=2, threads_per_worker=1", "=1, threads_per_worker=3")
    with (
        Popen([sys.executable, "-c", script], stdin=PIPE, stdout=PIPE, text=True) as host,
        distributed.Client(host.stdout.readline().strip(), set_as_default=False) as client,
    ):
        deadly = Dask(lambda x: time.sleep(0.3) or 1.0 if x.any() else os._exit(1), client)
        result = minimize(deadly, Bits(2), ga(), start=["01", "00", "10"], evaluations=3)
    assert result.failures == 1


@pytest.mark.slow
def test_a_cluster_without_workers_says_so_and_keeps_to_the_seconds(caplog, monkeypatch):
    distributed = pytest.importorskip("distributed")
    here = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=0, set_as_default=False, **here) as client:
        monkeypatch.setattr("panmix_parallel._cluster._RESTART_SECONDS", 0)
        with pytest.raises(RuntimeError, match="has had no workers"):
            minimize(Dask(weighted, client), Bits(2), ga(), seconds=1.5)
    assert "has no workers" in caplog.text
