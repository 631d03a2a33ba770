from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from panmix import GA, Context, minimize
from panmix_operators import OnePoint, Tournament, Truncation
from panmix_permutation import (
    CX,
    OX,
    PMX,
    Adjacency,
    AlternatingEdges,
    EdgeRecombination,
    Insertion,
    Ordinal,
    Permutation,
    Recoded,
    Reversal,
    Scramble,
    SubtourChunks,
    Swap,
    cx,
    ox,
    pmx,
)

A, B = [9, 8, 4, 5, 6, 7, 1, 3, 2, 10], [8, 7, 1, 2, 3, 10, 9, 5, 4, 6]
SLIDES = [1, 2, 3, 4, 5, 6, 7, 8, 9], [4, 5, 2, 1, 8, 7, 6, 9, 3]
CROSSOVERS = [PMX(1), OX(1), CX(1), EdgeRecombination(1)]
MUTATIONS = [
    kind(1, near=near) for kind in (Reversal, Swap, Insertion, Scramble) for near in (False, True)
] + [Reversal(1, ring=True)]
SUITED = [
    *((operator, Permutation) for operator in CROSSOVERS + MUTATIONS),
    (AlternatingEdges(1), Adjacency),
    (SubtourChunks(1), Adjacency),
    (Recoded(Reversal(1)), Adjacency),
    (Recoded(PMX(1)), Ordinal),
    (OnePoint(1), Ordinal),
]


def from_one(cross, parents, *cuts):
    """The book counts cities from 1."""
    return (cross(np.array([parents], np.int16) - 1, *cuts)[0] + 1).tolist()


def brood(operator, genome, families, seed=1):
    ctx = Context(genome, seed=seed)
    parents = genome.sample(families * operator.arity, ctx.rng)
    parents = parents.reshape(families, operator.arity, -1)
    return parents, operator.vary(parents.copy(), ctx)


def mutants(operator, n, count=6000):
    same = np.tile(np.arange(n, dtype=np.int16), (count, 1, 1))
    return operator.vary(same, Context(Permutation(n), seed=1))[:, 0]


def edges(tour):
    return {frozenset(edge) for edge in zip(tour, np.roll(tour, 1), strict=True)}


def test_pmx_as_in_the_book():
    children = [[9, 8, 4, 2, 3, 10, 1, 6, 5, 7], [8, 10, 1, 5, 6, 7, 9, 2, 4, 3]]
    assert from_one(pmx, [A, B], [(3, 6)]) == children


def test_ox_as_in_the_book():
    children = [[5, 6, 7, 2, 3, 10, 1, 9, 8, 4], [2, 3, 10, 5, 6, 7, 9, 4, 8, 1]]
    assert from_one(ox, [A, B], [(3, 6)]) == children


def test_cx_as_in_the_book():
    children = [[9, 2, 3, 1, 5, 4, 7, 8, 6, 10], [1, 8, 2, 4, 7, 6, 5, 10, 9, 3]]
    assert from_one(cx, [[9, 8, 2, 1, 7, 4, 5, 10, 6, 3], range(1, 11)]) == children


def test_the_three_as_in_the_slides():
    matched = [[4, 2, 3, 1, 8, 7, 6, 5, 9], [1, 8, 2, 4, 5, 6, 7, 9, 3]]
    ordered = [[3, 4, 5, 1, 8, 7, 6, 9, 2], [2, 1, 8, 4, 5, 6, 7, 9, 3]]
    cycled = [[1, 2, 3, 4, 7, 6, 9, 8, 5], [4, 1, 2, 8, 5, 6, 7, 3, 9]]
    assert from_one(pmx, SLIDES, [(3, 7)]) == matched
    assert from_one(ox, SLIDES, [(3, 7)]) == ordered
    assert from_one(cx, [SLIDES[0], [4, 1, 2, 8, 7, 6, 9, 3, 5]]) == cycled


@given(st.permutations(range(9)), st.permutations(range(9)), st.integers(0, 9), st.integers(1, 9))
def test_pmx_and_ox_agree_with_their_definitions(a, b, i, j):
    start, stop = sorted((i, j))
    section, parents = b[start:stop], np.array([[a, b]], np.int16)

    def mapped(city):
        return mapped(a[b.index(city)]) if city in section else city

    matched = [*map(mapped, a[:start]), *section, *map(mapped, a[stop:])]
    rest = [city for city in a[stop:] + a[:stop] if city not in section]
    assert pmx(parents, [(start, stop)])[0, 0].tolist() == matched
    slid = rest[9 - stop :] + section + rest[: 9 - stop]
    assert ox(parents, [(start, stop)])[0, 0].tolist() == slid


@pytest.mark.parametrize(("operator", "coding"), SUITED, ids=str)
@settings(max_examples=15)
@given(n=st.integers(4, 70), seed=st.integers(0, 1000))
def test_children_are_valid(operator, coding, n, seed):
    genome = coding(n)
    children = brood(operator, genome, 3, seed)[1].reshape(-1, n)
    assert (np.sort(genome.decode(children)) == np.arange(n)).all()


@pytest.mark.parametrize(("operator", "coding"), SUITED, ids=str)
@pytest.mark.parametrize("n", [1, 2, 3])
def test_children_are_valid_at_the_least_lengths(operator, coding, n):
    genome = coding(n)
    children = brood(operator, genome, 60)[1].reshape(-1, n)
    assert (np.sort(genome.decode(children)) == np.arange(n)).all()


