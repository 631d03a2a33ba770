"""Saved runs outlive new releases, and scores that come late are kept."""

from pathlib import Path

import numpy as np
import pytest

import panmix
from panmix import Run, Score, Snapshot, describe, hookimpl
from panmix_binary import Bits
from panmix_operators import Tournament, Window
from panmix_real import Real
from small_runs import Counted, ga, weighted


def finish(run, f):
    while not run.done:
        ids, x = run.ask()
        run.tell(ids, list(map(f, x)))
    return run.result()


def begun(run, count, f=weighted):
    while run.evaluations < count:
        ids, x = run.ask(1)
        run.tell(ids, [f(x[0])])
    return run


def stored(name):
    return Snapshot.load(Path(__file__).with_name(name))


def test_a_snapshot_of_format_1_goes_on_with_all_its_evaluations():
    def f(x):
        return Score(weighted(x), [3 - x.sum()]) if x[:3].any() else np.nan

    algorithm = ga(size=7, fitness=Window())
    run = Run(Bits(12), algorithm, evaluations=66, resume=stored("format-1.npz"))
    assert (run.evaluations, run.result().value, run.result().failures) == (24, 20, 2)
    result = finish(run, counted := Counted(f))
    assert (result.evaluations, len(counted), result.seed) == (66, 42, 1)
    assert result.value == weighted(result.x) <= 20


def test_a_snapshot_of_format_1_outlives_the_default_that_made_it():
    run = Run(Real([(-5, 5)] * 3), evaluations=400, resume=stored("format-1-default.npz"))
    assert (run.evaluations, run.result().value) == (60, 0.12090086181812865)
    result = finish(run, f := Counted(lambda x: np.abs(x - 1).sum()))
    assert (len(f), result.evaluations) == (340, 400)
    assert result.value < 0.12090086181812865


class Default:
    def __init__(self, algorithm):
        self.algorithm = algorithm

    @hookimpl
    def default_algorithm(self):
        return self.algorithm


@pytest.mark.parametrize("spent", [7, 40, 53])
def test_a_changed_default_goes_on_from_the_best_without_evaluating_them_again(spent, caplog):
    old = begun(Run(Bits(40), seed=1, plugins=[Default(ga())]), spent, before := Counted())
    options = {"evaluations": 80, "plugins": [Default(ga(size=5, operators=None))]}
    run = Run(Bits(40), resume=old.snapshot(), **options)
    run = Run(Bits(40), resume=run.snapshot(), **options)
    assert (run.evaluations, run.result().value) == (spent, min(before.values))
    assert caplog.text.count(f"all its {spent} evaluations count") == 1
    assert not run.done
    assert -run.population.scores.max() == min(before.values)
    result = finish(run, after := Counted())
    assert (len(after), result.value) == (80 - spent, min(before.values + after.values))
    assert len(result.history) >= result.generations + 1


@pytest.mark.parametrize(("then", "now"), [(ga(), None), (None, ga(size=5)), (ga(), ga(size=5))])
def test_an_algorithm_that_the_user_changed_is_refused(then, now):
    snapshot = begun(Run(Bits(9), then, plugins=[Default(ga(size=9))]), 3).snapshot()
    with pytest.raises(ValueError, match="the saved run has the algorithm"):
        Run(Bits(9), now, resume=snapshot, plugins=[Default(ga(size=9))])


def selection(release):
    class Picky:
        if release == "revised":
            revision = 1
        if release == "extended":

            def __init__(self, size, share=0.5):
                self.size, self.share = size, share
        else:

            def __init__(self, size):
                self.size = size

        def select(self, fitness, n, ctx):
            ctx.state[release] = 1
            return Tournament(self.size).select(fitness, n, ctx)

    return Picky


@pytest.mark.parametrize(("release", "restarts"), [("extended", False), ("revised", True)])
def test_a_component_of_a_later_release_takes_up_a_saved_run(release, restarts, caplog):
    snapshot = begun(Run(Bits(9), ga(selection=selection("first")(2))), 45).snapshot()
    run = Run(Bits(9), ga(selection=selection(release)(2)), evaluations=60, resume=snapshot)
    assert finish(run, weighted).evaluations == 60
    assert ("goes on from the best" in caplog.text) == restarts
    with pytest.raises(ValueError, match=r"Picky\(size=2\)"):
        Run(Bits(9), ga(selection=selection(release)(3)), resume=snapshot)


def test_a_plain_object_that_holds_itself_is_described():
    loop = selection("first")(None)
    loop.size = [loop]
    assert describe(loop).endswith("Picky(size=[...])")
    panmix.check_fit(loop, panmix.Context(Bits(3)))


@pytest.mark.parametrize("asks_again", [False, True])
def test_scores_are_taken_after_the_seconds_have_ended(asks_again, monkeypatch):
    now, late = [0.0], []

    class Listener:
        @hookimpl
        def answered_late(self, trials):
            late.append(trials.first)

    monkeypatch.setattr("panmix._state.perf_counter", lambda: now[0])
    run = begun(Run(Bits(9), ga(), seconds=5, plugins=[Listener()]), 1)
    ids, _ = run.ask(3)
    now[0] = 9.0
    assert not asks_again or run.done
    with pytest.raises(ValueError, match="for the id 2"):
        run.tell(ids, [-7, None, 3])
    run.tell(ids, [-7, 2, 3])
    assert (run.done, run.stop_reason, late) == (True, "seconds", [1, 2, 3] * asks_again)
    resumed = Run(Bits(9), ga(), seconds=5, resume=run.snapshot())
    for result in (run.result(), resumed.result()):
        assert (result.evaluations, result.value, result.history.evaluations[-1]) == (4, -7, 4)
    with pytest.raises(ValueError, match="the run is over"):
        run.tell(ids[0], 1)
