"""`panmix run multiplexer`."""

import pytest

from panmix_classifier import Multiplexer
from panmix_problems.multiplexer import multiplexer


def trained(problem, **limits):
    return problem.answer(problem.solve(None, seed=1, **limits))


def test_the_command_prints_the_right_rules(answer):
    printed = answer("multiplexer", "--seed", 1)
    assert printed["x"] == sorted(map(str, Multiplexer(6).solution()))
    assert (printed["value"], printed["feasible"], printed["evaluations"]) == (1, True, 50_000)


@pytest.mark.parametrize("system", ["xcs", "scs", "boole"])
def test_the_budget_is_kept_exactly(system):
    found = trained(multiplexer(6, system), evaluations=2501)
    assert found["evaluations"] == 2501 and found["value"] > 0.7


def test_a_target_or_the_clock_stops_it_sooner():
    found = trained(multiplexer(11), target=1)
    assert (found["value"], found["stop_reason"]) == (1, "target")
    assert found["evaluations"] < 50_000
    assert trained(multiplexer(), seconds=1e-9)["stop_reason"] == "seconds"


@pytest.mark.parametrize(
    ("name", "value"), [("generations", 5), ("patience", 5), ("target", 2), ("evaluations", 0)]
)
def test_limits_that_make_no_sense_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        trained(multiplexer(), **{name: value})
