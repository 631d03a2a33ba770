"""Named objectives and constraints, equalities and extras, from the objective to the result."""

import pickle

import numpy as np
import pytest

from panmix import GA, Batch, Run, Score, Snapshot, maximize, minimize
from panmix_binary import Bits, Unsigned
from small_runs import Counted, ga, weighted

GOALS = {"mass": "min", "life": "max"}
EVERY = [[n] for n in range(8)]


def beam(x):
    n = x[..., 0]
    return Score(
        {"life": 10 * np.minimum(n, 5), "mass": 2 * n},
        constraints={"sag": 2 - n},
        extras={"ribs": n},
    )


def solve(objective=beam, **options):
    options = {"objectives": GOALS, "generations": 2, "start": EVERY, "seed": 1} | options
    return minimize(objective, Unsigned(3), GA(size=8), **options)


@pytest.mark.parametrize("objective", [beam, Batch(beam)])
def test_each_objective_has_its_own_direction_and_the_front_gives_rows(objective):
    result = solve(objective)
    assert result.front.rows() == [
        {"x_0": n, "mass": 2 * n, "life": 10 * n, "sag": 2 - n, "ribs": n, "feasible": True}
        for n in (2, 3, 4, 5)
    ]
    assert (result.x.tolist(), result.value.tolist()) == ([2], [4, 20])
    assert (result.constraints, result.extras) == ({"sag": 0}, {"ribs": 2})
    assert result.history.best[-1].tolist() == [4, 50]
    assert pickle.loads(pickle.dumps(result)).front.rows() == result.front.rows()


def test_a_front_is_indexed_by_row():
    front = solve().front
    assert (front[-1].x.tolist(), front[-1].constraints, front[1].extras["ribs"]) == (
        [5],
        {"sag": -3},
        3,
    )
    assert front[[0, 2]].rows() == front[::2].rows() == front.rows()[::2]
    assert front[front.values[:, 1] > 35].constraints["sag"].tolist() == [-2, -3]


def test_names_are_learned_from_the_score_and_matched_in_any_order():
    def f(x):
        limits = {"low": 2 - x[0], "high": x[0] - 6}
        return Score({"cost": x[0]}, dict(sorted(limits.items(), reverse=bool(x[0] % 2))))

    result = solve(f, objectives=1)
    assert (result.layout.objectives, result.constraints) == (("cost",), {"high": -4, "low": 0})


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (lambda x: {"mass": 1, "lief": 2}, r"named \['mass', 'life'\], got \['mass', 'lief'\]"),
        (lambda x: Score([1, 2], {f"limit {x[0]}": 0}), r"\['limit 0'\] before and now"),
        (lambda x: Score([1, 2], extras=[3]), "extras must be a dict"),
        (Batch(lambda x: Score(x.repeat(2, 1), extras={"a": 1})), "a value for each of its 8 rows"),
    ],
)
def test_a_score_with_other_names_is_refused(objective, message):
    with pytest.raises(ValueError, match=message):
        solve(objective)


@pytest.mark.parametrize("objectives", [{"a": "least"}, {}, ["a", "a"], "a", [1, 2], True])
def test_bad_objectives_are_refused(objectives):
    with pytest.raises(ValueError, match="objectives must be"):
        solve(objectives=objectives)


@pytest.mark.parametrize(("tolerance", "best"), [({}, 5), ({"tolerance": 1.0}, 4)])
def test_an_equality_holds_within_its_tolerance(tolerance, best):
    result = solve(lambda x: Score(x[0], [-1], [x[0] - 5], **tolerance), objectives=1)
    assert (result.value, result.feasible) == (best, True)
    assert result.constraints == pytest.approx([-1, best - 5])


def test_names_equalities_and_extras_outlive_a_snapshot():
    def f(x):
        return Score(
            x[0], equalities={"gap": x[0] - 5}, extras={"path": np.arange(x[0]), "by": len}
        )

    run = Run(Unsigned(3), GA(size=8), start=EVERY, generations=3, seed=1)
    for count in (6, 2, 3):
        ids, x = run.ask(count)
        run.tell(ids, list(map(f, x)))
        frozen = Snapshot.from_bytes(run.snapshot().to_bytes())
        run = Run(Unsigned(3), GA(size=8), generations=3, resume=frozen)
        result = run.result()
        assert (result.value, result.constraints) == (5, {"gap": 0})
        assert (result.extras["path"].tolist(), result.extras["by"]) == ([0, 1, 2, 3, 4], "len")


def test_a_printed_result_is_a_summary_in_which_names_stay_text():
    f = lambda x: Score({"mass": x[0] / 3}, {"sag\x1b[2J": 2 - x[0]})  # noqa: E731
    assert str(solve(f, objectives=1)).splitlines() == [
        "24 evaluations (0 failed), 2 generations, seed 1; stopped by generations",
        "objectives:",
        "  mass: 0.666667",
        "x: [2]",
        "constraints:",
        r"  sag\x1b[2J: 0",
    ]
    assert "A front of 4 points:\n  mass: 4 to 10\n  life: 20 to 50" in str(solve())


@pytest.mark.parametrize("optimize", [minimize, maximize])
def test_a_callback_sees_the_result_so_far_and_can_stop_the_run(optimize):
    f, seen = Counted(), []

    def watch(result):
        seen.append(result)
        return result.generations == 2

    result = optimize(f, Bits(20), ga(), callback=watch, seed=1)
    pick = min if optimize is minimize else max
    assert (result.stop_reason, result.evaluations) == ("callback", 60)
    assert [r.value for r in seen] == [pick(f.values[:n]) for n in (20, 40, 60)]
    assert [len(r.history) for r in seen] == [1, 2, 3]


def test_a_callback_that_returns_something_else_does_not_stop_the_run():
    assert minimize(weighted, Bits(9), ga(), generations=3, callback=str).generations == 3
