import numpy as np
import pytest

import panmix
from covering import some
from panmix import Batch, Context, Population, Score
from panmix.cube import UnitCube
from panmix_binary import Bits
from panmix_multiobjective import (
    EqualityRepair,
    InfeasibilityDriven,
    NeighbourMating,
    hypervolume,
    nsga2,
)
from panmix_multiobjective._interpolant import Interpolant
from panmix_multiobjective._projection import project
from panmix_real import SBX, Choice, Float, Int, Integers, Polynomial, Real, Space

FORMS = {
    "declared": lambda values, h: Score(values, equalities=h),
    "absolute": lambda values, h: Score(values, np.abs(h) - 1e-6),
    "two inequalities": lambda values, h: Score(values, np.column_stack([h - 1e-6, -3e-6 - 3 * h])),
}
REPAIRED = EqualityRepair(nsga2(20, [SBX(), Polynomial()]))


def forms(at):
    return pytest.mark.parametrize("form", some([*FORMS.values()], at))


def solve(f, genome, algorithm=None, evaluations=1500, **options):
    options |= {"objectives": 2, "evaluations": evaluations, "seed": 1}
    return panmix.minimize(Batch(f), genome, algorithm, **options)


def risk_and_loss(x):
    return np.column_stack([(x * x).sum(axis=1), -x @ np.arange(x.shape[1])])


@forms(1)
def test_shares_that_sum_to_one_reach_both_ends(form):
    f, shares = lambda x: form(risk_and_loss(x), x.sum(axis=1) - 1), Real([(0, 1)] * 8)
    front = solve(f, shares, evaluations=2500).front
    assert front.feasible.all() and front.values.min(axis=0) == pytest.approx([1 / 8, -7], rel=0.05)


@forms(0)
@pytest.mark.slow
def test_whole_numbers_with_a_fixed_total_reach_both_ends(form):
    f, counts = lambda x: form(risk_and_loss(x), x.sum(axis=1) - 12.0), Integers([(0, 12)] * 6)
    front = solve(f, counts, evaluations=2500).front
    assert (front.x.sum(axis=1) == 12).all() and front.values.min(axis=0).tolist() == [24, -60]


@forms(2)
def test_a_sphere_gives_the_quarter_circle(form):
    front = solve(
        lambda x: form(-x[:, :2], (x * x).sum(axis=1) - 1), Real([(0, 1)] * 5), evaluations=1100
    ).front
    assert hypervolume(front, [0, 0]) > 0.95 * np.pi / 4


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_linear_equality_costs_no_evaluation_once_it_is_learned(form):
    gaps = []

    def f(x):
        gaps.extend(x[:, 0] - x[:, 1])
        return form(risk_and_loss(x), x[:, 0] - x[:, 1])

    solve(f, Real([(0, 1)] * 4), REPAIRED, 400)
    assert np.abs(gaps[100:]).max() <= 1e-6 < np.abs(gaps[:20]).min()


def test_floats_make_up_for_an_integer_and_a_category_in_an_equality():
    def f(p):
        h = p["k"] + p["a"] + 2 * p["b"] + 0.3 * (p["c"] == "y") - 4.5
        return Score([p["a"], p["k"] + p["b"]], equalities=[h])

    space = Space(k=Int(0, 9), a=Float(0, 1), b=Float(0, 1), c=Choice(["x", "y"]))
    front = panmix.minimize(f, space, objectives=2, evaluations=1200, seed=1).front
    assert front.feasible.all() and front.values.min(axis=0) == pytest.approx([0, 2.6], abs=0.05)


@pytest.mark.parametrize(
    "limit",
    [
        lambda x: x.sum(axis=1) - 0.5,
        lambda x: np.maximum(x.sum(axis=1) - 0.5, 0),
        lambda x: np.square(x - 0.2).sum(axis=1) - 0.04,
        lambda x: np.column_stack([x.sum(axis=1) - 3, 1 - x.sum(axis=1)]),
    ],
)
def test_an_inequality_is_not_taken_for_an_equality(limit):
    result = solve(lambda x: Score(x[:, :2], limit(x)), Real([(0, 1)] * 6), REPAIRED, 1200)
    assert result.feasible and np.ptp(result.population.x.sum(axis=1)) > 1e-4


