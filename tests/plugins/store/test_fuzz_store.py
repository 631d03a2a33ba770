"""A damaged store gives a result or a clear error. PANMIX_FUZZ multiplies the number of tries."""

import json
import os
import random
import sqlite3
from contextlib import closing

import pytest

from panmix import Failure, Score, maximize, registry
from panmix_binary import FixedPoint
from panmix_store import Store, read_store
from small_runs import ga

TRIES = 15 * int(os.environ.get("PANMIX_FUZZ", "1"))
ODDITIES = [None, -1, 0, 10**15, 0.5, "", "text", [], {}, [[1]], True]


def objective(x):
    return Failure("no mesh") if x[0] > 0.8 else Score(x.sum(), 0.5 - x)


def search(path, evaluations):
    genome, plugins = FixedPoint([(0, 1)] * 2, bits=4), [Store(path)]
    return maximize(objective, genome, ga(size=6), evaluations=evaluations, seed=1, plugins=plugins)


def overwrite_bytes(path, rng):
    data = bytearray(path.read_bytes())
    for _ in range(rng.choice([1, 3, 20])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    path.write_bytes(data)


def overwrite_a_cell(path, rng):
    with closing(sqlite3.connect(path)) as file, file:
        table = rng.choice(["evaluations"] * 3 + ["archives"])
        column = rng.choice(file.execute(f"PRAGMA table_info({table})").fetchall()[1:])[1]
        value = rng.choice([*ODDITIES[:7], b"", b"\x01\x02\x03"])
        file.execute(
            f"UPDATE {table} SET {column} = ? WHERE rowid % 2 = ?", (value, rng.randrange(2))
        )


def overwrite_a_fact(path, rng):
    def spoilt(tree):
        if not isinstance(tree, dict | list) or not tree or rng.random() < 0.25:
            return rng.choice(ODDITIES)
        key = rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
        tree[key] = spoilt(tree[key])
        return tree

    with closing(sqlite3.connect(path)) as file, file:
        name, text = rng.choice(file.execute("SELECT * FROM facts").fetchall())
        file.execute(
            "REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(spoilt(json.loads(text))))
        )


@pytest.mark.parametrize("spoil", [overwrite_bytes, overwrite_a_cell, overwrite_a_fact])
def test_damage_gives_a_result_or_names_the_file(spoil, tmp_path):
    search(path := tmp_path / "run.db", 16)
    whole, rng, refusals = path.read_bytes(), random.Random(1), 0
    uses = [
        lambda: list(read_store(path).rows()),
        lambda: read_store(path).arrays(),
        lambda: registry.load("commands", "show")([str(path)]),
        lambda: search(path, 20),
    ]
    for _ in range(TRIES):
        path.write_bytes(whole)
        spoil(path, rng)
        for use in uses:
            try:
                use()
            except (ValueError, OSError) as error:
                refusals += 1
                assert "run.db" in str(error)
    assert refusals


def test_an_error_that_is_kept_leaves_the_file_unlocked(tmp_path):
    search(path := tmp_path / "run.db", 16)
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as file:
        file.execute(
            "UPDATE facts SET json = 'no JSON' WHERE rowid = (SELECT min(rowid) FROM facts)"
        )
        with pytest.raises(ValueError) as kept:
            read_store(path)
        file.execute("BEGIN EXCLUSIVE")
    assert "damaged" in str(kept.value)
