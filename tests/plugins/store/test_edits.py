"""What a resumed run makes of an objective that was edited, that is noisy, or that has state."""

import itertools
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

from covering import EXHAUSTIVE, some
from panmix import Batch, Each, Failure, ObjectiveError, Score, maximize, minimize
from panmix_binary import Bits
from panmix_parallel import Futures, Processes
from panmix_real import Choice, Float, Integers, Real, Space
from panmix_store import Cache, Store, read_store
from panmix_store._source import source_digests
from small_runs import Counted, ga, weighted

SCRIPT = '''
import argparse, functools, pathlib, time, uuid
import numpy as np
import beam_parts
from beam_parts import density as rho

BUDGET = 100
START, LOG = time.time(), f"{uuid.uuid4()}.log"
LOAD = 5
VERBOSE = False
calls, rng = 0, np.random.default_rng(int(pathlib.Path("seed").read_text()))

class Model:
    stiffness = 7

    def sag(self, x):
        return x.sum() / self.stiffness

def make(scale):
    offset = 11

    def objective(x):
        """Weighs it."""
        global calls
        calls += 1  # For the log.
        if VERBOSE:
            print(f"{calls} of {BUDGET}")
        note = f"{time.time() - START:>{9}.1f} s in {LOG!r}" ""
        result = LOAD + Model().sag(x) + beam_parts.weigh(x) + rho + offset
        return scale * result + rng.normal(0, 50)
    return objective

objective = functools.partial(make(1))
result = "of 200 evaluations"
'''
MODULE = """
density = 2
RIBS = 8
def weigh(x):
    return RIBS
def unused():
    return 19
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Runs a script afresh with a change, and gives its variables."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    seeds = itertools.count()

    def run(old="", new="", script=SCRIPT):
        assert old in script + MODULE
        (tmp_path / "seed").write_text(str(next(seeds)))
        (tmp_path / "beam_parts.py").write_text(MODULE.replace(old, new))
        (tmp_path / "job.py").write_text(script.replace(old, new))
        monkeypatch.delitem(sys.modules, "beam_parts", raising=False)
        scope = {"__file__": str(tmp_path / "job.py")}
        exec(compile(script.replace(old, new), scope["__file__"], "exec"), scope)
        return scope

    yield run
    sys.modules.pop("beam_parts", None)


@pytest.fixture
def search(tmp_path):
    def run(objective, evaluations=60, genome=None, name="run.db", seed=1, **options):
        plugins = [Store(tmp_path / name, **options)]
        limits = {"evaluations": evaluations, "seed": seed, "plugins": plugins}
        return maximize(objective, genome or Bits(30), None if genome else ga(), **limits)

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("BUDGET = 100", "BUDGET = 500"),
        ("= False", "= True"),
        ("Weighs it", "Weighs the beam"),
        ("  # For the log.", "\n\n        print('trying', x)"),
        ("of 200", "of 400"),
        ("return 19", "return 20"),
    ],
)
def test_a_noisy_script_goes_on_after_what_is_no_edit(load, search, old, new):
    search(load()["objective"])
    assert search(load(old, new)["objective"], 80).evaluations == 80


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("LOAD = 5", "LOAD = 6", "LOAD"),
        ("stiffness = 7", "stiffness = 8", "Model"),
        ("offset = 11", "offset = 12", "offset"),
        ("+ rho", "- rho", "objective"),
        ("RIBS = 8", "RIBS = 9", "beam_parts.RIBS"),
        ("density = 2", "density = 3", "beam_parts.density"),
    ],
)
def test_an_edit_that_noise_could_hide_is_refused_until_it_is_ignored(load, search, old, new, name):
    search(load()["objective"])
    with pytest.raises(ValueError, match=rf"has changed.* in {name}: .*ignore=\['{name}'\]"):
        search(load(old, new)["objective"])
    assert search(load(old, new)["objective"], ignore=name).evaluations == 60
    assert search(load(old, new)["objective"]).evaluations == 60


def test_the_digests_are_the_same_on_every_python(load):
    digests = source_digests(Each(load()["objective"]))
    assert digests.items() >= {"objective": "61f9223e62987b9c", "LOG": "093724051cc845a8"}.items()


def test_a_harmless_edit_of_an_exact_objective_costs_more_points(load, search, caplog):
    script = "calls = []\ndef f(x):\n    calls.append(x)\n    return 2 * x.sum()"
    search(load(script=script)["f"])
    search((same := load(script=script))["f"])
    search((edited := load("2 * x.sum()", "x.sum() * 2", script))["f"])
    assert (len(same["calls"]), len(edited["calls"])) == (4, 16)
    assert "after 60 evaluations: checking 4 of them again" in caplog.text


def test_a_refusal_says_which_point_gave_what_and_one_option_skips_it(search, tmp_path):
    limit, square = [1.0], Integers([(0, 1)])

    def objective(x):
        return Score(x[0], {"load": x[0] - limit[0]})

    search(objective, 40, square)
    before, limit[0] = (tmp_path / "run.db").read_bytes(), 0.5
    message = r"at array\(\[1\]\), gave 1.0 with the constraints \[0.0\] and now gives 1.0 with"
    for options in {}, {"ignore": "limit"}:
        with pytest.raises(ValueError, match=message + r" the constraints \[0.5\]"):
            search(objective, 40, square, **options)
    assert (tmp_path / "run.db").read_bytes() == before
    search(counted := Counted(objective), 40, square, check=False)
    assert not counted.x


@pytest.mark.parametrize(
    "answer",
    [Failure("no mesh"), Score(1.0, [0.0]), Score({"cost": 1.0}), [1.0, 2.0], 1 + 1e-7],
    ids=str,
)
def test_another_kind_of_answer_is_refused(search, answer):
    answers = [Score({"mass": 1.0})]
    search(objective := lambda x: answers[-1])
    answers.append(answer)
    with pytest.raises(ValueError, match="objective has changed"):
        search(objective)


def test_a_small_change_of_a_large_count_is_seen_and_rounding_is_not(search):
    for name, values in enumerate([(1e11, 1e11 + 1), (1e-30, 2e-30)]):
        search(Counted(lambda x, v=values[0]: v), name=f"{name}.db")
        with pytest.raises(ValueError, match="objective has changed"):
            search(Counted(lambda x, v=values[1]: v), name=f"{name}.db")
    for kind, error in (np.float64, 1e-13), (np.float32, 3e-7):
        for scale in 1, 1 + error:
            search(Counted(lambda x, s=scale, k=kind: k(weighted(x) / 7 * s)), name=f"{error}.db")


def test_an_edit_that_mends_failures_is_refused_but_luck_is_not(load, search):
    script = "import pathlib\ndef f(x):\n    seed = pathlib.Path('seed').read_text()\n"
    script += "    return float('nan') if x[0] and seed in '0' else x.sum()"
    search(load(script=script)["f"])
    search(load(script=script)["f"])
    with pytest.raises(ValueError, match=r"gave a failure \(.*\) and now gives \d"):
        search(load("and seed in '0'", "and False", script)["f"])


def test_an_exception_in_the_check_says_where_the_point_came_from(search):
    search(weighted)
    with pytest.raises(ObjectiveError, match="ZeroDivisionError") as caught:
        search(lambda x: 1 / 0)
    assert "run.db" in caught.value.__notes__[0]


def test_an_edited_option_is_refused(search):
    def space(shift):
        return Space(f=Choice([abs, lambda a: a + shift]), a=Float(0, 1))

    search(objective := lambda p: p["f"](p["a"]), 40, space(3))
    with pytest.raises(ValueError, match="objective has changed"):
        search(objective, 40, space(7))


def test_the_best_of_each_objective_is_checked(tmp_path):
    def objective(x):
        return [x[0], moved.get(x.tobytes(), np.sin(9 * x[0]) * np.sin(5 * x[1]))]

    moved, options = {}, {"objectives": {"a": "min", "b": "max"}, "evaluations": 200, "seed": 1}
    minimize(objective, Real([(0, 1)] * 2), **options, plugins=[Store(tmp_path / "run.db")])
    stored = read_store(tmp_path / "run.db").arrays()
    moved[stored["x"][stored["values"][:, 1].argmax()].tobytes()] = 0.0
    with pytest.raises(ValueError, match="objective has changed"):
        minimize(objective, Real([(0, 1)] * 2), **options, plugins=[Store(tmp_path / "run.db")])


UNSTEADY = {  # What is added to the value, from a generator and the number of calls so far.
    "normal": lambda rng, n, x: rng.normal(),
    "heavy tails": lambda rng, n, x: rng.standard_cauchy(),
    "coin": lambda rng, n, x: rng.integers(2),
    "rare luck": lambda rng, n, x: 500 * (rng.random() < 0.02),
    "only near the top": lambda rng, n, x: rng.normal() * (x.sum() > 17),
    "tiny": lambda rng, n, x: rng.normal(0, 1e-7),
    "flaky": lambda rng, n, x: np.nan if rng.random() < 0.5 else 0,
    "drift": lambda rng, n, x: n / 10,
    "steps": lambda rng, n, x: 100 * (n // 40),
}


@pytest.mark.parametrize("kind", UNSTEADY)
@pytest.mark.parametrize("seed", some(range(2), 0))
def test_a_noisy_or_stateful_objective_goes_on(search, kind, seed):
    def fresh(session):
        rng, calls = np.random.default_rng([seed, session]), itertools.count()
        return lambda x: weighted(x) + UNSTEADY[kind](rng, next(calls), x)

    for session, budget in enumerate([100, 110, 120]):
        assert search(fresh(session), budget, seed=seed).evaluations == budget


def test_a_run_that_is_declared_noisy_may_have_been_lucky_once(tmp_path):
    luck, plugins = iter([500]), [Store(tmp_path / "run.db")]
    for budget in (60, 80):
        options = {"evaluations": budget, "seed": 1, "noisy": True, "plugins": plugins}
        maximize(lambda x: weighted(x) + next(luck, 0), Bits(30), ga(), **options)
    assert read_store(tmp_path / "run.db").evaluations > 60


def test_a_change_at_every_point_is_refused_after_few_calls(search):
    data = [1]
    search(counted := Counted(lambda x: weighted(x) + data[0]))
    data[0] = 2
    with pytest.raises(ValueError, match="4 of 4 points differ"):
        search(counted)
    assert len(counted) <= 60 + 20


def test_scores_that_depend_on_their_batch_go_on(search):
    rivalry = Batch(lambda x: x.sum(axis=1) - x.sum(axis=1).mean())
    assert [search(rivalry, budget).evaluations for budget in (60, 80)] == [60, 80]


@pytest.mark.parametrize("change", [(40, 0), (0, 0.01)])
def test_noise_excuses_neither_a_large_change_nor_one_in_an_exact_constraint(search, change):
    rng, data = np.random.default_rng(1), [0, 0]
    search(objective := lambda x: Score(weighted(x) + data[0] + rng.normal(), [data[1] - 1]))
    data[:] = change
    with pytest.raises(ValueError, match="objective has changed"):
        search(objective)


EXACT = """
import pathlib, zlib
from covering import EXHAUSTIVE, some
from panmix import Failure, Score

