import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import Batch
from panmix.testing import check_component
from panmix_binary import Bits, Letters
from panmix_hybrid import Relay
from panmix_linkage import Linkage, Pyramid, linked_groups
from panmix_linkage._tree import learn_tree
from panmix_operators import IfNoisy
from panmix_real import Gaussian, Real
from small_runs import Counted, ga, outcome

BLOCKS = np.random.default_rng(3).permutation(40).reshape(8, 5)


def trap(x):
    ones = x[:, BLOCKS].sum(axis=2)
    return np.where(ones == 5, 5, 4 - ones).sum(axis=1)


def test_the_pyramid_solves_a_trap_that_holds_a_ga():
    limits = {"evaluations": 8000, "target": 40, "seed": 1}
    assert panmix.maximize(Batch(trap), Bits(40), Pyramid(), **limits).value == 40
    assert panmix.maximize(Batch(trap), Bits(40), ga(size=100), **limits).value < 40


def test_the_learned_groups_are_the_traps_and_watching_changes_nothing():
    seen, arguments = Linkage(), (Batch(trap), Bits(40), Relay([Pyramid(), ga()]))
    assert seen.groups == []
    watched = panmix.maximize(*arguments, evaluations=8000, seed=1, plugins=[seen])
    assert seen.groups == sorted(map(tuple, np.sort(BLOCKS).tolist()))
    assert outcome(watched) == outcome(panmix.maximize(*arguments, evaluations=8000, seed=1))


@pytest.mark.slow
def test_traps_of_letters_are_solved_and_their_groups_found():
    def f(x):
        right = (x.reshape(len(x), 3, 6) == 2).sum(axis=1)
        return np.where(right == 3, 3, 2 - right).sum(axis=1)

    seen = Linkage()
    result = panmix.maximize(
        Batch(f), Letters(18, 3), Pyramid(), evaluations=15_000, seed=1, plugins=[seen]
    )
    assert result.value == 18
    assert seen.groups == [(i, i + 6, i + 12) for i in range(6)]


@pytest.mark.parametrize("letters", [2, 4])
def test_independent_loci_form_no_groups(letters):
    assert linked_groups(np.random.default_rng(1).integers(letters, size=(200, 30))) == []


def test_groups_need_a_table():
    assert linked_groups([[0, 1, 1]]) == []
    with pytest.raises(ValueError, match="a row for each"):
        linked_groups([0, 1, 1])


@given(st.integers(2, 12), st.integers(1, 30), st.integers(2, 4), st.integers(0, 99))
def test_a_tree_nests_its_groups_up_to_all_the_loci_that_vary(rows, length, letters, seed):
    rng = np.random.default_rng(seed)
    strings = rng.integers(letters, size=(rows, length)).astype(bool if letters == 2 else int)
    varying, tree = (strings != strings[0]).any(axis=0), learn_tree(strings, rng)
    assert (tree is not None) == varying.any()
    if tree:
        masks = tree.masks(slice(None)).astype(int)
        shared = np.tril(masks @ masks.T)
        assert (masks.sum(axis=1) == tree.sizes).all()
        assert ((shared == 0) | (shared == tree.sizes)).all()
        assert (masks[-1] == varying).all()


def test_a_tree_takes_a_stretch_of_a_long_string():
    rng = np.random.default_rng(1)
    assert len(learn_tree(rng.random((6, 5000)) < 0.5, rng).cropped()[0]) == 2000


@pytest.mark.parametrize("batch", [1, 5, 500])
def test_batches_keep_within_their_size(batch):
    sizes = []
    f = Batch(lambda x: sizes.append(len(x)) or x.sum(axis=1))
    assert panmix.maximize(f, Bits(60), Pyramid(batch=batch), evaluations=200, seed=1).value == 60
    assert max(sizes) == min(batch, 60)


def test_every_starting_point_is_climbed():
    f, starts = (
        Counted(lambda x: x.sum() if x.all() else -x.sum()),
        np.tri(40, dtype=bool)[[39, 19]],
    )
    panmix.maximize(f, Bits(40), Pyramid(), start=starts, evaluations=100, seed=1)
    distances = (np.array(f.x)[:, None] != starts).sum(axis=2)
    assert (distances == 1).sum(axis=0).tolist() == [40, 16]


def test_the_pyramid_conforms_on_letters():
    check_component(Pyramid(), Letters(6, 300))


@pytest.mark.parametrize(
    ("genome", "objectives", "message"),
    [(Real([(0, 1)]), 1, "Pyramid does not suit Real"), (Bits(4), 2, "one objective")],
)
def test_a_relay_refuses_what_its_members_cannot_do(genome, objectives, message):
    f = Counted()
    with pytest.raises(ValueError, match=message):
        panmix.maximize(f, genome, Relay([Pyramid()]), objectives=objectives)
    assert not len(f)


class Creeper:
    """Adds `gain` to its best at each step, and notes what it was handed."""

    def __init__(self, gain):
        self.gain, self.handed = gain, []

    def start(self, ctx):
        return (yield np.zeros((1, 1)))

    def step(self, population, ctx):
        self.handed.append(population.genes.max())
        return (yield population.genes + self.gain)


@pytest.mark.parametrize(
    ("repeat", "noisy"), [(0, False), (1e-9, False), (np.nan, False), (1, True)]
)
def test_only_scores_that_really_change_count_as_noise(repeat, noisy):
    first, sizes = Creeper(0), []

    def f(x):
        sizes.append(len(x))
        return x[:, 0] + ([0, repeat, 0] if len(sizes) == 2 else 0)

    otherwise = ga(size=10, operators=[Gaussian()])
    panmix.maximize(Batch(f), Real([(0, 9)]), IfNoisy(first, otherwise), generations=3, seed=1)
    assert sizes[:2] == [10, 3] and bool(first.handed) == noisy


def test_wide_batches_narrow_where_changes_clash():
    sizes = []
    f = Batch(lambda x: sizes.append(len(x)) or -abs(x.sum(axis=1) - 150))
    panmix.maximize(f, Bits(300), Pyramid(batch=200), evaluations=300, seed=1)
    assert [size for size in sizes if size > 1][:2] == [200, 50]
