"""The applications in real numbers, each against an answer found by other means."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, optimize

import panmix
from panmix_problems import pipeline as line
from panmix_problems.inverse import MATRIX, matrix_inversion
from panmix_problems.registration import DIFFERENCES, Angiogram, registration
from panmix_problems.transportation import DEMAND, RATES, SUPPLY, transportation


def least_power(bits):
    """Dynamic programming over the stations, where the state is the steps of boost so far."""
    step, costs, base = line.MOST_BOOST / (2**bits - 1), {0: 0.0}, line.INLET**2
    for i in range(10):
        loss, reached = line.RESISTANCES[i] * line.FLOWS[i + 1] ** 2, {}
        least = line.DELIVERY if i == 9 else line.LEAST
        for before, cost in costs.items():
            for after in range(before, before + 2**bits):
                discharge = base + after * step
                ratio = math.sqrt(discharge / (base + before * step))
                within = least**2 + loss <= discharge <= line.MOST_PRESSURES[i] ** 2
                if within and ratio <= line.MOST_RATIOS[i]:
                    total = cost + line.FLOWS[i] * (line.A[i] * ratio**line.C - line.B[i])
                    reached[after] = min(total, reached.get(after, math.inf))
        costs, base = reached, base - loss
    return min(costs.values())


@pytest.mark.parametrize(("bits", "gap"), [(4, 1e-9), (6, 0.005)])
@pytest.mark.slow
def test_pipeline_meets_dynamic_programming(bits, gap):
    least = least_power(bits)
    result = line.pipeline(bits).solve(seed=1, target=least * (1 + gap))
    assert result.feasible
    assert -1e-9 <= result.value / least - 1 <= gap


def test_a_pipeline_that_runs_dry_is_infeasible_and_no_failure():
    score = line.power(np.zeros((1, 10)))
    assert np.isfinite(score.objectives).all()
    assert 0.9 < score.constraints.max() < np.inf


@given(st.lists(st.floats(-8, 8), min_size=8, max_size=8))
def test_image_difference_is_that_of_scipys_resampling(warp):
    pair, grid = Angiogram(), np.indices((100, 100))
    corners = np.reshape(warp, (2, 2, 2)).transpose(2, 0, 1)
    shifts = [ndimage.map_coordinates(axis, grid / 99, order=1) for axis in corners]
    warped = ndimage.map_coordinates(pair.before, grid + shifts + 8, order=1, mode="nearest")
    assert np.allclose(pair.subtract(np.array(warp)), (warped - pair.after).ravel())


@pytest.mark.slow
def test_few_samples_find_the_known_warp_best_at_a_fixed_cost():
    def pixels_off(samples, instance):
        result = registration(samples, instance).solve(seed=instance)
        assert result.evaluations * samples == DIFFERENCES
        assert result.value == np.abs(Angiogram(samples, instance).subtract(result.x)).mean()
        return np.abs(result.x - Angiogram(samples, instance).warp).mean()

    few, more, many = (np.median([pixels_off(n, k) for k in range(3)]) for n in (5, 100, 2000))
    assert few < 0.5 < more < many


SENT, RECEIVED = np.kron(np.eye(5), np.ones(7)), np.kron(np.ones(5), np.eye(7))


def reaches(optimum, tolerance, **options):
    """Whether one of two runs comes that near the optimum."""
    problem = transportation(**options)
    runs = (problem.solve(seed=seed, target=optimum * (1 + tolerance)) for seed in range(2))
    return any(run.value == pytest.approx(optimum, rel=tolerance) for run in runs)


@pytest.mark.parametrize("instance", range(3))
def test_linear_transportation_meets_the_linear_programme(instance):
    rng = np.random.default_rng(instance)
    supply, demand, rates = SUPPLY, DEMAND, RATES
    if instance:
        supply, demand, rates = (
            rng.uniform(*of) for of in [(35, 60, 5), (5, 25, 7), (1, 9, (5, 7))]
        )
    best = optimize.linprog(np.ravel(rates), SENT, supply, RECEIVED, demand).fun
    assert reaches(best, 1e-3, supply=supply, demand=demand, rates=rates)


def test_congested_transportation_meets_a_gradient_method():
    rates = np.ravel(RATES) / 1000
    best = optimize.minimize(
        lambda x: rates @ x**2,
        np.zeros(35),
        bounds=[(0, None)] * 35,
        constraints=[
            optimize.LinearConstraint(SENT, ub=SUPPLY),
            optimize.LinearConstraint(RECEIVED, DEMAND, DEMAND),
        ],
        method="SLSQP",
        tol=1e-10,
    )
    assert reaches(1000 * best.fun, 1e-4, power=2)


@pytest.mark.slow
def test_concave_transportation_meets_an_integer_programme():
    # The least is at a vertex, whose loads are multiples of 5. A route picks at most one of them.
    loads = np.arange(5, 45, 5)
    best = optimize.milp(
        np.kron(np.ravel(RATES), np.sqrt(loads)),
        integrality=1,
        constraints=[
            (np.kron(SENT, loads), 0, SUPPLY),
            (np.kron(RECEIVED, loads), DEMAND, DEMAND),
            (np.kron(np.eye(35), np.ones(8)), 0, 1),
        ],
    )
    assert reaches(best.fun, 1e-4, power=0.5)


amounts = st.lists(st.sampled_from([0, 0.1, 1, 7.3, 500]), min_size=1, max_size=4)


@given(amounts, amounts, st.sampled_from([0, 1e12]))
def test_every_plan_is_feasible(supply, demand, spare):
    supply = [*supply, max(sum(demand) - sum(supply), 0) + spare]
    problem = transportation(supply, demand, np.ones((len(supply), len(demand))))

    def check(plans):
        assert plans.min() >= 0
        assert np.allclose(plans.sum(axis=1), demand, rtol=0, atol=1e-9)
        assert (plans.sum(axis=2) <= np.add(supply, 1e-9)).all()
        return np.zeros(len(plans))

    panmix.minimize(panmix.Batch(check), problem.genome, panmix.GA(size=50), generations=7, seed=1)


def test_a_starting_plan_is_checked():
    problem = transportation([3, 4], [5], [[1], [2]])
    assert problem.solve(start=[[[3], [2]]], evaluations=1).value == 7
    for plan in ([[4], [1]], [[3], [1]], [[np.nan], [2]]):
        with pytest.raises(ValueError, match="a plan must meet"):
            problem.solve(start=[plan])


def test_matrix_inversion_meets_lapack_within_its_own_bound():
    problem = matrix_inversion()
    answer = problem.answer(problem.solve(seed=1, evaluations=3000))
    error = np.abs(answer["inverse"] - np.linalg.inv(MATRIX)).max()
    assert error <= answer["error_at_most"] + 1e-15 < 1e-6


@pytest.mark.parametrize("matrix", [[[1, 2], [2, 4]], [[1, 1], [1, 1]], [[1, 0], [0, 0]]])
def test_a_singular_matrix_gets_no_inverse(matrix):
    problem = matrix_inversion(matrix)
    assert "singular" in problem.answer(problem.solve(seed=1, evaluations=500))["inverse"]
