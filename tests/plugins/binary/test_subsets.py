from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import Batch, Context
from panmix.testing import check_component
from panmix_binary import Subset, SubsetCrossover, SubsetMutation
from small_runs import Counted


@st.composite
def subsets(draw):
    count = draw(st.integers(1, 8))
    most = draw(st.integers(1, count))
    return Subset(count, (draw(st.integers(0, most)), most))


def sets(genome, genes):
    return [set(row.tolist()) for row in genome.decode(genes)]


@given(subsets(), st.integers(0, 99))
def test_a_mutation_changes_one_item_and_keeps_the_size_allowed(genome, seed):
    ctx = Context(genome, seed)
    parents = genome.sample(20, ctx.rng)
    children = SubsetMutation().vary(parents[:, None].copy(), ctx)[:, 0]
    assert (genome.confine(children) == children).all()
    for old, new in zip(sets(genome, parents), sets(genome, children), strict=True):
        assert max(len(old - new), len(new - old)) == (genome.sizes[0] < genome.count)


@given(subsets(), st.integers(0, 99))
def test_a_crossover_keeps_shared_items_and_deals_out_the_rest(genome, seed):
    ctx = Context(genome, seed)
    parents = genome.sample(20, ctx.rng)
    children = SubsetCrossover(1).vary(parents.reshape(10, 2, -1).copy(), ctx).reshape(20, -1)
    assert (genome.confine(children) == children).all()
    old, new = sets(genome, parents), sets(genome, children)
    for a, b, c, d in zip(old[::2], old[1::2], new[::2], new[1::2], strict=True):
        assert (c & d, c | d, len(c)) == (a & b, a | b, len(a))


def test_every_interchange_is_as_likely():
    genome = Subset(6, size=2)
    children = SubsetMutation().vary(np.tile([4, 1], (8000, 1, 1)), Context(genome, 1))
    counts = Counter(map(tuple, genome.decode(children[:, 0]).tolist()))
    assert set(counts) == {pair for pair in combinations(range(6), 2) if len({1, 4} & {*pair}) == 1}
    assert list(counts.values()) == pytest.approx([1000] * 8, rel=0.1)


def test_six_of_forty_are_never_evaluated_twice_in_any_order():
    worth = np.random.default_rng(1).random(40)
    result = panmix.maximize(
        f := Counted(lambda x: worth[x].sum()), Subset(40, 6), evaluations=600, seed=1
    )
    assert {len(set(x.tolist())) for x in f.x} == {6}
    assert len({frozenset(x.tolist()) for x in f.x}) >= len(f) - 3  # The check for noise.
    assert result.x.tolist() == sorted(worth.argsort()[-6:])


def test_a_small_space_is_exhausted():
    result = panmix.minimize(f := Counted(len), Subset("abcde", (0, 2)), seed=1)
    assert len({tuple(x) for x in f.x}) == 1 + 5 + 10 >= len(f) - 3
    assert (result.stop_reason, result.x.tolist()) == ("exhausted", [])


def test_the_objective_gets_the_items_in_their_own_order():
    pairs = Subset([(2, 2), (0, 0), (1, 1)], size=(1, 2))
    genes = pairs.encode([[(1, 1), (2, 2)], [(0, 0)]])
    assert [x.tolist() for x in pairs.decode(genes)] == [[(2, 2), (1, 1)], [(0, 0)]]
    assert Subset(9, 2).decode(Subset(9, 2).encode([{7, 3}])).tolist() == [[3, 7]]


def test_a_few_of_very_many_items_cost_little():
    result = panmix.maximize(Batch(lambda x: x.sum(axis=1)), Subset(10**8, 3), evaluations=500)
    assert result.x.min() > 0.8e8


@pytest.mark.parametrize("genome", [Subset(7, 3), Subset("abcdef", (0, 4)), Subset(1, 1)])
def test_it_conforms(genome):
    check_component(genome)


@pytest.mark.parametrize(
    ("items", "size", "message"),
    [
        (5, 6, "at most its 5 items"),
        (5, 0, "size must be"),
        (5, (3, 2), "least <= most"),
        (5, 2.5, "size must be"),
        ("aab", 1, "distinct items"),
        ([[1], [2]], 1, "that a set can hold"),
        ({1, 2}, 1, "sort the set"),
    ],
)
def test_bad_arguments_are_named(items, size, message):
    with pytest.raises(ValueError, match=message):
        Subset(items, size)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ([1, 1], "holds 1 twice"),
        ([1], "needs 2 items, got 1"),
        ([1, 2, 3], "needs 2 items, got 3"),
        ([1, 5], "5 is not among"),
        ([1, -1], "-1 is not among"),
        ([1, 2.5], "2.5 is not among"),
        ([True, False], "True is not among"),
    ],
)
def test_a_bad_start_is_named(start, message):
    with pytest.raises(ValueError, match=message):
        panmix.Run(Subset(5, 2), start=start)
