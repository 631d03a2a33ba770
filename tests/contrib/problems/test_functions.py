import numpy as np
import pytest

from panmix_problems import curves, dejong, truss


def value(problem, *x):
    return problem.objective.function(np.array([x], float))[0]


def test_de_jongs_functions():
    assert value(dejong.f1(), 1, 2, 3) == 14
    assert (value(dejong.f2(), 1, 1), value(dejong.f2(), 2, 1)) == (0, 901)
    assert value(dejong.f3(), *[-5.12] * 5) == -30
    assert value(dejong.f5(), -32, -32) == pytest.approx(0.998004, abs=1e-6)
    assert value(dejong.f5(), -16, -32) == pytest.approx(1 / 0.502, abs=1e-4)
    noisy = dejong.f4(seed=1).objective.function(np.ones((4000, 30)))
    assert (noisy.mean(), noisy.std()) == pytest.approx((465, 1), abs=0.05)


def test_the_best_of_all_strings_on_the_ripple():
    problem = curves.ripple()
    x = problem.genome.decode(problem.genome.from_levels(np.arange(2**16)[:, None]))
    values = problem.objective.function(x)
    assert (x[values.argmax(), 0], values.max()) == pytest.approx((3.093463, 4.092993), abs=1e-6)


def test_the_published_truss_is_fully_stressed():
    areas = np.array([[7.9379, 0.1, 8.0621, 3.9379, 0.1, 0.1, 5.7447, 5.569, 5.569, 0.1]])
    score = truss.weigh(areas)
    assert score.objectives[0] == pytest.approx(1593.18, abs=0.02)
    assert score.constraints[0, [0, 2, 3, 6, 7, 8]] == pytest.approx(0, abs=1e-4)
    assert score.constraints.max() < 1e-4


def test_the_truss_carries_its_loads_to_the_wall():
    areas = np.random.default_rng(1).uniform(0.1, 10, (5, 10))
    forces = truss.stresses(areas) * areas
    assert (forces[:, 6] - forces[:, 7]) / np.sqrt(2) == pytest.approx(200_000)
    assert (forces[:, 0] + forces[:, 6] / np.sqrt(2)) == pytest.approx(300_000)


def test_the_default_finds_a_light_truss():
    result = truss.truss().solve(seed=1, target=1593.18 * 1.02)
    assert result.feasible
    assert 1593.17 < result.value < 1593.18 * 1.025
