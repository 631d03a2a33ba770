from itertools import combinations, product

import numpy as np
import pytest

import panmix
from panmix import Context
from panmix_binary import Bits, LetterGrid, LetterMutation
from panmix_operators import BlockCrossover, cross_blocks
from panmix_real import Real


def pairs(n, length):
    return np.tile(np.arange(2, dtype=np.uint8)[:, None], (n, 1, length))


def test_schema_survival_over_the_nine_pairs_of_cuts():
    children = cross_blocks(pairs(9, 16), (4, 4), list(product([1, 2, 3], repeat=2)))
    assert (children.sum(axis=1) == 1).all()
    for a, b in combinations(range(16), 2):
        down, across = abs(a // 4 - b // 4), abs(a % 4 - b % 4)
        # Two cells stay together if neither cut parts them, or both do.
        together = (3 - down) * (3 - across) + down * across
        assert (children[:, 0, a] == children[:, 0, b]).sum() == together


def test_cuts_are_uniform_and_the_rate_is_kept():
    children = BlockCrossover(0.9).vary(pairs(10_000, 16), Context(LetterGrid(4, 4), 1))
    kinds, counts = np.unique(children[:, 0], axis=0, return_counts=True)
    assert len(kinds) == 10
    assert counts == pytest.approx(1000, abs=120)


@pytest.mark.parametrize("shape", [(1, 5), (5, 1)])
def test_a_single_row_or_column_gets_one_cut(shape):
    children = BlockCrossover(1).vary(pairs(50, 5), Context(LetterGrid(*shape), 1))
    assert (np.diff(children[:, 0].astype(int)).sum(axis=1) == 1).all()


def test_any_string_can_be_read_as_a_grid():
    children = BlockCrossover(1, (2, 2)).vary(pairs(1, 5) * 0.5, Context(Real([(0, 1)] * 5), 1))
    assert children[0, 0].tolist() == [0, 0, 0.5, 0.5, 0]
    with pytest.raises(ValueError, match="needs 9 genes"):
        BlockCrossover(1, (3, 3)).vary(pairs(1, 5), Context(Bits(5)))
    with pytest.raises(ValueError, match="grid"):
        panmix.maximize(sum, Bits(4), panmix.GA(operators=BlockCrossover()), evaluations=9)


def test_a_ga_draws_a_picture():
    picture = np.array([list(row) for row in ["ab.", ".ab", "b.a"]])
    ga = panmix.GA(size=30, operators=[BlockCrossover(), LetterMutation()])
    genome, right = LetterGrid(3, 3, "ab."), lambda x: (x == picture).sum()
    assert panmix.maximize(right, genome, ga, evaluations=3000, target=9, seed=1).value == 9


@pytest.mark.parametrize("grid", [[0, 1, 0, 1], [[0, 1, 0], [1]], [[0, 1]], 3])
def test_a_grid_of_another_shape_is_refused(grid):
    with pytest.raises(ValueError, match="2 rows of 2"):
        LetterGrid(2, 2).encode([grid])
