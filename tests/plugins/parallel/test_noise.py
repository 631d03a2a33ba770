"""An objective's random generators are copied into each worker, and must not draw alike."""

import importlib
import random
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from panmix import Context
from panmix_parallel import Dask, Futures, Processes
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
