import os
import socket
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from subprocess import Popen

import numpy as np
import pytest

from pages import block
from panmix import Context, ObjectiveError, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import Dask, Futures
from small_runs import Counted, ga, outcome, weighted
from specimens.parallel import shared_client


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


def test_an_exception_cancels_what_has_not_begun():
    release, calls = threading.Event(), []

    def fragile(x):
        calls.append(x)
        return release.wait() if calls[1:] else 1 / 0

    with ThreadPoolExecutor(1) as thread:
        with pytest.raises(ObjectiveError, match="ZeroDivisionError"):
            search(Futures(fragile, thread))
        release.set()
    assert len(calls) <= 2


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
