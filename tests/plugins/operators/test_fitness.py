import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix_operators as ops
from panmix import Batch, Context, Population, Score, minimize
from panmix_binary import Gray
from small_runs import ga

SCALINGS = [
    ops.LinearScaling(),
    ops.SigmaTruncation(),
    ops.PowerLaw(3),
    ops.Ranking(),
    ops.Window(),
    ops.FixedBound(-1),
]


def scale(transform, values, ctx=None):
    return transform.transform(np.array(values, float), None, ctx or Context(None))


def test_the_books_linear_scaling():
    linear = ops.LinearScaling(multiple=2)
    assert scale(linear, [169, 576, 64, 361]) == pytest.approx(
        [165.08, 585, 56.75, 363.17], abs=5e-3
    )
    pivoted = scale(linear, [1, 9, 9, 9, 10])
    assert pivoted == pytest.approx([0, 9.212, 9.212, 9.212, 10.364], abs=5e-4)
    assert pivoted[0] == 0
    assert scale(linear, [0.1] * 3).tolist() == [0.1] * 3


@pytest.mark.parametrize("transform", SCALINGS, ids=repr)
@given(values=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_scaling_is_finite_nonnegative_and_keeps_the_order(transform, values):
    scaled = scale(transform, sorted(values))
    assert np.isfinite(scaled).all()
    assert (np.diff(scaled, prepend=0) >= 0).all()


def test_sigma_truncation_cuts_off_the_lethal():
    assert scale(ops.SigmaTruncation(1), [0, 10, 10, 10, 10]).tolist() == [0, 6, 6, 6, 6]


def test_ranks_are_shared_by_equals():
    assert scale(ops.Ranking(2), [5, 1, 5, 3, 9]).tolist() == [1.25, 0, 1.25, 0.5, 2]


def test_the_window_forgets_old_generations():
    ctx, best = Context(None), []
    for ctx.generation, worst in enumerate([-9, -3, -4, -1, -1]):
        best.append(scale(ops.Window(2), [0, worst], ctx)[0])
    assert best == [9, 9, 4, 4, 1]


def test_a_penalty_weighs_each_constraint_and_failures_stay_last():
    constraints = np.array([[1, 2], [-1, 0], [np.inf, np.inf]])
    scores = np.array([[9], [1], [-np.inf]])
    population = Population(np.eye(3), scores, np.array([3, 0, np.inf]), constraints)
    fitness = ops.QuadraticPenalty([4, 0.5]).transform(None, population, Context(None))
    assert fitness.tolist() == [3, 1, 0]


def settle(penalty):
    """The slides' example: least 1 at (0, 0), with y >= x."""

    def f(p):
        x, y = p.T
        return Score(x**2 + y**2 + y - x + 1, x - y)

    algorithm = ga(size=60, fitness=penalty, replacement=ops.Truncation())
    result = minimize(Batch(f), Gray([(-1, 1)] * 2, 12), algorithm, generations=150, seed=1)
    assert result.feasible
    return result


@pytest.mark.parametrize("a", [1, 4])
def test_the_quadratic_penalty_settles_outside(a):
    population = settle(ops.QuadraticPenalty(0.5 * a)).population
    (x, y), value = population.x[0], population.values[0]
    assert value + 0.5 * a * (y - x) ** 2 == pytest.approx(1 - 0.5 / (1 + a), abs=1e-4)
    assert not population.feasible[0]


def test_the_discontinuous_penalty_settles_on_the_boundary():
    result = settle(ops.DiscontinuousPenalty(bound=3))
    assert result.population.feasible[0]
    assert result.value == pytest.approx(1, abs=0.01)
