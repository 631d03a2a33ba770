"""Each application runs from the command line, and refuses bad options."""

import pytest


@pytest.mark.parametrize(
    ("problem", "detail"),
    [
        ("pipeline", "discharge"),
        ("pipeline(book=True)", "discharge"),
        ("transient-pipeline", "outlet"),
        ("transient-pipeline(book=True)", "known_best"),
        ("detectors(count=3)", "on_new_images"),
        ("hexapawn", "random_play"),
        ("timetable-heuristics", "rooms"),
        ("registration(book=True)", "pixels_off"),
        ("registration", "pixels_off"),
        ("registration(samples=10000)", "true_warp"),
        ("dilemma", "against"),
        ("dilemma(coevolve=True)", "against_all"),
        ("transportation([5, 9], [4, 4], [[1, 2], [3, 1]], power=0.5)", "x"),
        ("matrix-inversion([[2]])", "inverse"),
        ("timetable(events=60)", "rooms"),
        ("test-data", "hardest_test"),
        ("meta-ga('f4', 'offline', budget=10)", "on_fresh_seeds"),
    ],
)
def test_runs_repeatably_on_any_budget(problem, detail, answer):
    one, first, second = (answer(problem, "--seed=1", f"--evaluations={n}") for n in (1, 61, 61))
    assert first == second
    assert [(run["evaluations"], run["failures"]) for run in (one, first)] == [(1, 0), (61, 0)]
    assert detail in one and detail in first


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ("pipeline(bits=0)", "bits must be"),
        ("pipeline(book='no')", "book must be"),
        ("detectors(count=2)", "count must be"),
        ("hexapawn(depth=8)", "depth must be"),
        ("oscillating-knapsack(capacities=[0])", "capacities must be"),
        ("registration(samples=0)", "samples must be"),
        ("dilemma(coevolve='no')", "coevolve must be"),
        ("transportation(supply=[1, 1, 1, 1, 1])", "cover the demand of 185, got 5"),
        ("transportation(demand=[1])", r"shape \(5, 1\), got \(5, 7\)"),
        ("transportation(demand=[-1])", "demand must be a list"),
        ("transportation(rates=[[1], [1, 2]])", "rates must be a table"),
        ("transportation(power=0)", "power must be"),
        ("matrix-inversion([[1, 2]])", "square table"),
        ("matrix-inversion(reach=0)", "reach must be"),
        ("timetable(events=61)", "events must be"),
        ("test-data(coevolve=2)", "coevolve must be"),
        ("meta-ga('f6')", "function must be"),
        ("meta-ga(measure='mean')", "measure must be"),
    ],
)
def test_bad_options_are_refused(problem, message, answer):
    with pytest.raises(ValueError, match=message):
        answer(problem)
