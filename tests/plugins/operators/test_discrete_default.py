import numpy as np
import pytest

import panmix
from panmix import Batch, Run
from panmix.defaults import Plan
from panmix.testing import check_component
from panmix_binary import Bits, Letters, Subset
from panmix_operators import Reassign, fill_workers
from panmix_permutation import Permutation
from panmix_real import Real, Space
from panmix_recipes import default

GENOMES = [
    Bits(60),
    Letters(30, 4),
    Subset(40, 6),
    Permutation(20),
    Space(order=Permutation(12), x=Real([(0, 1)] * 5)),
]


def rugged(x):
    x = np.hstack(list(x.values())) if isinstance(x, dict) else x
    return np.sin(x * np.arange(x.shape[1])).sum(axis=1) + np.sin(x.sum(axis=1))


@pytest.mark.parametrize("workers", [8, 64])
@pytest.mark.parametrize("genome", GENOMES, ids=lambda genome: type(genome).__name__)
def test_workers_are_kept_busy(genome, workers):
    run, rounds = Run(genome, evaluations=30 * workers, workers=workers, seed=1), 0
    while not run.done:
        ids, x = run.ask()
        rounds += -(-len(ids) // workers)
        run.tell(ids, rugged(x))
    assert 30 / rounds > 0.9


def test_what_idle_workers_find_is_built_on():
    stuck = panmix.GA(size=1, operators=panmix.Mutation(lambda x, rng: rng.random(30) < 0.1))
    filled = fill_workers(stuck, [Reassign()], Plan(workers=8))
    assert panmix.maximize(sum, Bits(30), filled, evaluations=800, seed=1).value == 30


def test_a_default_for_workers_conforms():
    check_component(default(Permutation(8), evaluations=600, workers=4), Permutation(8))


@pytest.mark.parametrize(("deviation", "size"), [(0, 10), (0.01, 10), (100, 14)])
def test_only_heavy_noise_gets_the_plain_ga(deviation, size):
    rng = np.random.default_rng(1)
    f = Batch(lambda x: x.sum(axis=1) + rng.normal(0, deviation, len(x)))
    algorithm = default(Subset(40, 6), evaluations=400)
    result = panmix.minimize(f, Subset(40, 6), algorithm, evaluations=400, seed=1)
    assert len(result.population) == size
