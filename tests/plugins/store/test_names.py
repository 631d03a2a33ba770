"""Names, directions, equalities, extras and nested individuals in a store and a cache."""

import json

import numpy as np
import pytest

from panmix import Failure, Run, Score, minimize, registry
from panmix_real import Float, Int, Space
from panmix_store import Cache, Store, read_store

SPACE = Space(ribs=Int(1, 9), bolts=Int(1, 9))
GOALS = {"life": "max", "mass\x1b[2J": "min"}


def design(p):
    if p["bolts"] == 9:
        return Failure("no room")
    extras = {"note": "=ok\x1b[31m", "feasible": np.nan}
    if p["ribs"] % 2:
        extras["modes"] = np.arange(p["ribs"], dtype=np.int16)
    objectives = dict(zip(GOALS, [10 * p["ribs"], p["ribs"] + p["bolts"]], strict=True))
    return Score(objectives, {"sag": 2 - p["ribs"]}, {"fit": p["ribs"] - p["bolts"] + 1}, extras)


class Sweep:
    """Tries every point in turn, nine at a time."""

    def start(self, ctx):
        return self.step(None, ctx)

    def step(self, population, ctx):
        ribs = 1 + ctx.generation % 9
        row = yield SPACE.encode([{"ribs": ribs, "bolts": bolts} for bolts in range(1, 10)])
        return row if population is None else population + row


def search(*plugins, evaluations=70, objective=design):
    options = {"objectives": GOALS, "evaluations": evaluations, "seed": 1, "plugins": plugins}
    return minimize(objective, SPACE, Sweep(), **options)


@pytest.mark.parametrize("cache", [[], [Cache()]])
def test_they_outlast_a_resume(tmp_path, cache):
    for evaluations in (9, 40, 70, 70):
        result = search(Store(tmp_path / "run.db"), *cache, evaluations=evaluations)
    assert result.layout == search().layout == read_store(tmp_path / "run.db").layout
    for solution in (*result.front, *result.population):
        if not isinstance(score := design(solution.x), Failure):
            np.testing.assert_equal(solution.extras, score.extras)
            assert solution.constraints == pytest.approx(score.constraints | score.equalities)
    assert {own["modes"].dtype.name for own in result.population.extras if "modes" in own} == {
        "int16"
    }


def test_they_can_be_read_and_stay_text(tmp_path, capsys):
    result = search(Store(path := tmp_path / "run.db"), Cache(), evaluations=81)
    stored = read_store(path)
    for name in ("x", "value", "constraints", "extras"):
        np.testing.assert_equal(getattr(stored, name), getattr(result, name))
    assert stored.x == {"ribs": 7, "bolts": 8}
    row = next(row for row in stored.rows() if (row["x_ribs"], row["x_bolts"]) == (2, 5))
    assert (row["life"], row["sag"], row["fit"], row["feasible"]) == (20, 0, -2, False)
    assert np.isnan(row["feasible_"])
    assert stored.arrays()["constraints"].shape == (stored.evaluations, 2)

    registry.load("commands", "show")([str(path)])
    text = capsys.readouterr().out
    assert r"maximize life, minimize mass\x1b[2J" in text
    assert '{"life": 70.0, ' in text and '{"sag": -5.0, "fit": 0.0}' in text
    assert "\x1b" not in text
    registry.load("commands", "show")([str(path), "--json"])
    shown = json.loads(capsys.readouterr().out)
    assert (shown["goals"]["life"], shown["extras"]["feasible"]) == ("maximize", None)


def test_renamed_constraints_are_refused(tmp_path):
    search(store := Store(tmp_path / "run.db"))
    with pytest.raises(ValueError, match=r"has changed.*\['sag', 'fit'\] before and now \['tip'"):
        search(store, objective=lambda p: Score([1, 2], {"tip": 0}, {"fit": 0}))


def test_tuples_as_names(tmp_path):
    space = Space({(0, 1): Int(0, 3), "a": Float(0, 1)})
    minimize(lambda p: p[0, 1], space, evaluations=40, seed=1, plugins=[Store(tmp_path / "run.db")])
    assert read_store(tmp_path / "run.db").x["(0, 1)"] == 0


class Leaf:
    def __init__(self, size):
        self.size = size


class Nest:
    def sample(self, n, rng):
        return rng.integers(5, size=(n, 2))

    def decode(self, genes):
        leaves = [[Leaf(size)] * size for size in genes[:, 0].tolist()]
        return {"part": {"order": genes, "leaves": leaves}}

    def encode(self, x):
        return np.array([each["part"]["order"] for each in x])


class Random:
    def start(self, ctx):
        return (yield ctx.genome.sample(10, ctx.rng))

    def step(self, population, ctx):
        return self.start(ctx)


def test_nested_individuals_with_arrays_lists_and_objects(tmp_path):
    run = Run(Nest(), Random(), evaluations=10, plugins=[Store(tmp_path / "run.db"), Cache()])
    ids, x = run.ask(1)
    run.tell(ids, [1.0])
    run.stop()
    size, other = x["part"]["order"][0].tolist()
    part = {"order": [size, other], "leaves": [f"Leaf(size={size})"] * size}
    assert read_store(tmp_path / "run.db").x == {"part": part}


def test_two_codings_of_one_individual_are_one_point():
    class Unordered(Nest):
        def canonical(self, genes):
            return np.sort(genes, axis=1)

    result = minimize(lambda p: 1, Unordered(), Random(), generations=40, seed=1, plugins=[Cache()])
    assert result.evaluations == 15


def test_a_cache_asks_plain_components_whether_they_reevaluate():
    class Again(Random):
        reevaluate = True

    class Labelled(Random):
        def __init__(self, label):
            self.label = label

    with pytest.raises(ValueError, match="undo reevaluate"):
        Run(Nest(), Labelled(Again()), plugins=[Cache()])
    assert not Run(Nest(), Labelled("reevaluate=True"), plugins=[Cache()]).done


def test_a_store_is_known_to_another_run_by_its_names(tmp_path):
    first = search(Store(path := tmp_path / "run.db"), evaluations=81)
    goals = dict(reversed(GOALS.items()))
    result = Run(SPACE, objectives=goals, known=read_store(path)).result()
    assert sorted(result.front.values[:, ::-1].tolist()) == sorted(first.front.values.tolist())
    assert (result.evaluations, result.x) == (0, {"ribs": 2, "bolts": 3})
    assert (result.constraints, result.extras["note"]) == ({"sag": 0, "fit": 0}, "=ok\x1b[31m")
    scores = [score for score in read_store(path).evaluated()[1] if isinstance(score, Score)]
    assert scores[0].tolerance == pytest.approx(1e-6)


def test_under_noise_a_store_reads_as_the_mean_and_a_cache_is_refused(tmp_path, capsys):
    rng, options = np.random.default_rng(1), {"evaluations": 200, "seed": 1, "noisy": True}
    plugins = [Store(path := tmp_path / "run.db")]
    result = minimize(lambda p: p["ribs"] + rng.normal(), SPACE, **options, plugins=plugins)
    stored = read_store(path)
    assert (stored.x, stored.standard_error) == (result.x, result.standard_error)
    assert stored.value == result.value > stored.arrays()["values"].min()
    registry.load("commands", "show")([str(path)])
    assert "a mean with the standard error" in capsys.readouterr().out
    with pytest.raises(ValueError, match="noisy objective"):
        Run(SPACE, **options, plugins=[Cache()])
