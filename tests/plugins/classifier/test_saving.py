"""Saved rule sets, and repeatability."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from panmix_classifier import ANIMAT, BOOLE, SCS, XCS, Maze, MessageSystem, Multiplexer
from panmix_operators import Tournament

FORMAT_1 = Path(__file__).with_name("format-1.txt").read_text()


def state(system):
    return system.trials, system.rules, {k: v.tolist() for k, v in system.statistics.items()}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rules.txt"


@pytest.mark.parametrize("task", [Multiplexer(6), Maze(7)])
@pytest.mark.parametrize("kind", [SCS, MessageSystem, ANIMAT, BOOLE, XCS])
def test_a_loaded_system_trains_on_as_the_saved_one_does(kind, task, path):
    system, twin = (kind(size=120, period=30, seed=np.int64(3)) for _ in range(2))
    system.train(task, 100, steps=20)
    twin.train(task, 100, steps=20, every=7)
    twin.test(task, 5, steps=20)
    system.save(path)
    loaded = kind.load(path)
    before = state(system)
    assert state(loaded) == state(twin) == before
    for each in (system, twin, loaded):
        each.train(task, 100, steps=20)
    assert state(loaded) == state(twin) == state(system) != before


@pytest.mark.parametrize(
    "resave",
    [str, lambda t: "\ufeff" + t.replace("\n", "\r\n"), lambda t: "\n" + t.replace("\n", " \n\n")],
)
def test_format_1_opens(resave, path):
    path.write_bytes(resave(FORMAT_1).encode())
    xcs = XCS.load(path, exploration=1)
    assert xcs.predict(["010", "001", "111"]).tolist() == [1, 0, -1]
    assert (xcs.trials, xcs.size, xcs.exploration) == (500, 40, 1)
    assert xcs.statistics["numerosity"].tolist() == [12, 9]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rules 1", "rules 2", "format 2"),
        ("panmix rules", "hello", "begins 'panmix rules 1'"),
        ('"XCS"', '"SCS"', "XCS cannot load the rules of 'SCS'"),
        ("end\n", "", "cut short"),
        ("01#:1", "01x:1", "line 11: Rule's condition"),
        ("01#:1", "01##:1", "3 positions"),
        ("01#:1", "01#:2", "from 0 to 1"),
        (" 12 ", " 0 ", "line 11: numerosity"),
        (" 12 ", " 99 ", "all 108 copies"),
        ("0.9", "nan", "line 11: fitness"),
        (" 490", "", "line 11: a rule needs"),
        ("length = 3\n", "", "'length'"),
        ("seed", "speed", "no setting 'speed'"),
        ("size = 40", "size = -4", "size must be"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(old, new, cause, path):
    path.write_text(FORMAT_1.replace(old, new))
    with pytest.raises(ValueError, match=cause):
        XCS.load(path)


def test_a_missing_folder_is_reported_by_the_given_name(path):
    path.write_text(FORMAT_1)
    with pytest.raises(FileNotFoundError, match=r"absent.rules\.txt'"):
        XCS.load(path).save(path.parent / "absent" / "rules.txt")


def test_swapped_components_must_be_given_again(path):
    scs = SCS(selection=Tournament(3))
    scs.train(Multiplexer(6), 10)
    scs.save(path)
    with pytest.raises(ValueError, match=r"Tournament\(size=3.*selection=\.\.\."):
        SCS.load(path)
    assert state(SCS.load(path, selection=Tournament(3))) == state(scs)


def test_what_was_learned_outlives_an_interruption(path):
    class Tiring(Multiplexer):
        def table(self, n, rng):
            if xcs.trials:
                raise KeyboardInterrupt
            return super().table(n, rng)

    xcs = XCS(seed=1)
    with pytest.raises(KeyboardInterrupt):
        xcs.train(Tiring(6), 10_000)
    xcs.save(path)
    assert XCS.load(path).test(Multiplexer(6)).performance > 0.8


def test_steps_that_fail_leave_a_full_population_within_its_size(path):
    class Broken:
        length, actions = 30, 2

        def reset(self, rng):
            self.count = getattr(self, "count", 0) + 1
            return f"{self.count:030b}"

        def step(self, action):
            raise OSError

    xcs, broken = XCS(size=4, wildcards=0), Broken()
    for _ in range(40):
        with pytest.raises(OSError):
            xcs.train(broken, 1)
    xcs.save(path)
    assert len(XCS.load(path).rules) == 4


@pytest.mark.parametrize("kind", [SCS, MessageSystem, ANIMAT, BOOLE, XCS])
def test_what_the_first_release_saved_opens_whole_and_goes_on(kind, path):
    saved = Path(__file__).with_name("saved") / f"{kind.__name__}.txt"
    path.write_bytes(gzip.compress(saved.read_bytes()))
    system = kind.load(path)
    system.save(path)
    assert path.read_text() == saved.read_text()
    before = state(system)
    system.train(Multiplexer(3), 100)
    assert system.trials == 400 and state(system)[2] != before[2]


def test_positive_bids_are_saved(path):
    scs = SCS(positive_bids=True)
    scs.train(Multiplexer(3), 1)
    scs.save(path)
    assert SCS.load(path).positive_bids
