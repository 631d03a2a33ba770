"""Workers compute the function of the main process, or the run is refused."""

import decimal
import enum
import functools
import importlib
import math
import os
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context

import numpy as np
import pytest

from panmix import GA, Batch, Context, ObjectiveError, Score, individuals, maximize, minimize
from panmix_parallel import Dask, Futures, Processes
from panmix_parallel._modules import own_modules
from panmix_real import Branch, Choice, Float, Real, Space
from specimens.parallel import shared_client

FILES = {
    "plant/__init__.py": "from .model import cost",
    "plant/units.py": "SCALE = 1",
    "plant/late.py": "SHIFT = 0",
    "plant_named.py": "BIAS = 0",
    "plant/model.py": """
import ctypes, dataclasses, decimal, enum, functools, os, pathlib, sqlite3, threading
from numpy.random import rand
import attrs, numpy as np
from . import units

LOAD, GONE, MISSING, TABLE = 1, 1, object(), {"a": [1]}
LOCK, LIBC, DB = threading.Lock(), ctypes.CDLL(None), sqlite3.connect(":memory:")

class Alloy(enum.Enum):
    TIN, STEEL = 1, 2
    def __init__(self, value): self.density = value

@dataclasses.dataclass
class Beam:
    ribs: list = dataclasses.field(default_factory=list)
    safety = 1
    @property
    def strength(self): return self.safety * LOAD
    @functools.cached_property
    def mass(self): return len(self.ribs)

@attrs.frozen
class Bolt:
    size: int = 3

class Solver:
    def __init__(self): self.lock, self.steps = threading.RLock(), 1

SOLVER = Solver()

@functools.singledispatch
def width(value): return LOAD

@functools.cache
def factorial(n): return n * factorial(n - 1) if n else LOAD

def pair():
    value = 0
    def put(new):
        nonlocal value
        value = new
    return put, lambda: value

put, get = pair()

def helper(given=MISSING): return given is MISSING

def cost(x):
    from .late import SHIFT
    np.random.seed(0)
    put(get())
    with LOCK, SOLVER.lock:
        return [
            LOAD, "GONE" in globals(), TABLE["a"], units.SCALE, SHIFT, Beam().strength,
            Beam([1]).mass, Bolt().size, Alloy.TIN.density, SOLVER.steps, width(x), factorial(3),
            get(), helper(), rand(), LIBC.abs(-4), os.environ.get("PLANT_MESH"),
            pathlib.Path("input.txt").read_text(), str(decimal.Decimal(1) / 3), np.geterr(),
        ]

def query(x): return DB.execute("select count(*) from sqlite_master").fetchone()[0]
""",
}


def answers(evaluator, x, genome=None):
    found = {}
    for rows, scores in evaluator.evaluate(x, Context(genome)):
        found.update(zip(np.arange(len(individuals(x)))[rows].tolist(), scores, strict=True))
    return [found[row] for row in sorted(found)]


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        yield executor


@pytest.fixture(params=["processes", "futures", "dask"])
def workers(request):
    if request.param == "processes":
        return lambda f: Processes(f, 1)
    if request.param == "futures":
        return lambda f: Futures(f, request.getfixturevalue("pool"))
    return lambda f: Dask(f, shared_client())


@pytest.fixture
def plant(tmp_path, monkeypatch):
    (tmp_path / "plant").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "input.txt").write_text("coarse")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    for name in ("plant.late", "plant_named"):
        importlib.import_module(name)
    state = np.random.get_state()  # noqa: NPY002
    yield sys.modules["plant"]
    np.random.set_state(state)  # noqa: NPY002
    sys.modules["plant"].model.DB.close()
    for name in [name for name in sys.modules if name.startswith("plant")]:
        del sys.modules[name]


def test_whatever_the_script_changes_reaches_workers_that_are_kept(workers, plant, monkeypatch):
    model = plant.model
    with workers(plant.cost) as kept, decimal.localcontext() as decimals, np.errstate():
        first = plant.cost(0)
        assert answers(kept, [0]) == [first]
        model.LOAD, plant.units.SCALE, plant.late.SHIFT, model.Beam.safety = 5, 6, 7, 8
        model.Alloy.TIN.density, model.SOLVER.steps, decimals.prec = 9, 10, 4
        helper = model.helper
        model.helper = eval("lambda f: wraps(f)(lambda: not f())", {"wraps": functools.wraps})(
            helper
        )
        del model.GONE
        model.TABLE["a"] = [2]
        model.put(11)
        model.factorial.cache_clear()
        np.seterr(over="raise")
        monkeypatch.setenv("PLANT_MESH", "fine")
        monkeypatch.chdir("plant")
        with open("input.txt", "w") as file:
            file.write("fine")
        with open("units.py", "w") as file:
            file.write("SCALE = 'edited after the import'")
        second = plant.cost(0)
        assert sum(a != b for a, b in zip(first, second, strict=True)) == 16
        assert answers(kept, [0]) == [second]


def test_objects_that_pose_as_modules_do_no_harm(monkeypatch):
    class Library:  # As cffi puts into `sys.modules`.
        __slots__ = ()
        __class__ = type(sys)

    monkeypatch.setitem(sys.modules, "compiled", Library())
    monkeypatch.setitem(sys.modules, "blocked", None)
    missing = object()
    assert answers(Processes(lambda x: x is not missing, 1), [0]) == [True]