@pytest.mark.parametrize(  # Up to 1,000 evaluations there is a model of the objectives too.
    ("form", "evaluations"), [(FORMS["declared"], 200), *((form, 1100) for form in FORMS.values())]
)
@pytest.mark.slow
def test_failures_do_not_stop_the_repair(form, evaluations):
    def f(x):
        values = np.where(np.sin(1e4 * x[:, :1]) > 0.8, np.nan, risk_and_loss(x))
        return form(values, x[:, 1:].sum(axis=1) - 1)

    result = solve(f, Real([(0, 1)] * 4), evaluations=evaluations)
    assert result.failures and result.feasible and len(result.front) > 10


def test_a_projection_keeps_to_the_bounds_and_to_whole_numbers():
    cube, rng = UnitCube(Integers([(0, 10)] * 30)), np.random.default_rng(1)
    points, slopes = rng.integers(0, 11, (50, 30)) / 10, np.full((50, 1, 30), 10.0)
    counts = 10 * project(points, 10 * points.sum(axis=1, keepdims=True) - 7, slopes, cube, rng)
    assert counts == pytest.approx(counts.round().clip(0), abs=1e-9)
    assert counts.sum(axis=1) == pytest.approx(7)


def test_the_model_has_the_slopes_of_a_plane_and_of_a_quadratic():
    x, at = np.random.default_rng(1).random((30, 3)), np.array([[0.2, 0.5, 0.9]])
    model = Interpolant(x, np.column_stack([x @ [1, 2, 3], x[:, 0] * x[:, 1] + x[:, 2] ** 2]))
    assert model.values(at)[0] == pytest.approx([3.9, 0.91], abs=1e-3)
    assert model.slopes(at)[0] == pytest.approx(np.array([[1, 2, 3], [0.5, 0.2, 1.8]]), abs=1e-2)


def rated(costs, constraints, progress=0.0):
    constraints, ctx = np.array(constraints, float), Context(None, seed=1, objectives=2)
    violation, ctx.progress = np.maximum(constraints, 0).sum(axis=1), progress
    population = Population(np.arange(len(costs)), -np.array(costs, float), violation, constraints)
    return InfeasibilityDriven().transform(population.fitness(), population, ctx)


def test_a_violator_that_leads_outranks_poor_feasible_points_until_late_in_the_run():
    costs = [[k, k] for k in (1, 2, 3, 4, 0, 9, np.inf)]
    constraints = [[0], [0], [0], [0], [1], [2], [np.inf]]
    assert rated(costs, constraints)[4] > rated(costs, constraints)[2]
    assert np.argsort(-rated(costs, constraints, progress=0.95)).tolist() == [0, 1, 2, 3, 4, 5, 6]


def test_the_units_of_the_constraints_do_not_change_the_order():
    costs, constraints = np.random.default_rng(1).normal(size=(2, 40, 2))
    assert np.array_equal(rated(costs, constraints), rated(costs, constraints * [2**20, 1]))


@pytest.mark.slow
def test_the_default_crosses_a_wall_on_bits():
    def f(x):
        along, far = x[:, :4].sum(axis=1), x[:, 4:].sum(axis=1)
        wall = ((far > 2) & (far < 9)) * (9.0 - far)
        return Score(np.column_stack([along + far, 4 - along + far]), wall)

    assert solve(f, Bits(40), evaluations=8000).front.values.sum(axis=1).min() == 4


def test_the_rate_of_mating_with_a_neighbour():
    line = Population(np.arange(50), np.arange(50.0)[:, None], np.zeros(50))
    pool = np.tile([10, 40], 2000)
    families = NeighbourMating(0.25, neighbours=2).pair(pool, line, 2, Context(None, seed=1))
    mates, counts = np.unique(families[:, 1], return_counts=True)
    assert (families[:, 0] == 10).all() and mates.tolist() == [9, 11, 40]
    assert counts / 2000 == pytest.approx([0.125, 0.125, 0.75], abs=0.03)
