"""Points with known scores are used without being evaluated."""

import numpy as np
import pytest

from panmix import GA, Score, maximize, minimize
from panmix_binary import Bits, Gray
from panmix_real import Float, Int, Real, Space
from small_runs import Counted, ga, weighted


def bowl(x):
    return Score(((x - 2) ** 2).sum(), {"low": 0.5 - x[0]}, extras={"first": x[0]})


@pytest.mark.parametrize("algorithm", [None, GA(size=10)])
def test_a_result_is_used_after_a_bound_is_widened(algorithm):
    first = minimize(bowl, Real([(0, 1)] * 3), algorithm, evaluations=100, seed=1)
    options = {"evaluations": 150, "seed": 2, "known": first}
    second = minimize(f := Counted(bowl), Real([(0, 3)] * 3), algorithm, **options)
    tried = f.x if algorithm is None else f.x[:1]  # A plain GA breeds clones later on.
    assert not {x.tobytes() for x in tried} & {x.tobytes() for x in first.evaluated()[0]}
    assert second.evaluations == len(f) == 150
    assert second.value == bowl(second.x).objectives < first.value
    assert second.constraints == {"low": 0.5 - second.x[0]}


def test_the_search_starts_from_a_table_and_its_best_may_be_the_answer():
    x, f = np.array([[1] * 9, [1] * 8 + [0], [0] * 9], bool), Counted()
    known = x, [45, 36, np.nan]
    result = maximize(f, Bits(9), ga(size=2, operators=[]), generations=0, known=known)
    assert (result.value, result.evaluations, result.failures, len(f)) == (45, 0, 0, 0)
    assert result.population.values.tolist() == [45, 36]


def test_a_data_frame_gives_starting_points_and_known_scores():
    frame = pytest.importorskip("pandas").DataFrame({"b": [3, 4], "a": [0.3, 7.0], "cost": [1, -9]})
    space, f = Space(a=Float(0.1, 9, log=True), b=Int(0, 9)), Counted(lambda p: p["a"])
    assert minimize(f, space, evaluations=5, known=(frame, frame["cost"])).value == -9
    assert minimize(f, space, evaluations=2, start=frame).x == {"a": pytest.approx(0.3), "b": 3}


def test_points_that_the_genome_cannot_hold_exactly_are_left_out(caplog):
    known = [[1.0], [1.2], [9.0]], [1, -5, -7]
    result = minimize(sum, Gray([(0, 3)], bits=2), GA(size=1), generations=0, known=known)
    assert (result.x.tolist(), result.value) == ([1], 1)
    assert "2 of the 3 known individuals" in caplog.text


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ([[0, 1, 1]], "a pair"),
        (([[0, 1, 1]], [1, 2]), "a score for each"),
        (([[0, 1]], [1]), "no known individual is a point of this Bits"),
    ],
)
def test_bad_known_points_are_refused(known, message):
    with pytest.raises(ValueError, match=message):
        minimize(weighted, Bits(3), ga(), known=known)
