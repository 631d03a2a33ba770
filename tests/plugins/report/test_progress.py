import io
import os
import re
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import panmix
from panmix import Score
from panmix_binary import Bits
from panmix_report import ProgressBar, _progress
from panmix_report._status import status_line
from small_runs import ga, outcome, weighted


class Terminal(io.StringIO):
    def isatty(self):
        return True


Notebook = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})


@pytest.fixture
def show(monkeypatch):
    """Makes standard error a stream of the given class."""

    def use(kind=Terminal):
        monkeypatch.setattr(sys, "stderr", kind())
        return sys.stderr

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("PANMIX_PROGRESS", raising=False)
    return use


def run(*plugins, objective=weighted):
    return panmix.minimize(objective, Bits(8), ga(), evaluations=50, seed=1, plugins=plugins)


def plain(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def bars():
    return sum(thread.name == "panmix-progress" for thread in threading.enumerate())


@pytest.fixture
def booked(monkeypatch):
    """The delays of the bars that runs have asked for."""
    delays = []
    monkeypatch.setattr(_progress._alarm, "set", lambda delay, call: delays.append(delay))
    return delays


@pytest.mark.parametrize(("kind", "delays"), [(Terminal, [2]), (Notebook, [2]), (io.StringIO, [])])
def test_it_comes_by_itself_but_not_in_a_pipe(show, booked, kind, delays):
    show(kind)
    run()
    assert booked == delays


def test_a_run_that_ends_before_the_delay_shows_nothing_then_or_later(show, monkeypatch):
    stream, calls = show(), []
    monkeypatch.setattr(_progress._alarm, "set", lambda delay, call: calls.append(call))
    kept = panmix.Run(Bits(8), ga(), plugins=[ProgressBar()])
    kept.stop()
    calls[0]()
    assert (bars(), stream.getvalue()) == (0, "")


def test_it_can_be_turned_off(show, booked, monkeypatch):
    show()
    run(ProgressBar(enabled=False))
    monkeypatch.setenv("PANMIX_PROGRESS", "0")
    run(), run(ProgressBar())
    assert booked == []
    run(ProgressBar(enabled=True))
    assert booked == [2]


@pytest.mark.parametrize(("enabled", "delays"), [(None, [7]), (False, [])])
def test_the_outermost_run_decides(show, booked, enabled, delays):
    show()
    run(ProgressBar(enabled, delay=7), objective=lambda x: run().value)
    assert booked == delays


def test_a_worker_has_none(show, booked, monkeypatch):
    show()
    monkeypatch.setattr("multiprocessing.parent_process", object)
    run()
    assert booked == []


def test_ask_and_tell_has_none_unless_it_is_asked_for(show, booked):
    show()
    panmix.Run(Bits(8), ga()).stop()
    panmix.Run(Bits(8), ga(), plugins=[ProgressBar(delay=7)]).stop()
    assert booked == [7]


@pytest.mark.parametrize("kind", [Terminal, Notebook])
def test_the_last_line_has_the_outcome_and_the_run_is_unchanged(show, kind):
    def objective(x):
        return np.nan if x[0] else weighted(x) + 0.5

    unwatched = run(objective=objective)
    stream = show(kind)
    result = run(ProgressBar(delay=0), objective=objective)
    last = plain(stream.getvalue()).rpartition("\r")[2]
    assert f"100%  best {result.value}  50 evaluations  {result.failures} failed" in last
    assert last.rstrip().endswith("(evaluations)") and last.endswith("\n") and last[0] == "━"
    assert outcome(result) == outcome(unwatched)


def test_a_slow_objective_is_followed_within_a_generation(show, monkeypatch):
    monkeypatch.setattr(_progress, "_INTERVAL", 0.001)
    stream, calls = show(), iter(range(1, 51))
    awaited = {1: "evaluations", 23: "22 evaluations"}

    def slow(x):
        call = next(calls)
        for _ in range(2000):
            time.sleep(0.002)
            if awaited.get(call, "") in stream.getvalue():
                break
        return -call

    run(ProgressBar(delay=0.001), objective=slow)
    assert stream.getvalue().endswith("\n") and bars() == 0
    assert re.search(r"44%  best -22  22 evaluations  0 failed  [\dms ]+ left", stream.getvalue())


def test_an_error_ends_the_line_and_the_thread(show):
    stream = show()
    with pytest.raises(panmix.ObjectiveError):
        run(ProgressBar(delay=0), objective=lambda x: 1 / 0)
    assert bars() == 0
    assert stream.getvalue().rstrip(" \n").endswith("(error)")


def told(scores, **limits):
    asked = panmix.Run(Bits(8), ga(), seed=1, **limits)
    asked.tell(asked.ask(len(scores))[0], scores)
    return asked


def test_time_left_goes_by_the_nearest_limit(show, monkeypatch):
    monkeypatch.setattr(panmix.Run, "seconds", 60.0)
    assert "9m 0s left" in status_line(told([1, 2], evaluations=20, seconds=1e4), show())
    assert "30s left" in status_line(told([1, 2], evaluations=20, seconds=90), show())
    assert "1m 0s so far" in status_line(told([1, 2], patience=5), show())


def test_an_infeasible_best_is_not_passed_off_as_a_value(show):
    line = status_line(told([Score(1, [3]), Score(9, [2])]), show())
    assert "infeasible by 2 " in line and "best" not in line


@pytest.mark.parametrize("width", [20, 80, 200])
def test_the_line_never_wraps(show, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    assert len(plain(status_line(told([-1.23456789e-100]), show()))) == width - 1


def test_a_piped_run_imports_next_to_nothing():
    code = (
        "import sys, panmix, panmix_binary, small_runs\n"
        "panmix.minimize(sum, panmix_binary.Bits(8), small_runs.ga(), generations=1)\n"
        "print(*[m for m in sys.modules if m.startswith(('panmix_report', 'rich', 'matplotlib'))])"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert (done.stdout.split(), done.stderr) == (
        [b"panmix_report", b"panmix_report._terminal", b"panmix_report._automatic"],
        b"",
    )
