"""Stores of format 1 open whole, go on, and cannot be lost in their migration."""

import runpy
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from panmix import Failure, Score, minimize
from panmix_store import Store, read_store

SCRIPT = Path(__file__).with_name("format_1_runs.py")
OLD = runpy.run_path(str(SCRIPT))


@pytest.fixture
def unpack(tmp_path):
    def files_of(name):
        with zipfile.ZipFile(SCRIPT.with_name("format-1.zip")) as archive:
            archive.extractall(tmp_path, [n for n in archive.namelist() if n.startswith(name)])
        return tmp_path / name

    return files_of


def format_of(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as file:
        return file.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("end", ["finished", "killed"])
@pytest.mark.parametrize("name", OLD["RUNS"])
def test_it_opens_whole_and_goes_on(name, end, unpack):
    path, count = unpack(f"{name}-{end}.db"), OLD[end.upper()]
    function, _, algorithm, cached = OLD["RUNS"][name]
    before = read_store(path)
    rows, arrays = list(before.rows()), before.arrays()
    assert (before.evaluations, len(rows), format_of(path)) == (count, count, 1)
    for x, value in zip(arrays["x"], arrays["values"], strict=True):
        answer = np.nan if isinstance(answer := function(x), Failure) else answer
        np.testing.assert_equal(value, answer.objectives if isinstance(answer, Score) else answer)

    calls = []
    result = OLD["search"](name, path, 50, calls.append)
    after = read_store(path)
    assert (result.evaluations, after.evaluations, format_of(path)) == (50, 50, 2)
    assert 50 - count < len(calls) <= 50 - count + 5
    np.testing.assert_equal(list(after.rows())[:count], rows)
    np.testing.assert_equal((result.value, result.failures), (after.value, after.failures))
    assert np.ravel(result.value)[0] <= np.ravel(before.value)[0]
    if cached and algorithm:
        assert len({x.tobytes() for x in after.arrays()["x"]}) == 50


def test_another_objective_is_refused_and_nothing_is_migrated(unpack):
    path, (function, genome, algorithm, _) = unpack("named-finished.db"), OLD["RUNS"]["named"]
    before = path.read_bytes()
    with pytest.raises(ValueError, match="objective has changed"):
        minimize(lambda x: function(x) + 1, genome, algorithm, plugins=[Store(path)])
    assert path.read_bytes() == before


DYING = """
import os, runpy, sqlite3, sys
connect = sqlite3.connect
def fatal(*arguments, **options):
    file = connect(*arguments, **options)
    file.execute("PRAGMA cache_size = 1")  # So that half-made changes reach the disk.
    file.set_trace_callback(lambda sql: sys.argv[3] in sql and os._exit(9))
    return file
sqlite3.connect = fatal
runpy.run_path(sys.argv[1])["search"]("named", sys.argv[2], 50)
"""


@pytest.mark.parametrize(("end", "moment"), [("finished", "COMMIT"), ("killed", "REPLACE INTO")])
def test_a_kill_in_the_migration_leaves_format_1(end, moment, unpack):
    rows = list(read_store(path := unpack(f"named-{end}.db")).rows())
    assert subprocess.run([sys.executable, "-c", DYING, SCRIPT, path, moment]).returncode == 9
    assert (list(read_store(path).rows()), format_of(path)) == (rows, 1)
    assert OLD["search"]("named", path, 50).evaluations == 50
