import numpy as np
import pytest

import panmix
from panmix_hybrid import CMA, SurrogateCMA, UncertaintyHandling
from panmix_hybrid._uncertainty import _persists
from panmix_real import Real

BOX = Real([(-5, 5)] * 4)


def last_size(deviation):
    rng, search = np.random.default_rng(1), UncertaintyHandling(CMA(size=8))
    f = panmix.Batch(lambda x: (x**2).sum(axis=1) + rng.normal(0, deviation, len(x)))
    result = panmix.minimize(f, BOX, search, noisy=deviation > 0, generations=40, seed=1)
    return len(result.population)


def test_the_population_grows_only_where_noise_decides_the_ranks():
    assert last_size(0) == last_size(1e-12) == 8
    assert last_size(10) > 100


@pytest.mark.parametrize("strategy", [CMA, SurrogateCMA])
def test_steps_widen_until_the_slope_shows_above_the_noise(strategy):
    rng, search = np.random.default_rng(1), UncertaintyHandling(strategy(size=8, sigma=3e-3))
    f = panmix.Batch(lambda x: (x**2).sum(axis=1) + rng.normal(size=len(x)))
    x = panmix.minimize(f, BOX, search, start=[2] * 4, noisy=True, evaluations=1000, seed=1).x
    assert x @ x < 0.5


@pytest.mark.parametrize(("fading", "persists"), [(1, True), (0.99, True), (0.8, False)])
def test_noise_that_fades_is_told_from_noise_that_stays(fading, persists):
    def scored(scores):
        return panmix.Population(np.zeros((16, 4)), scores[:, None], np.zeros(16))

    ctx = panmix.Context(BOX)
    ctx.state["roots"] = np.zeros(0)
    assert _persists(scored(np.zeros(16)), scored(fading ** np.arange(16.0)), ctx) == persists


def test_the_default_averages_noise_away():
    rng = np.random.default_rng(1)
    f = panmix.Batch(lambda x: (x**2).sum(axis=1) + rng.normal(size=len(x)))
    found = np.array([panmix.minimize(f, BOX, evaluations=3000, seed=s).x for s in range(5)])
    assert (found**2).sum(axis=1).mean() < 0.04