def test_a_module_that_is_imported_by_its_name(plant, monkeypatch):
    own = {name: each for name, each in own_modules().items() if name.startswith("plant")}
    monkeypatch.setattr("panmix_parallel._parcel.own_modules", lambda: own)  # Not every test.
    sys.modules["plant_named"].BIAS = 3
    objective = eval("lambda name: __import__(name).BIAS", {})
    assert answers(Processes(objective, 1), ["plant_named"]) == [3]


def test_a_changed_object_that_cannot_be_pickled_is_refused(plant):
    assert answers(Processes(plant.model.query, 1), [0]) == [0]
    plant.model.DB.close()
    plant.model.DB = sqlite3.connect("other.db")
    with pytest.raises(RuntimeError, match=r"plant\.model\.DB cannot be pickled, and has changed"):
        answers(Processes(plant.model.query, 1), [0])


def test_a_library_on_the_path_keeps_its_own_state_but_for_constants(tmp_path, monkeypatch):
    (tmp_path / "vendor.py").write_text("STEPS, calls = 1, []\ndef f(x): return STEPS, calls")
    (tmp_path / "vendor-1.dist-info").mkdir()
    (tmp_path / "vendor-1.dist-info/RECORD").write_text("vendor.py,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    vendor = importlib.import_module("vendor")
    vendor.STEPS, vendor.calls = 2, ["here"]
    assert answers(Processes(vendor.f, 1), [0]) == [(2, [])]
    del sys.modules["vendor"]


def test_a_named_constant_of_a_library_travels_and_a_replaced_function_is_refused(monkeypatch):
    monkeypatch.setattr("numpy.ma.slack", 3, raising=False)
    monkeypatch.setattr("math.tau", 6)
    assert answers(Processes(lambda x: (np.ma.slack, math.tau), 1), [0]) == [(3, 6)]
    monkeypatch.setattr("math.gamma", lambda x: 0)
    with pytest.raises(RuntimeError, match=r"math\.gamma has been replaced"):
        answers(Processes(lambda x: math.gamma(x), 1), [1])


def test_options_arrive_as_themselves(workers, plant):
    class Local:
        pass

    model, mode = plant.model, enum.Enum("Mode", "ON OFF")
    options = [lambda: 0, model.helper, Local, Local(), model.Beam, model.SOLVER, model.MISSING]
    options += [mode.OFF, model.Alloy.STEEL, object(), None]
    space = Space(inner=Space(option=Choice(options)))
    x = space.decode(space.encode([{"inner": {"option": option}} for option in options]))

    def place(p):
        return [option is p["inner"]["option"] for option in options]

    assert answers(workers(place), x, space) == list(map(place, individuals(x)))


@pytest.mark.parametrize("copy", [None, False])
def test_an_option_that_a_worker_alters_stops_the_run_unless_that_is_meant(copy, pool):
    class Tool:
        wear = 0

    def cut(p):
        p["tool"].wear += 1
        return p["tool"].wear

    space = Space(process=Branch(milling=Space(tool=Choice([Tool(), Tool()], copy=copy))))
    with nullcontext() if copy is False else pytest.raises(ObjectiveError, match="copy=True"):
        assert maximize(Futures(cut, pool), space, GA(size=6), evaluations=6).value > 1


def test_a_cached_helper_may_call_itself():
    @functools.lru_cache(maxsize=9)
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert answers(Processes(fibonacci, 1), [60]) == [1548008755920]


def test_workers_are_kept_while_nothing_changes():
    with Processes(lambda _: os.getpid(), 1) as kept:
        first, second = (minimize(kept, Real([(0, 1)]), evaluations=2).value for _ in range(2))
    assert first == second


def test_a_mapped_file_is_opened_and_not_copied(tmp_path):
    np.save(tmp_path / "data.npy", np.arange(9))
    data = np.load(tmp_path / "data.npy", mmap_mode="r")
    assert answers(Processes(lambda i: (data[i], data.mode), 1), [4]) == [(4, "r")]


def test_a_module_that_runs_on_import_is_refused(plant, tmp_path):
    (tmp_path / "plant_run.py").write_text(
        "import panmix, panmix_parallel, panmix_binary\ndef f(x): return 0\n"
        "panmix.minimize(panmix_parallel.Processes(f, 1), panmix_binary.Bits(2), evaluations=1)"
    )
    with pytest.raises(RuntimeError, match="uses Processes when it is imported"):
        importlib.import_module("plant_run")


def test_a_batch_of_nested_columns_with_named_scores():
    def beam(p):
        a = p["part"]["a"]
        return Score({"mass": a}, {"low": 0.2 - a}, {"even": a * 0}, {"twice": 2 * a})

    space = Space(part=Space(a=Float(0, 1)))
    here, away = (
        minimize(f, space, evaluations=12, seed=1, objectives=["mass"])
        for f in (Batch(beam), Processes(Batch(beam), 1))
    )
    assert (away.x, away.extras, away.constraints) == (here.x, here.extras, here.constraints)


def test_an_option_that_cannot_be_pickled_comes_from_its_module_or_is_refused(plant):
    model = plant.model
    space = Space(library=Choice([model.LIBC, None]))
    x = space.decode(space.encode([{"library": model.LIBC}]))
    assert answers(Processes(lambda p: p["library"] is model.LIBC, 1), x, space) == [True]
    with pytest.raises(ValueError, match="cannot be sent to workers"):
        minimize(Processes(len, 1), Space(steps=Choice([(n for n in "ab"), None])))
