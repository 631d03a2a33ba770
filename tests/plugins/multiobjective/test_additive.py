import numpy as np
import pytest

from panmix import Context
from panmix_multiobjective._additive import AdditiveProcess, coordinate_moves
from panmix_real import Real

POINTS = np.random.default_rng(0).random((100, 3))


def ripples(x):
    return np.cos(25 * (x - 0.6)) - 9 * (x - 0.6) ** 2


def test_it_learns_each_term_from_random_points_and_knows_its_error():
    scores, rng = ripples(POINTS).sum(axis=1), np.random.default_rng(1)
    model = AdditiveProcess(POINTS, scores, np.log([0.15, 0.3, 0.3, 1e-3]))
    for _ in range(20):
        model.tune(rng)
    origin, values = np.full(3, 0.5), rng.random((3, 50))
    means, deviations = model.gains(origin, values)
    errors = means - (ripples(values) - ripples(0.5)) / scores.std()
    assert np.median(abs(errors)) < 0.03
    assert np.mean(abs(errors) < 2 * deviations) > 0.9


def test_moves_take_every_likely_gain_and_keep_to_whole_numbers():
    ctx, steps = Context(Real([(0, 1)] * 3), seed=1), np.array([0, 0, 0.2])
    moved = coordinate_moves(POINTS, ripples(POINTS).sum(axis=1), steps, 5, ctx)
    assert len(moved) == 3
    assert np.median(moved, axis=0) == pytest.approx(0.6, abs=0.03)
    assert moved[:, 2] * 5 == pytest.approx(np.rint(moved[:, 2] * 5))


def test_alike_scores_suggest_nothing():
    ctx = Context(Real([(0, 1)] * 3), seed=1)
    assert not len(coordinate_moves(POINTS, np.ones(100), np.zeros(3), 5, ctx))


def test_an_exact_parabola_leaves_the_covariance_definite():
    points = np.linspace(0, 1, 200)[:, None]
    vanishing = np.log([0.15, 1e-30, 1e-30, 1e-30])
    model = AdditiveProcess(points, -((points[:, 0] - 0.5) ** 2), vanishing)
    means, _ = model.gains(np.zeros(1), np.array([[0.25, 0.5, 1]]))
    assert means[0] / means[0, 1] == pytest.approx([0.75, 1, 0], abs=1e-3)
