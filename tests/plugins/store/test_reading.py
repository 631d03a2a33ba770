import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from panmix import GA, Batch, Failure, Run, Score, hookimpl, maximize, minimize, registry
from panmix_binary import BitFlip, Bits, FixedPoint, Letters, Subset
from panmix_operators import OnePoint, Tournament, Truncation
from panmix_real import Choice, Float, Int, Space
from panmix_store import Store, read_store
from small_runs import Counted, ga, weighted

FIXTURE = Path(__file__).with_name("format-1.db")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a run? 100%.db"


def test_a_store_reads_as_the_result(path):
    def objective(x):
        return Failure("no mesh") if x[0] > 0.8 else Score(x.sum(), 0.5 - x)

    counted, genome = Counted(objective), FixedPoint([(0, 1)] * 2, bits=8)
    result = minimize(counted, genome, ga(), evaluations=90, seed=1, plugins=[Store(path)])
    stored = read_store(path)
    for name in ("x", "value", "feasible", "evaluations", "failures", "stop_reason", "seed"):
        assert np.array_equal(getattr(stored, name), getattr(result, name))
    assert stored.history.offline.tobytes() == result.history.offline.tobytes()
    (session,) = stored.configuration["sessions"]
    assert session["limits"] == {"evaluations": 90}
    assert {"python", "numpy", "panmix-core", "panmix-store"} <= set(session["packages"])

    arrays, x = stored.arrays(), np.array(counted.x)
    sound = x[:, 0] <= 0.8
    assert np.array_equal(arrays["x"], x)
    assert np.array_equal(genome.decode(arrays["genes"]), x)
    assert np.array_equal(arrays["values"], np.where(sound, x.sum(1), np.nan), equal_nan=True)
    assert np.array_equal(arrays["constraints"][sound], 0.5 - x[sound])
    assert np.array_equal(arrays["feasible"], sound & (x >= 0.5).all(1))
    assert set(arrays["failure"][~sound]) == {"no mesh"}
    assert np.bincount(arrays["generation"]).tolist() == [20, 20, 20, 20, 10]


def test_rows_make_a_data_frame(path):
    pandas = pytest.importorskip("pandas")
    space = Space(value=Float(0, 1), ribs=Int(1, 3), alloy=Choice(["steel", None]))
    objective = Batch(lambda p: np.column_stack([p["value"], p["ribs"]]))
    result = minimize(objective, space, objectives=2, evaluations=40, plugins=[Store(path)])
    frame = pandas.DataFrame((stored := read_store(path)).rows())
    assert len(frame) == 40
    assert (frame["x_value"] == frame["value_0"]).all()
    assert (frame["x_ribs"] == frame["value_1"]).all()
    assert (stored.x, stored.value.tolist()) == (result.x, result.value.tolist())
    assert result.x in stored.arrays()["x"].tolist()


def test_each_evaluation_can_be_read_as_soon_as_it_finishes(path):
    class Reader:
        @hookimpl
        def batch_answered(self):
            stored = read_store(path)
            seen.append((stored.evaluations, stored.value, stored.stop_reason))

    seen, counted = [], Counted()
    maximize(counted, Bits(9), ga(), evaluations=25, plugins=[Store(path), Reader()])
    assert seen == [(n, max(counted.values[:n]), None) for n in range(1, 26)]


def test_a_store_without_scores(path):
    with pytest.raises(FileNotFoundError, match="no store at"):
        read_store(path)
    Run(Bits(9), ga(), plugins=[Store(path)]).stop()
    stored = read_store(path)
    assert (stored.x, stored.value, stored.history, list(stored.rows())) == (None, None, None, [])
    assert stored.arrays()["x"].shape == (0, 9)


def test_show(path, command, capsys):
    space = Space(colour=Choice(["red\x1b[31m"]), n=Int(1, 3))
    maximize(lambda p: p["n"], space, evaluations=30, seed=1, plugins=[Store(path)])
    show = registry.load("commands", "show")
    show([str(path)])
    text = capsys.readouterr().out
    assert "value        3.0\n" in text
    assert "red" in text
    assert "\x1b" not in text
    show([str(path), "--json"])
    assert json.loads(capsys.readouterr().out)["x"]["colour"] == "red\x1b[31m"
    assert (
        command("show", "nothing.db").stderr == "panmix: error: there is no store at nothing.db\n"
    )


def fixture_run(path, evaluations):
    """What wrote the fixture, with a budget of 14."""
    operators = [OnePoint(), BitFlip()]
    algorithm = GA(size=4, selection=Tournament(), operators=operators, replacement=Truncation())
    run = Run(Bits(6), algorithm, evaluations=evaluations, seed=1, plugins=[Store(path)])
    while not run.done:
        ids, batch = run.ask()
        run.tell(ids, [Failure("no mesh") if x[:2].all() else weighted(x) for x in batch])
    return run.result()


def test_format_1_still_opens_and_resumes(path):
    stored = read_store(shutil.copy(FIXTURE, path))
    arrays = stored.arrays()
    assert (stored.evaluations, stored.seed, stored.stop_reason) == (14, 1, "evaluations")
    assert stored.value == weighted(stored.x) == np.nanmin(arrays["values"])
    assert arrays["failure"].tolist() == ["no mesh" if x[:2].all() else None for x in arrays["x"]]
    assert stored.history.evaluations.tolist() == [4, 8, 12, 14]
    assert fixture_run(path, 30).evaluations == read_store(path).evaluations == 30
    assert np.array_equal(read_store(path).arrays()["x"][:14], arrays["x"])


TUBES = [(76.1, 3.2), (88.9, 3.2), ("steel", (1, 2))]


@pytest.mark.parametrize(
    "genome",
    [
        Space(tube=Choice([*TUBES, {"wall": (2, 3)}])),
        Letters(2, TUBES),
        Subset(TUBES, size=2),
        Space(measure=Choice([len, sorted])),
    ],
)
def test_stored_tuples_and_functions_are_known_to_another_run(path, genome):
    def f(x):
        return len(repr(x))

    first = minimize(f, genome, evaluations=30, seed=1, plugins=[Store(path)])
    again = Run(genome, known=read_store(path)).result()
    assert again.value == first.value == f(again.x)
