import numpy as np
import pytest

import panmix
from panmix_binary import FixedPoint
from panmix_recipes import sga


def test_the_simple_ga_climbs_x10_as_in_the_book():
    f, genome = panmix.Batch(lambda x: x[:, 0] ** 10), FixedPoint([(0, 1)], bits=30)
    runs = [panmix.maximize(f, genome, sga(), generations=7, seed=seed) for seed in range(20)]
    means = np.median([run.history.mean for run in runs], axis=0)
    assert means[0] < 0.15 < 0.6 < means[-1]
    assert np.median([run.value for run in runs]) > 0.97


class Angle:
    def sample(self, n, rng):
        return rng.random((n, 1))

    def decode(self, genes):
        return genes % 1


def test_a_genome_of_ones_own_gets_a_default_from_its_operators():
    class Turning(Angle):
        def operators(self):
            return [panmix.Mutation(lambda x, rng: x + rng.normal(0, 0.01))]

    result = panmix.minimize(lambda x: abs(x[0] - 0.3), Turning(), evaluations=1000, seed=1)
    assert result.value < 1e-3


def test_an_unknown_genome_is_told_what_to_do():
    with pytest.raises(ValueError, match="a default for Angle: pass an algorithm"):
        panmix.minimize(sum, Angle())
