import numpy as np
import pytest

from panmix import Batch, Context, Population, Score, minimize
from panmix_binary import Bits, Gray
from panmix_hybrid import AxisScan, GBit, PatternSearch, QuasiNewton, Switch
from panmix_hybrid._quadratic import constrained_step
from panmix_real import Choice, Float, Int, Real, Space
from small_runs import ga

BOX = Real([(-5, 5)] * 6)


def climb(climber, f, genome, start):
    """The climbed individuals and the sizes of the batches. `f` gives costs, then constraints."""

    def score(genes):
        values = np.array([np.atleast_1d(f(x)) for x in genes], float)
        limits = values[:, 1:] if values.shape[1] > 1 else None
        return Population(genes, -values[:, :1], np.maximum(values[:, 1:], 0).sum(axis=1), limits)

    steps, batches, reply = climber.improve(score(np.array(start)), Context(genome, 1)), [], None
    try:
        while True:
            reply = score(steps.send(reply))
            batches.append(len(reply))
    except StopIteration as end:
        return end.value, batches


def rosenbrock(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


@pytest.mark.parametrize("batch", [1, 7, 99])
def test_g_bit_solves_a_linear_function_in_one_sweep(batch):
    weights = np.random.default_rng(1).normal(size=30)
    top, batches = climb(GBit(batch=batch), weights.dot, Bits(30), [np.zeros(30, bool)])
    assert np.array_equal(top.genes[0], weights < 0)
    assert sum(batches) <= 2 * 30 + 7 + 5  # One more sweep shows that nothing is left.


def test_g_bit_does_not_combine_flips_that_clash():
    top, _ = climb(GBit(), lambda x: abs(x.sum() - 1), Bits(5), [np.zeros(5, bool)])
    assert top.genes.sum() == 1


def test_quasi_newton_follows_a_curved_valley_with_gradients_in_batches():
    top, batches = climb(QuasiNewton(), rosenbrock, BOX, [np.zeros(6)])
    assert top.genes[0] == pytest.approx(1, abs=1e-6)
    assert set(batches) == {1, 3, 6, 12}
    assert sum(batches) < 900


def test_quasi_newton_ends_on_the_bounds_that_hold_it():
    def f(x):
        return ((x - [9, -9, 1, 1, 1, 1]) ** 2).sum() + (x[0] - x[2]) ** 2

    top, _ = climb(QuasiNewton(), f, BOX, [np.zeros(6)])
    assert top.genes[0] == pytest.approx([5, -5, 3, 1, 1, 1], abs=1e-6)


@pytest.mark.parametrize("start", [0.1, 4.0])
def test_quasi_newton_ends_feasible_on_a_curved_boundary(start):
    top, _ = climb(QuasiNewton(), lambda x: [x.sum(), x @ x - 6], BOX, [np.full(6, start)])
    assert top.violation[0] == 0
    assert top.scores[0, 0] == pytest.approx(6, abs=1e-7)


def test_quasi_newton_follows_an_equality_that_is_written_as_an_absolute_value():
    def f(x):
        return [x.sum(), abs(x @ x - 6) - 1e-6]

    top, batches = climb(QuasiNewton(), f, BOX, [np.arange(6) / 2 - 2])
    assert (top.violation[0], top.scores[0, 0]) == (0, pytest.approx(6, abs=1e-5))
    assert sum(batches) < 600


def test_quasi_newton_meets_a_constraint_with_many_variables_at_their_bounds():
    costs, box = np.linspace(-1, 1, 200), Real([(0, 1)] * 200)
    top, _ = climb(QuasiNewton(), lambda x: [costs @ x, x.sum() - 20], box, [np.full(200, 0.5)])
    assert top.genes[0] == pytest.approx([1] * 20 + [0] * 180, abs=1e-6)


def test_a_large_step_is_not_planned_past_the_deadline():
    n = 200
    problem = np.eye(n), -np.ones(n), np.ones((1, n)), np.ones(1), np.zeros(n)
    assert constrained_step(*problem, deadline=np.inf)[0] == pytest.approx(1 / n)
    assert constrained_step(*problem, deadline=0) is None


def test_quasi_newton_comes_near_constraints_that_cannot_both_hold():
    top, _ = climb(QuasiNewton(), lambda x: [0, x @ x + 1], BOX, [np.full(6, 3.0)])
    assert top.violation[0] < 2


@pytest.mark.parametrize("kind", ["noisy", "flat"])
def test_quasi_newton_leaves_a_noisy_or_flat_objective_alone(kind):
    rng = np.random.default_rng(1)
    f = {"noisy": lambda x: x @ x * rng.normal(1, 0.01), "flat": lambda x: np.floor(x).sum()}[kind]
    assert climb(QuasiNewton(), f, BOX, [np.full(6, 1.5)])[1] == (
        [3] if kind == "noisy" else [3, 6]
    )


def test_climbs_share_their_batches_and_keep_their_order():
    top, batches = climb(
        QuasiNewton(reach=0.01), lambda x: np.cos(x[0]), Real([(-5, 5)]), [[2.0], [-2.0], [4.0]]
    )
    assert top.genes[:, 0] == pytest.approx([np.pi, -np.pi, np.pi], abs=1e-5)
    assert batches[:2] == [9, 3]


def test_a_climb_ends_at_its_allowance():
    assert 50 <= sum(climb(QuasiNewton(evaluations=50), rosenbrock, BOX, [np.zeros(6)])[1]) < 75


def test_pattern_search_moves_integers_and_leaves_categories():
    space = Space(x=Float(0, 1), n=Int(0, 1000), c=Choice([1, 2, 3]))
    top, _ = climb(PatternSearch(), lambda x: abs(x - [0.3, 777, 0]).sum(), space, [[1.0, 0, 2]])
    assert top.genes[0] == pytest.approx([0.3, 777, 2], abs=1e-7)


@pytest.mark.parametrize("climber", [QuasiNewton(), PatternSearch()])
def test_climbers_work_on_a_grid(climber):
    genome = Gray([(0, 1023)] * 3, bits=10)

    def f(genes):
        return ((genome.decode(genes[None]) - [5, 512, 1023]) ** 2).sum()

    assert climb(climber, f, genome, genome.encode([[900, 3, 40]]))[0].scores[0, 0] == 0


def test_axis_scan_finds_the_far_best_of_each_axis():
    def schwefel(x):
        return -(x * np.sin(np.sqrt(abs(x)))).sum()

    top, _ = climb(AxisScan(), schwefel, Real([(-500, 500)] * 6), [np.full(6, -302.5)])
    assert top.genes[0] == pytest.approx(420.97, abs=0.5)


def test_axis_scan_gives_up_at_once_on_variables_that_interact():
    assert climb(AxisScan(), rosenbrock, BOX, [np.zeros(6)])[1] == [9]


@pytest.mark.parametrize("climber", [QuasiNewton(), PatternSearch(), AxisScan()])
def test_climbers_bear_failures(climber):
    f = Batch(lambda x: Score(np.where(x[:, 0] < -1, np.nan, (x * x).sum(axis=1))))
    algorithm = ga(size=4, operators=[], improver=climber)
    result = minimize(f, BOX, algorithm, generations=0, seed=1)
    assert result.failures
    assert result.value < 0.01


def test_switch_refits_the_numbers_to_each_option():
    space = Space(x=Float(-9, 9), a=Choice(range(3)), b=Choice(range(4)), fixed=Choice([0]))

    def f(genes):
        x, a, b, _ = genes
        return 9 * (x - a - b) ** 2 + (a != 2) + (b != 1)

    top, batches = climb(Switch(QuasiNewton(20)), f, space, [np.zeros(4)])
    assert top.genes[0] == pytest.approx([3, 2, 1, 0], abs=1e-4)
    assert batches[:2] == [5, 4 * 3]


def test_switch_tries_each_other_option_once_or_else_a_sample():
    seen = []
    space = Space(a=Choice(range(3)), b=Choice(range(3)))
    climb(Switch(QuasiNewton()), lambda x: seen.append(x.tolist()) or 0, space, [[1.0, 2.0]])
    assert sorted(seen[1:]) == [[0, 2], [1, 0], [1, 1], [2, 2]]
    assert climb(Switch(QuasiNewton()), sum, Space(a=Choice(range(999))), [[0.0]])[1] == [64]
    assert climb(Switch(QuasiNewton()), sum, Space(a=Float(0, 1)), [[0.5]])[1] == []


def test_too_many_variables_are_refused():
    with pytest.raises(ValueError, match="up to 2,000 variables"):
        minimize(sum, Real([(0, 1)] * 2001), ga(operators=[], improver=QuasiNewton()))


@pytest.mark.parametrize(
    ("f", "climbs"),
    [
        (lambda x: np.cosh(x - 1).sum() + (x[0] - x[1] ** 2) ** 2, True),
        (lambda x: x @ x + np.cos(40 * x).sum(), False),
        (lambda x: np.round(x @ x, 2), False),
    ],
    ids=["smooth", "ripples", "steps"],
)
def test_four_trials_tell_whether_to_climb(f, climbs):
    starts = np.random.default_rng(1).uniform(-5, 5, (10, 1, 6))
    for start in starts:
        _, (_noise, test, *moves) = climb(QuasiNewton(30, rough=False), f, BOX, start)
        assert (test, bool(moves)) == (4, climbs)
