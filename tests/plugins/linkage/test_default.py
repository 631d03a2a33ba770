import subprocess
import sys

import numpy as np
import pytest

import panmix
from covering import check_in_turn, some
from panmix import Batch, Run, Score
from panmix_binary import Bits, Gray, Letters
from panmix_diploid import EvolvingDominance, Triallelic
from panmix_linkage import Redundant, Tagged
from panmix_real import Real
from panmix_recipes import default, plain_ga
from panmix_store import Cache
from small_runs import Counted

ONES = Batch(lambda x: x.sum(axis=1))


@pytest.mark.parametrize("seed", some(range(3), 0))
def test_a_shuffled_trap_is_solved(seed):
    blocks = np.random.default_rng(seed).permutation(100).reshape(20, 5)

    def trap(x):
        ones = x[:, blocks].sum(axis=2)
        return np.where(ones == 5, 5, 4 - ones).sum(axis=1)

    limits = {"evaluations": 25_000, "target": 100, "seed": seed}
    assert panmix.maximize(Batch(trap), Bits(100), **limits).value == 100


def test_a_tight_knapsack_is_packed_without_repair():
    values, weights = np.random.default_rng(1).integers(1, 1000, (2, 400))
    best = np.zeros(2001)
    for value, weight in zip(values, weights, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    f = Batch(lambda x: Score(x @ values, x @ weights[:, None] - 2000))
    result = panmix.maximize(f, Bits(400), evaluations=20_000, seed=1)
    assert result.feasible
    assert result.value > 0.96 * best[-1]


@pytest.mark.parametrize("length", [1, 2, 3, 100])
@pytest.mark.parametrize("limit", [{"generations": 10}, {"patience": 5}, {"evaluations": 300}])
def test_any_one_limit_is_enough(length, limit):
    result = panmix.maximize(ONES, Bits(length), seed=1, **limit)
    assert result.value == length
    assert result.evaluations < 700


@pytest.mark.parametrize("budget", [1, 2, 14, 25])
def test_tiny_budgets_are_kept_exactly(budget):
    result = panmix.maximize(f := Counted(), Bits(50), evaluations=budget, seed=1)
    assert (len(f), result.value) == (budget, max(f.values))


def test_a_long_string_is_climbed_in_short_steps_with_a_small_state():
    result = panmix.maximize(ONES, Bits(10_000), evaluations=12_000, target=10_000, seed=1)
    assert result.value == 10_000
    assert np.diff(result.history.evaluations).max() < 100
    run = Run(Bits(10_000), seed=1)
    for _ in range(30):
        ids, x = run.ask()
        run.tell(ids, x.sum(axis=1))
    assert len(run.snapshot().to_bytes()) < 3e6


def test_a_starting_point_is_evaluated_first_and_built_on():
    key = np.random.default_rng(1).random(60) < 0.5
    f = Counted(lambda x: max((x == key).sum() - 57, 0))
    start = key ^ (np.arange(60) < 2)
    assert panmix.maximize(f, Bits(60), start=start, evaluations=150, seed=1).value == 3
    assert (f.x[0] == start).all()


def test_failures_are_passed_by():
    f = Batch(lambda x: np.where(x[:, :3].any(axis=1), np.nan, x.sum(axis=1)))
    assert panmix.maximize(f, Bits(40), evaluations=1000, seed=1).value == 37


def test_noise_does_not_stall_it():
    rng = np.random.default_rng(1)
    f = Batch(lambda x: x.sum(axis=1) + rng.normal(0, 2, len(x)))
    assert panmix.maximize(f, Bits(100), evaluations=5000, seed=1).x.sum() >= 97


def test_under_a_cache_a_small_space_runs_out():
    result = panmix.maximize(f := Counted(), Bits(6), seed=1, plugins=[Cache()])
    assert len(f) == len({x.tobytes() for x in f.x}) == 64
    assert result.stop_reason == "exhausted"


@pytest.mark.parametrize("alphabet", ["ab", "abcdefghijklmnopqrstuvwxyz"])
def test_letters(alphabet):
    word = np.array(list(alphabet * 15)[:30])
    f = Batch(lambda x: (x == word).sum(axis=1))
    assert (
        panmix.maximize(f, Letters(30, alphabet), evaluations=5000, target=30, seed=1).value == 30
    )


WRAPPED = [
    Triallelic(Bits(20)),
    EvolvingDominance(Gray([(0, 1)] * 4, bits=3), sexes=True),
    Tagged(Bits(20), chromosomes=2),
    Tagged(Real([(0, 1)] * 4)),
    Redundant(Bits(20), shows="dominant"),
    Redundant(Real([(0, 1)] * 4)),
]


@pytest.mark.parametrize("genome", WRAPPED, ids=lambda genome: type(genome).__name__)
def test_wrapped_genomes_have_defaults_that_work(genome):
    result = panmix.maximize(ONES, genome, evaluations=3000, seed=1)
    assert result.x.mean() > 0.97
    check_in_turn(WRAPPED.index(genome), default(genome, evaluations=600), genome)


def test_diploids_follow_a_change_by_default():
    class Turning:
        def evaluate(self, x, ctx):
            yield slice(None), x.sum(axis=1) * (1 if ctx.generation < 20 else -1)

    result = panmix.maximize(Turning(), Triallelic(Bits(12)), generations=60, seed=1)
    assert result.population.values.max() == 0


def test_the_default_loads_no_heavy_library():
    script = (
        "import sys, panmix, panmix_binary;"
        "panmix.maximize(sum, panmix_binary.Bits(20), evaluations=1000);"
        "sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_heavy_noise_is_no_worse_than_for_a_plain_ga():
    key, rng = np.random.default_rng(1).random(100) < 0.5, np.random.default_rng(2)
    f = Batch(lambda x: (x == key).sum(axis=1) + rng.normal(0, 10, len(x)))

    def right(algorithm):
        runs = [
            panmix.maximize(f, Bits(100), algorithm, evaluations=8000, seed=s) for s in range(5)
        ]
        return np.mean([(run.x == key).sum() for run in runs])

    assert right(None) > right(plain_ga(Bits(100), 8000)) - 3
