import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from panmix import Run, maximize, minimize
from panmix_binary import Bits
from panmix_store import Store, read_store
from small_runs import ga, weighted


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.db"


def search(path, objective=weighted, genome=None, algorithm=None, goal=maximize, seed=1, **options):
    plugins = [Store(path, **options)]
    return goal(
        objective, genome or Bits(9), algorithm or ga(), evaluations=50, seed=seed, plugins=plugins
    )


def assert_refused(path, message, *arguments, **options):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        search(path, *arguments, **options)
    assert path.read_bytes() == before


def execute(path, sql):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(sql)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"genome": Bits(10)}, r"run\.db.*genome Bits\(length=9\)"),
        ({"algorithm": ga(size=10)}, "algorithm"),
        ({"goal": minimize}, "to maximize"),
        ({"seed": 2}, "seed=1"),
        ({"version": "mesh 2"}, "version=None, this run 'mesh 2'"),
    ],
)
def test_another_run_is_refused(path, change, message):
    first = search(path)
    assert_refused(path, message, **change)
    assert search(path).value == first.value


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA user_version = 3", "newer format 3"),
        ("PRAGMA application_id = 0", "another SQLite database"),
        ("DROP TABLE evaluations", "damaged"),
        ("DELETE FROM archives", "damaged"),
        ("DELETE FROM facts WHERE name = 'seed' OR name = 'sessions'", "damaged"),
        ("DELETE FROM evaluations WHERE id = 45", "damaged"),
        ("UPDATE archives SET npz = substr(npz, 1, 900)", "damaged"),
        ("UPDATE evaluations SET scores = zeroblob(8) WHERE id = 50", "damaged.*checksum"),
    ],
)
def test_a_newer_or_damaged_store_is_refused(path, sql, message):
    search(path)
    execute(path, sql)
    assert_refused(path, message)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:3000] + bytes(5000) + whole[8000:],
        lambda whole: b"x",
        lambda whole: b"width,value\n" * 100,
    ],
)
def test_a_file_that_is_cut_overwritten_or_foreign_is_refused(path, spoil):
    search(path)
    path.write_bytes(spoil(path.read_bytes()))
    assert_refused(path, "not a panmix store")
    with pytest.raises(ValueError, match="not a panmix store"):
        read_store(path)


def test_a_store_in_use_is_refused_by_any_name(path):
    run = Run(Bits(9), ga(), maximize=True, seed=1, plugins=[Store(path)])
    (link := path.with_name("link.db")).symlink_to(path)
    for name in (path, link):
        with pytest.raises(ValueError, match="in use by another run"):
            search(name)
    run.stop()
    assert search(link).evaluations == 50


def test_bad_paths_are_named(path):
    with pytest.raises(ValueError, match="folder that does not exist"):
        search(path / "run.db")
    with pytest.raises(ValueError, match="not a panmix store"):
        search(path.parent)
    with pytest.raises(ValueError, match="Store's path"):
        Store("")


def test_data_inside_a_library_object_counts(path):
    pandas = pytest.importorskip("pandas")

    def objective(last):
        table = pandas.DataFrame({"name": list("abcdefghi"), "worth": np.r_[1:9, last]})
        return lambda x: table["worth"][x].sum()

    assert search(path, objective(9)).value == search(path, objective(9)).value
    assert_refused(path, "objective has changed", objective(10))


def test_one_library_function_for_another_is_an_edit(path):
    def objective(curve):
        return lambda x: curve(weighted(x))

    search(path, objective(np.sin))
    assert_refused(path, "objective has changed", objective(np.cos))


STEADY = """
import enum, re
import attrs, numpy as np, panmix
from panmix_binary import Bits
from panmix_store import Store

@attrs.frozen
class Model:
    alloys: frozenset = frozenset(["steel", "tin", "brass", "lead"])
    kind: object = enum.Enum("Kind", "beam plate").beam

    def __call__(self, x):
        return len(self.alloys) + x.sum() if self.kind and pattern and noise else 0

pattern, noise = re.compile("a+"), np.random.default_rng()
panmix.maximize(Model(), Bits(9), evaluations=20, plugins=[Store("run.db")])
"""


def test_the_same_objective_is_known_in_another_process(path):
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-c", STEADY], cwd=path.parent, env=environment, check=True)
    assert len(read_store(path).configuration["sessions"]) == 2
