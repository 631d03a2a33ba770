import numpy as np
import pytest

from panmix import Batch, Run, minimize
from panmix_permutation import Adjacency, Ordinal, Permutation
from panmix_recipes import default, plain_ga

N = 30
RING = np.exp(2j * np.pi * np.arange(N) / N)


def misplaced(x):
    return (x != np.arange(x.shape[1])).sum(axis=1)


def around(x):
    return abs(RING[x] - RING[np.roll(x, 1, axis=1)]).sum(axis=1)


@pytest.mark.parametrize("coding", [Permutation, Ordinal, Adjacency])
@pytest.mark.parametrize("plain", [False, True])
def test_each_coding_finds_the_ring(coding, plain):
    algorithm = plain_ga(coding(N), 4000) if plain else None
    shortest = around(np.arange(N)[None])[0] + 1e-9
    options = {"evaluations": 20_000, "target": shortest, "seed": 1}
    assert minimize(Batch(around), coding(N), algorithm, **options).value <= shortest


@pytest.mark.parametrize(("objective", "favoured"), [(misplaced, {"Swap"}), (around, {"Reversal"})])
def test_the_default_learns_which_move_suits(objective, favoured):
    weights = 0
    for seed in range(10):
        run = Run(
            Permutation(N), default(Permutation(N), evaluations=600), evaluations=600, seed=seed
        )
        while not run.done:
            ids, x = run.ask()
            run.tell(ids, objective(x))
        weights += run.context.child("algorithm").child("operators").child(0).state["weights"]
    moves = run.algorithm.operators[0].operators
    assert type(moves[weights.argmax()]).__name__ in favoured


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize("limit", [{"evaluations": 100}, {"generations": 5}])
def test_the_least_orderings(n, limit):
    assert minimize(Batch(misplaced), Permutation(n), seed=1, **limit).value == 0


def test_a_larger_budget_gets_more_lineages():
    small, large = (default(Permutation(N), evaluations=budget) for budget in (1000, 1_000_000))
    assert small.size < large.size


@pytest.mark.parametrize("limit", [{"generations": 100}, {"patience": 20}])
def test_a_short_run_with_no_budget_finds_the_ring(limit):
    result = minimize(Batch(around), Permutation(N), seed=1, **limit)
    assert result.value == pytest.approx(around(np.arange(N)[None])[0])
