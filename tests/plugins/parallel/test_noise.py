"""An objective's random generators are copied into each worker, and must not draw alike."""

import copy
import importlib
import random
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from panmix import Context, maximize
from panmix_binary import Bits
from panmix_parallel import Dask, Futures, Processes
from panmix_store import Store
from small_runs import ga, outcome
from specimens.parallel import shared_client

MODULE = """
import numpy as np

np.random.seed(1)
rng = np.random.default_rng(1)

def draw(_):
    return [rng.random(), np.random.random()]
"""


def noise(evaluator, seed=1, n=24):
    """A row for each evaluation."""
    rows = {}
    for part, scores in evaluator.evaluate(list(range(n)), Context(None, seed)):
        rows.update(zip(np.arange(n)[part], scores, strict=True))
    return np.array([rows[row] for row in range(n)])


def distinct(table):
    return len(np.unique(table)) == table.size


def of_every_kind():
    new, other = np.random.default_rng(1), np.random.Generator(np.random.Philox(2))
    old, plain, parent = np.random.RandomState(3), random.Random(4), np.random.default_rng(5)
    draws = [new.random, other.random, old.standard_normal, plain.random]
    return lambda _: [
        *(draw() for draw in draws),
        parent.spawn(1)[0].random(),
        np.random.standard_normal(),  # noqa: NPY002
        random.gauss(0, 1),
    ]


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "noisy_model.py").write_text(MODULE)
    (tmp_path / "outer_model.py").write_text(
        "import noisy_model\ndef draw(x): return noisy_model.draw(x)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("outer_model")
    del sys.modules["noisy_model"], sys.modules["outer_model"]


def test_noise_is_fixed_by_the_seed_and_not_by_the_workers():
    with Processes(of_every_kind(), 3) as three:
        first, second = noise(three), noise(three, seed=2)
    assert distinct(np.stack([first, second]))
    assert np.array_equal(noise(Processes(of_every_kind(), 1)), first)


def test_generators_that_a_module_seeds_on_import_differ(module):
    assert distinct(noise(Processes(module.draw, 3)))


def test_the_noise_keeps_its_distribution():
    table = noise(Processes(of_every_kind(), 2), n=1000)
    assert table.mean(axis=0) == pytest.approx([0.5, 0.5, 0, 0.5, 0.5, 0, 0], abs=0.1)
    lagged = np.corrcoef(np.hstack([table[1:], table[:-1]]).T)
    assert np.abs(lagged - np.eye(len(lagged))).max() < 0.13


def test_a_generator_made_inside_the_function_is_left_alone():
    common = noise(Processes(lambda _: np.random.default_rng(7).random(), 2))
    assert set(common) == {np.random.default_rng(7).random()}


def test_a_process_pool_draws_distinct_noise(module):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for objective in (of_every_kind(), module.noisy_model.draw):
            first = noise(Futures(objective, pool))
            assert distinct(first)
            assert np.array_equal(noise(Futures(objective, pool)), first)


def test_dask_draws_the_noise_that_processes_do():
    on_dask = noise(Dask(of_every_kind(), shared_client()))
    assert np.array_equal(on_dask, noise(Processes(of_every_kind(), 2)))


def test_threads_draw_from_the_generator_itself():
    rng = np.random.default_rng(1)
    with ThreadPoolExecutor(1) as thread:
        drawn = noise(Futures(lambda _: rng.random(), thread))
    assert np.array_equal(drawn, np.random.default_rng(1).random(24))


def test_a_generator_that_is_only_copied_gives_no_noise():
    kinds = np.random.default_rng(1), np.random.RandomState(2), random.Random(3)
    drawn = np.random.default_rng(4)

    def objective(_):
        twin = copy.deepcopy(drawn)
        return [*(copy.deepcopy(rng).random() for rng in kinds), drawn.random(), twin.random()]

    table = noise(Processes(objective, 2))
    assert (table[:, :3] == objective(0)[:3]).all()
    assert distinct(table[:, 3])
    assert np.array_equal(table[:, 3], table[:, 4])


def test_a_generator_whose_state_is_put_back_gives_no_noise():
    rng, other = np.random.default_rng(1), random.Random(2)

    def objective(_):
        state, value = rng.bit_generator.state, rng.random()
        rng.bit_generator.state = state
        return [value, other.random()]

    table = noise(Processes(objective, 2))
    assert set(table[:, 0]) == {objective(0)[0]}
    assert distinct(table[:, 1])


def test_noise_repeats_after_a_resume(tmp_path):
    def search(evaluations, *plugins):
        noisy = Processes(lambda x: x.sum() + random.random(), 1)
        return maximize(noisy, Bits(12), ga(), evaluations=evaluations, seed=1, plugins=plugins)

    search(33, Store(tmp_path / "run.db"))
    assert outcome(search(90, Store(tmp_path / "run.db"))) == outcome(search(90))
