import moocore
import numpy as np
import pytest

from panmix import Layout, Population, Solutions
from panmix_multiobjective import compromise, hypervolume, igd, thin
from panmix_real import Real

PLANS = np.array([[2, 10], [4, 6], [8, 4], [9, 5], [7, 8]])


def test_hypervolume_counts_only_the_front_within_the_reference():
    assert hypervolume(PLANS, [10, 12]) == hypervolume(-PLANS, [-10, -12], maximize=True) == 44
    assert hypervolume(PLANS, [5, 7]) == 1


@pytest.mark.parametrize("objectives", [1, 3, 8, 10])
def test_hypervolume_of_a_box(objectives):
    assert hypervolume([[0] * objectives], [2] * objectives) == pytest.approx(2**objectives, 0.01)


def test_igd_runs_from_the_true_front_to_the_values():
    assert igd(PLANS, PLANS[:2]) == 0
    assert igd([[0, 0]], [[3, 4], [0, 1]]) == 3


def test_a_compromise_ignores_units_outliers_and_order_and_reaches_a_hollow():
    hollow = np.array([[0, 1], [0.7, 0.7], [1, 0], [50, 0.5]])
    assert compromise(hollow) == compromise(hollow * [1e6, 1]) == 1
    assert compromise(-hollow, maximize=True) == 1 and compromise(hollow[::-1]) == 2
    assert compromise(hollow, weights=[1, 0]) == 0 and compromise([[3, 3], [3, 3]]) == 0


def test_thinning_keeps_the_ends_and_evens_out_a_cluster():
    t = np.random.default_rng(1).random(1000) ** 3
    kept = np.sort(t[thin(np.column_stack([t, 1 - t]), 20)])
    assert len(kept) == 20 and (kept[0], kept[-1]) == (t.min(), t.max())
    assert 0.5 / 19 < np.diff(kept).min() < np.diff(kept).max() < 2.5 / 19
    assert thin(np.concatenate([PLANS, PLANS]), 9).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hypervolume(PLANS, [1, 2, 3]), "reference must be 2 finite numbers"),
        (lambda: hypervolume([[1, np.nan]], [2, 2]), "values must be finite"),
        (lambda: igd(PLANS, [[1, 2, 3]]), "front must have rows with 2 numbers"),
        (lambda: compromise([]), "values must have rows"),
        (lambda: compromise([1, 2, 3]), "values must have rows"),
        (lambda: compromise(PLANS, [-1, 1]), "weights must be 0 or more"),
        (lambda: thin(PLANS, 0), "size must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("values", [object(), [[1, 2], [3]]])
def test_what_is_no_table_is_refused_with_the_fix(values):
    with pytest.raises(ValueError, match=r"such as result\.front"):
        compromise(values)


@pytest.mark.parametrize("units", [[1, 1, 1, 1, 1, 1, 100], np.logspace(-3, 3, 7)])
def test_an_estimated_hypervolume_is_right_in_any_units(units):
    points = np.random.default_rng(0).dirichlet(np.ones(7), 25) * units
    reference = 1.1 * np.array(units)
    exact = moocore.hypervolume(points, ref=reference)
    assert hypervolume(points, reference) == pytest.approx(exact, rel=0.02)


def plans(feasible=(1, 1, 1, 1, 1, 0, 0)):
    """The five plans with the second objective negated, a violator that leads, and a failure."""
    scores = -np.vstack([PLANS, [0, 0], [np.inf, np.inf]])
    violation = np.where(feasible, 0, [1, 1, 1, 1, 1, 1, np.inf])
    layout = Layout([-1.0, 1.0], ["cost", "life"], [])
    population = Population(np.zeros((7, 1)), scores, violation)
    return Solutions.of(population, Real([(0, 1)]), layout.sign, layout)


def test_solutions_bring_their_directions_names_and_feasibility():
    assert hypervolume(plans(), {"life": -12, "cost": 10}) == 44
    assert hypervolume(PLANS * [1, -1], [10, -12], maximize=[False, True]) == 44
    assert compromise(plans()) == 1 and compromise(plans(), {"life": 9, "cost": 1}) == 2
    assert thin(plans(), 9).tolist() == [0, 1, 2] and igd(plans(), [[0, -3]]) == 5


def test_an_infeasible_front_measures_nothing_but_can_be_chosen_from():
    none = plans(feasible=[0] * 7)
    assert (hypervolume(none, [10, -12]), igd(none, PLANS), compromise(none)) == (0, np.inf, 5)


def test_arguments_that_contradict_the_solutions_are_refused():
    with pytest.raises(ValueError, match=r"the run had maximize=\[False, True\]"):
        thin(plans(), 2, maximize=True)
    with pytest.raises(ValueError, match="weights must have the names"):
        compromise(plans(), {"cost": 1, "mass": 1})
    with pytest.raises(ValueError, match="maximize must be True, False or 2 of them"):
        thin(PLANS, 2, maximize=["min", "max"])