SHIFT = {shift}

def f(x):
    data, limit, broken = map(float, pathlib.Path(__file__).with_name("data").read_text().split())
    spot = zlib.crc32(x.tobytes()) % 12
    if spot == broken:
        return Failure("no mesh")
    value = float(x @ range(len(x))) + (SHIFT[1] if spot < SHIFT[0] else 0) + {term}
    return Score(value + data * (spot == 3), [x.sum() - limit - (data if spot == 5 else 0)])
"""
EDITS = {
    "shift": [(0, 0), (1, -9), (1, 9), (6, 1e-3), (12, 2)],
    "term": ["0", "0.0", "x[0]", "-50 * (spot == 7)", "50 * (x[:5].all())"],
    "data": [0, -20, 20],
    "limit": [6, 5, 7],
    "broken": [0, 1, 99],
}


@pytest.mark.slow
def test_after_drawn_edits_a_run_is_refused_or_reports_what_the_objective_gives(tmp_path):
    rng, outcomes = np.random.default_rng(14), []
    for case in range(25 if EXHAUSTIVE else 12):
        chosen = {name: options[0] for name, options in EDITS.items()}
        plugins = [Store(path := tmp_path / f"{case}.db"), *[Cache()] * rng.integers(2)]
        kind, budget = rng.integers(3) if case else 3, 0
        for session in range(3):
            if session:
                name = rng.choice(list(EDITS))
                chosen[name] = EDITS[name][rng.integers(len(EDITS[name]))]
            (tmp_path / "data").write_text("{data} {limit} {broken}".format(**chosen))
            (script := tmp_path / "exact.py").write_text(EXACT.format(**chosen))
            f, budget = (
                runpy.run_path(str(script))["f"],
                budget + rng.choice([0, 25] if session else [45]),
            )
            before = session and path.read_bytes()
            with ExitStack() as held:
                objective = [
                    lambda f: f,
                    lambda f: Batch(lambda x: list(map(f, x))),
                    lambda f: Futures(f, held.enter_context(ThreadPoolExecutor(2))),
                    lambda f: Processes(f, 2),
                ][kind](f)
                try:
                    result = maximize(
                        objective, Bits(10), ga(), evaluations=budget, plugins=plugins
                    )
                except ValueError as error:
                    assert "objective has changed" in str(error)
                    assert path.read_bytes() == before
                    outcomes.append("refused")
                    continue
            score = f(result.x)
            assert (score.objectives, score.constraints) == (result.value, [*result.constraints])
            outcomes += ["resumed"] * bool(session)
    assert min(outcomes.count("refused"), outcomes.count("resumed")) > len(outcomes) / 6
