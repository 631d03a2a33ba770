"""A damaged file of rules is refused clearly, or gives a system that trains and saves."""

import os
import random
import re

import numpy as np
import pytest

from panmix_classifier import ANIMAT, SCS, XCS, Maze, MessageSystem

DRAWS = int(os.environ.get("PANMIX_DRAWS", 100))
WORDS = [
    *b"0 1 2 -1 0.5 0.99 5e-324 1e-300 1e100 1e150 -1e150 1e308 9007199254740992 nan NaN".split(),
    *b'Infinity null true [] {} "x" = : # end rule \xff \x00 \r'.split(b" "),
    *[b"", b"\n", b"9" * 400, b"9" * 5000, b"[" * 5000],
]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        start, stop = rng.choice([*re.finditer(rb"[^\s=]+", text)]).span()
        if rng.random() < 0.85:
            text = text[:start] + rng.choice(WORDS) + text[stop:]
        else:
            text = text[:stop] + text[rng.randrange(len(text)) :]
    return text


@pytest.mark.parametrize("kind", [SCS, MessageSystem, ANIMAT, XCS])
def test_damaged_files(kind, tmp_path):
    path, rng, trained = tmp_path / "rules.txt", random.Random(1), 0
    system = kind(size=8, period=5, seed=1)
    system.train(Maze(7), 20, steps=10)
    system.save(path)
    whole = path.read_bytes()
    for _ in range(DRAWS):
        path.write_bytes(damaged(whole, rng))
        try:
            loaded = kind.load(path)
        except ValueError as error:
            assert str(path) in str(error) and len(str(error)) < 600
            continue
        loaded.report()
        try:
            loaded.train(Maze(7), 10, steps=10)
        except ValueError as error:
            assert "these rules are for" in str(error)
            continue
        assert all(np.isfinite(column).all() for column in loaded.statistics.values())
        trained += 1
    assert trained