def test_orderings_too_long_for_sixteen_bits():
    children = brood(OX(1), Permutation(70_000), 1)[1]
    assert (np.sort(children) == np.arange(70_000)).all()


@pytest.mark.parametrize("kind", [PMX, OX, CX, EdgeRecombination, Reversal, Swap, Insertion])
@pytest.mark.parametrize("rate", [0, 0.3])
def test_the_rate_is_the_share_of_families_changed(kind, rate):
    parents, children = brood(kind(rate), Permutation(100), 2000)
    assert (parents != children).any(axis=(1, 2)).mean() == pytest.approx(rate, rel=0.1)


def test_cx_fills_each_place_from_a_parent():
    parents, children = brood(CX(1), Permutation(20), 50)
    assert (np.sort(children, axis=1) == np.sort(parents, axis=1)).all()


def test_edge_recombination_adds_few_edges():
    parents, children = brood(EdgeRecombination(1), Permutation(100), 20)
    new = [
        len(edges(child) - edges(a) - edges(b))
        for (a, b), pair in zip(parents, children, strict=True)
        for child in pair
    ]
    assert np.mean(new) < 6


def test_alternating_edges_as_in_the_slides():
    parents = np.array([[2, 3, 8, 7, 9, 4, 1, 5, 6], [7, 5, 1, 6, 9, 2, 8, 4, 3]], np.int16) - 1
    families = np.tile(parents, (40, 1, 1))
    children = AlternatingEdges(1).vary(families, Context(Adjacency(9), seed=1))[:, 0] + 1
    assert {tuple(child) for child in children.tolist()} == {(2, 5, 8, 7, 9, 1, 6, 4, 3)}


def test_chunks_keep_more_edges_than_alternation():
    def kept(operator):
        parents, children = brood(operator, Adjacency(100), 200)
        return (children[:, :1] == parents).mean(axis=(0, 2))

    chunks, alternation = kept(SubtourChunks(1)), kept(AlternatingEdges(1))
    assert chunks.min() > 0.2
    assert chunks.sum() > alternation.sum()


@pytest.mark.parametrize(("kind", "distinct"), [(Swap, 10), (Reversal, 10)])
def test_every_pair_of_places_is_as_likely(kind, distinct):
    counts = Counter(map(bytes, mutants(kind(1), 5)))
    assert len(counts) == distinct
    assert max(counts.values()) < 1.25 * min(counts.values())


def test_insertion_moves_one_item_anywhere():
    def without(order, item):
        return [other for other in order if other != item]

    found = {tuple(order) for order in mutants(Insertion(1), 5).tolist()}
    assert len(found) == 16
    for order in found:
        assert any(without(order, item) == without(range(5), item) for item in order)


def test_scramble_reaches_every_order():
    assert len(set(map(bytes, mutants(Scramble(1), 4)))) == 24


def test_near_places_are_as_likely_in_each_octave():
    places = np.nonzero(mutants(Swap(1, near=True), 64) != np.arange(64))[1].reshape(-1, 2)
    octaves = np.bincount(np.log2(np.diff(places)[:, 0]).astype(int))
    assert octaves == pytest.approx([1000] * 6, rel=0.12)


def test_on_a_ring_the_ends_move_as_often_as_the_middle():
    line, ring = (
        (mutants(Reversal(1, ring=ring), 20) != np.arange(20)).mean(axis=0)
        for ring in (False, True)
    )
    assert line[0] < 0.3 * line[10]
    assert ring.min() > 0.9 * ring.max()
    reversed_once = mutants(Reversal(1, ring=True), 20, 100)
    assert max(len(edges(tour) - edges(range(20))) for tour in reversed_once) == 2


@pytest.mark.parametrize(
    ("operator", "genome"),
    [(OnePoint(), Permutation(5)), (PMX(), Ordinal(5)), (SubtourChunks(), Permutation(5))],
)
def test_an_unsuited_operator_is_refused(operator, genome):
    ga = GA(selection=Tournament(), operators=operator, replacement=Truncation())
    with pytest.raises(ValueError, match=f"{type(operator).__name__}.*{type(genome).__name__}"):
        minimize(sum, genome, ga)


@pytest.mark.parametrize("operator", CROSSOVERS, ids=str)
@pytest.mark.parametrize("stray", [-1, 3])
def test_genes_out_of_range_never_reach_a_kernel(operator, stray):
    with pytest.raises(ValueError, match="ordering"):
        operator.vary(np.array([[[0, 1, stray], [0, 1, 2]]]), Context(None))


@pytest.mark.parametrize("cuts", [[(2, 1)], [(0, 4)], [(-1, 2)], [1, 2]])
def test_bad_cuts_are_refused(cuts):
    with pytest.raises(ValueError, match="0 <= start <= stop <= 3"):
        pmx([[[0, 1, 2], [2, 1, 0]]], cuts)


@pytest.mark.parametrize("operator", CROSSOVERS, ids=str)
def test_a_family_of_one_never_reaches_a_kernel(operator):
    with pytest.raises(ValueError, match=r"\(pairs, 2, n\)"):
        operator.vary(np.array([[[1, 2, 0]]]), Context(None))
