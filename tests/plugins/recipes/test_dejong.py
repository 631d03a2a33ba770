import numpy as np
import pytest

import panmix
from panmix import Batch
from panmix_binary import FixedPoint
from panmix_recipes import r1, r2, r3, r4, r5, r6

GENOME = FixedPoint([(-5.12, 5.12)] * 3, bits=10)
SPHERE = Batch(lambda x: (x**2).sum(axis=1))


def runs(plan, seeds=8, **limits):
    return [panmix.minimize(SPHERE, GENOME, plan, seed=seed, **limits) for seed in range(seeds)]


@pytest.mark.parametrize("plan", [r1, r2, r3, r4, r5, r6])
@pytest.mark.slow
def test_each_plan_draws_its_population_to_the_bottom_of_f1(plan):
    results = runs(plan(), 3, evaluations=3000)  # A random population's mean is 26.
    assert np.median([result.population.values.mean() for result in results]) < 26 / 5


@pytest.mark.parametrize(("plan", "elitist"), [(r1, False), (r2, True), (r3, False), (r4, True)])
def test_only_the_elitist_plans_always_keep_their_best(plan, elitist):
    results = runs(plan(mutation=0.1), generations=20)
    assert all(result.population.values.min() == result.value for result in results) == elitist


def test_expected_values_lose_fewer_alleles_than_roulette():
    def lost(plan):
        lasts = [result.population.genes for result in runs(plan, 20, generations=20)]
        return np.mean([(genes == genes[0]).all(axis=0).sum() for genes in lasts])

    assert lost(r3()) < 0.75 * lost(r1())


def test_r5_replaces_a_tenth_at_a_time():
    assert runs(r5(), 1, generations=4)[0].evaluations == 50 + 4 * 5
