import numpy as np
import pytest

from panmix import GA, Batch, Run, minimize
from panmix_operators import Annealing, Everyone
from panmix_permutation import Adjacency, Ordinal, Permutation, Reversal, Swap
from panmix_recipes import default, plain_ga

N = 30
RING = np.exp(2j * np.pi * np.arange(N) / N)
BEST = np.arange(N)[None]
ANNEALED_GA = GA(
    size=1, selection=Everyone(), operators=Reversal(1), replacement=Annealing(2, 0.005, 64)
)


def misplaced(x):
    return (x != np.arange(x.shape[1])).sum(axis=1)


def around(x):
    return abs(RING[x] - RING[np.roll(x, 1, axis=1)]).sum(axis=1)


@pytest.mark.parametrize("coding", [Permutation, Ordinal, Adjacency])
@pytest.mark.parametrize("plain", [False, True])
def test_each_coding_finds_the_ring(coding, plain):
    genome = coding(range(0, N, 2))
    algorithm = plain_ga(genome, 4000) if plain else None
    shortest = around(BEST[:, ::2])[0] + 1e-9
    options = {"evaluations": 20_000, "target": shortest, "seed": 1}
    assert minimize(Batch(around), genome, algorithm, **options).value <= shortest


@pytest.mark.parametrize(("objective", "favoured"), [(misplaced, Swap), (around, Reversal)])
@pytest.mark.slow
def test_the_default_learns_which_move_suits(objective, favoured):
    annealer, tries = default(Permutation(N), evaluations=20_000).otherwise, 0
    for seed in range(4):
        run = Run(Permutation(N), annealer, evaluations=1000, target=objective(BEST)[0], seed=seed)
        while not run.done:
            ids, x = run.ask()
            run.tell(ids, objective(x))
            tries += run.context.child("algorithm").child("moves").state.get("tries", 0)
    assert isinstance(annealer.moves[tries.argmax()], favoured)


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize("limit", [{"evaluations": 100}, {"generations": 5}])
def test_the_least_orderings(n, limit):
    assert minimize(Batch(misplaced), Permutation(n), seed=1, **limit).value == 0


@pytest.mark.parametrize(
    ("limit", "cap"),
    [
        ({"patience": 30}, {"evaluations": 10**7}),
        ({"patience": 30}, {"generations": 10**6}),
        ({"patience": 30}, {"seconds": 3600}),
        ({"generations": 100}, {"evaluations": 10**7}),
        ({"generations": 100}, {"seconds": 3600}),
    ],
)
@pytest.mark.parametrize("algorithm", [None, ANNEALED_GA], ids=["default", "Annealing"])
@pytest.mark.slow
def test_a_cap_that_is_never_reached_does_not_keep_the_search_hot(algorithm, limit, cap):
    result = minimize(Batch(around), Permutation(N), algorithm, seed=1, **limit, **cap)
    assert result.value < 6.3


@pytest.mark.parametrize("cap", [{"evaluations": 10**8}, {"generations": 10**7}, {"seconds": 3600}])
@pytest.mark.parametrize("algorithm", [None, ANNEALED_GA], ids=["default", "Annealing"])
def test_a_far_cap_does_not_delay_a_target(algorithm, cap):
    result = minimize(Batch(around), Permutation(N), algorithm, target=6.3, seed=1, **cap)
    assert result.evaluations < 20_000


@pytest.mark.parametrize("limit", [{"generations": 100}, {"patience": 20}])
def test_a_short_run_with_no_budget_finds_the_ring(limit):
    result = minimize(Batch(around), Permutation(N), seed=1, **limit)
    assert result.value == pytest.approx(around(np.arange(N)[None])[0])
