import numpy as np

import panmix
from panmix_hybrid import CMA, UncertaintyHandling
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


def test_the_default_averages_noise_away():
    rng = np.random.default_rng(1)
    f = panmix.Batch(lambda x: (x**2).sum(axis=1) + rng.normal(size=len(x)))
    found = np.array([panmix.minimize(f, BOX, evaluations=3000, seed=s).x for s in range(5)])
    assert (found**2).sum(axis=1).mean() < 0.04
