import math

import attrs
import pytest

import panmix
from panmix_binary import Bits, LetterMutation, Letters
from panmix_operators import Tournament
from panmix_report import Comparison, compare
from small_runs import Counted, ga, weighted

RESULT = panmix.minimize(weighted, Bits(4), ga(), generations=0, seed=1)
PAIR = {"blind": ga(selection=Tournament(size=1)), "keen": ga(selection=Tournament(size=4))}


def results(values, **changes):
    return [attrs.evolve(RESULT, value=value, **changes) for value in values]


def test_worked_medians_quartiles_and_corrected_p():
    runs = {"c": results(range(20, 25)), "a": results([5, 1, 4, 2, 3]), "b": results(range(10, 15))}
    a, b, c = Comparison(runs).standings
    assert attrs.astuple(a) == ("a", 3, (2, 4), 1, 5, 5, 5, None)
    # Of the 252 ways to deal ten ranks, two part the groups wholly. There are three pairs.
    assert (b.name, b.p, c.p) == ("b", pytest.approx(3 * 2 / 252), pytest.approx(3 * 2 / 252))


def test_the_highest_leads_when_maximising():
    runs = {
        "low": results([1, 2, 3], layout=panmix.Layout([1.0], [0], [])),
        "high": results([7, 9, 8], layout=panmix.Layout([1.0], [0], [])),
    }
    leader = Comparison(runs).standings[0]
    assert (leader.name, leader.best, leader.worst) == ("high", 9, 7)


def test_an_infeasible_run_loses_whatever_its_value():
    runs = {"cheat": results([0] * 5, feasible=False), "honest": results([5, 6, 7, 8, 9])}
    cheat = Comparison(runs).standings[1]
    assert (cheat.name, cheat.median, cheat.feasible) == ("cheat", math.inf, 0)
    assert cheat.p < 0.01


def test_a_dead_heat_and_a_lone_entrant():
    assert Comparison({"a": results([1, 1]), "b": results([1, 1])}).standings[1].p == 1
    assert str(Comparison({"red\x1b[31m": results([1, 4])})).splitlines() == [
        "             median  lower quartile  upper quartile  best  worst  feasible  p",
        r"red\x1b[31m     2.5               1               4     1      4       2/2",
    ]


def test_each_gets_the_same_budget_and_seeds():
    counted = Counted()
    comparison = compare(counted, Bits(40), PAIR, evaluations=210, seeds=6, maximize=True)
    assert len(counted) == 2 * 6 * 210
    assert [result.seed for result in comparison.results["blind"]] == [1, 2, 3, 4, 5, 6]
    assert [each.name for each in comparison.standings] == ["keen", "blind"]
    assert comparison.standings[1].p < 0.01


def test_a_measure_takes_the_place_of_the_value():
    comparison = compare(sum, Bits(4), PAIR, evaluations=5, seeds=[7, 9], measure=lambda r: r.seed)
    assert comparison.standings[0].median == 8


def test_ctrl_c_stops_and_keeps_whole_rounds():
    def objective(x):
        if len(counted) == 5 * 30 + 7:
            raise KeyboardInterrupt
        return weighted(x)

    comparison = compare(counted := Counted(objective), Bits(9), PAIR, evaluations=30)
    assert [each.runs for each in comparison.standings] == [2, 2]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"algorithms": {"a": ga(operators=LetterMutation()), "b": ga()}}, "BitFlip does not suit"),
        ({"algorithms": [ga()]}, "algorithms must be a dict"),
        ({"seeds": [1, 1]}, "seeds must be"),
        ({"seeds": 0}, "seeds must be"),
        ({"objectives": 2}, "measure must be"),
        ({"evaluations": None}, "evaluations must be"),
    ],
)
def test_bad_input_is_refused_before_any_evaluation(changes, message):
    arguments = {"algorithms": {"default": None}, "evaluations": 50} | changes
    with pytest.raises(ValueError, match=message):
        compare(counted := Counted(), Letters(4, 3), **arguments)
    assert not counted.values


def test_opposite_directions_are_refused():
    with pytest.raises(ValueError, match="all must minimise or all maximise"):
        Comparison({"a": results([1]), "b": results([1], layout=panmix.Layout([1.0], [0], []))})
