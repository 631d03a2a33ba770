import numpy as np
import pytest

from panmix import Mutation, individuals, minimize
from panmix_real import Choice, Float, Int, Real, Schedule, Space
from small_runs import Counted, ga

SPACE = Space(rate=Float(1e-4, 1, log=True), ribs=Int(1, 4), alloy=Choice(["steel", None, (1, 2)]))


def drawn(space, n=6000):
    return space.decode(space.sample(n, np.random.default_rng(1)))


def test_the_objective_gets_plain_values():
    space = Space(a=Float(0, 1), b=Int(0, 3), c=Choice(np.array(["x"])), d=Choice([True, False]))
    point = individuals(drawn(space, 1))[0]
    assert [type(value) for value in point.values()] == [float, int, str, bool]


def test_a_batch_gets_columns():
    columns = drawn(Space({"two words": Choice([8, 16]), "named": Choice(["a", "b"])}), 50)
    assert columns["two words"].dtype.kind == "i"
    assert set((columns["named"] == "a").tolist()) == {True, False}


def test_samples_are_even_including_the_ends():
    columns = drawn(SPACE)
    assert np.bincount(columns["ribs"])[1:] / 6000 == pytest.approx([1 / 4] * 4, abs=0.02)
    assert np.mean(columns["alloy"] == "steel") == pytest.approx(1 / 3, abs=0.02)
    assert np.mean(columns["rate"] < 1e-3) == pytest.approx(1 / 4, abs=0.02)


def test_a_log_scale_meets_its_bounds_exactly():
    variable = Float(1e-5, 0.3, log=True)
    assert variable.decode(np.array(variable.bounds)).tolist() == [1e-5, 0.3]


def test_equal_options_of_different_types_stay_apart():
    options = [1, True, 1.0, np.arange(2), 2**70]
    assert Choice(options).encode(options).ravel().tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Real([(1, 0)]), "low <= high"),
        (lambda: Real([(0, 1e200)]), "within"),
        (lambda: Real((0, 1)), "pair for each variable"),
        (lambda: Float(0, 1, log=True), "above 0"),
        (lambda: Float(2, 1), "low <= high"),
        (lambda: Int(0.5, 3), "whole number"),
        (lambda: Choice([]), "one or more"),
        (lambda: Choice("abc"), "list"),
        (lambda: Choice({"a", "b"}), "list"),
        (lambda: Space(), "named variables"),
        (lambda: Space(width=(0, 1)), "'width' must be a Float"),
        (lambda: Schedule(1, (0, 1)), "knots"),
        (lambda: Schedule(3, 1), "pair"),
        (lambda: Schedule(3, (0, 1), span=(2, 2)), "later end"),
        (lambda: Real([(0, 1)]).encode([[np.nan]]), "outside the bounds"),
        (lambda: Real([(0, 1)]).encode([[0, 1]]), "needs 1 values"),
        (lambda: SPACE.encode([{"rate": 1, "ribs": 1.5, "alloy": None}]), "'ribs', 1.5"),
        (lambda: SPACE.encode([{"rate": 1, "ribs": 1, "alloy": "tin"}]), "'tin' is not one of"),
        (lambda: SPACE.encode([{"rate": 1}]), "dict of"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_lifted_function_cannot_leave_the_space():
    f = Counted(lambda p: p["ribs"])
    minimize(f, SPACE, ga(operators=Mutation(lambda x, rng: x + 100.3)), generations=1)
    assert f.x[-1] == {"rate": 1.0, "ribs": 4, "alloy": (1, 2)}
    with pytest.raises(ValueError, match="NaN"):
        minimize(f, SPACE, ga(operators=Mutation(lambda x, rng: x * np.nan)), generations=1)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("step", [0, 0, 1, 4, 4]),
        ("linear", [0, 0.5, 1, 2.5, 4]),
        ("spline", [0, 0.375, 1, 2.375, 4]),
    ],
)
def test_schedule_shapes(shape, expected):
    schedule = Schedule(3, (0, 4), span=(10, 14), shape=shape)
    controls = schedule.decode(np.array([[0.0, 1, 4], [2, 2, 2]]))
    assert controls(np.arange(10, 15)).tolist() == [expected, [2] * 5]
    assert controls[0](schedule.times) == pytest.approx([0, 1, 4])
    assert (controls[0](-99), controls[0](99)) == (0, 4)


def test_a_spline_keeps_to_the_limits():
    control = Schedule(4, (0, 1), shape="spline").decode(np.array([[0.0, 1, 1, 0]]))[0]
    assert control(np.linspace(0, 1, 99)).max() == 1
