import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panmix import Context
from panmix_binary import Unsigned
from panmix_operators import MultiPoint, OnePoint, Uniform, cross_at

CROSSOVERS = [OnePoint, MultiPoint, Uniform]


def exchanged(operator, length, genome=None, pairs=6000):
    families = np.zeros((pairs, 2, length), bool)
    families[:, 1] = True
    return operator.vary(families, Context(genome, seed=1))[:, 0]


def test_the_books_generation_by_hand():
    genome = Unsigned(5)
    parents = genome.encode([[0b01101], [0b11000], [0b11000], [0b10011]])
    children = genome.decode(cross_at(parents.reshape(2, 2, 5), [4, 2]).reshape(4, 5))
    assert children.ravel().tolist() == [0b01100, 0b11001, 0b11011, 0b10000]
    assert (children**2).sum() == 1754


@pytest.mark.parametrize("kind", CROSSOVERS)
@given(
    shape=st.tuples(st.integers(1, 9), st.just(2), st.integers(1, 9)),
    extra=st.sampled_from([(), (3,)]),
    dtype=st.sampled_from([bool, np.int8, np.intp, np.float32, float]),
    seed=st.integers(0, 99),
)
def test_each_place_keeps_its_two_genes(kind, shape, extra, dtype, seed):
    parents = (np.random.default_rng(seed).normal(size=shape + extra) * 2).round(0).astype(dtype)
    children = kind().vary(parents.copy(), Context(None, seed))
    same, swapped = children == parents, children == parents[:, ::-1]
    axes = (1, 3) if extra else 1
    assert (same.all(axis=axes) | swapped.all(axis=axes)).all()


@pytest.mark.parametrize("points", [1, 2, 3, 4])
def test_every_choice_of_cuts_on_the_ring_is_equally_likely(points):
    masks = exchanged(MultiPoint(1, points), 6)
    counts = np.unique(masks, axis=0, return_counts=True)[1]
    assert ((masks != np.roll(masks, 1, axis=1)).sum(axis=1) == points + points % 2).all()
    assert len(counts) == math.comb(6 - points % 2, points)
    assert counts == pytest.approx(counts.mean(), rel=0.15)


def test_one_point_cuts_uniformly_at_its_rate():
    tails = exchanged(OnePoint(rate=0.6), 4).sum(axis=1)
    assert np.bincount(tails) / 6000 == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=0.02)


def test_uniform_tosses_a_coin_for_each_gene():
    masks = exchanged(Uniform(rate=0.5), 40)
    assert masks.any(axis=1).mean() == pytest.approx(0.5, abs=0.02)
    assert masks.mean(axis=0) == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("kind", CROSSOVERS)
def test_aligned_cuts_leave_parameters_whole(kind):
    genome = Unsigned([3, 1, 4])
    levels = genome.decode(exchanged(kind(1, aligned=True), 8, genome, pairs=200))
    assert [set(column) for column in levels.T[1:2]] == [{0, 1}]
    assert ((levels == 0) | (levels == [7, 1, 15])).all()
