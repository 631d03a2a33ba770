import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import Context, Mutation
from panmix_binary import BitFlip, Bits, Gray, Letters
from panmix_linkage import (
    AdaptiveCut,
    Deletion,
    Duplication,
    Inversion,
    MarkMutation,
    OnAlleles,
    Redundant,
    Tagged,
    TaggedCrossover,
    TaggedPMX,
    Translocation,
    invert,
)
from panmix_operators import OnePoint, Uniform
from panmix_permutation import Permutation
from panmix_real import Real
from small_runs import Counted, ga, scored

INNER = st.sampled_from(
    [Bits(2), Bits(9), Letters(7, "ACGT"), Gray([(0, 1)], 6), Real([(0, 1)] * 5)]
)
SEEDS = st.integers(0, 999)
RULES = ["strict", "viability", "any-pattern", "best-pattern"]


def string(loci, alleles, marks=0):
    return np.column_stack(np.broadcast_arrays(loci, alleles, marks)).astype(np.int32)


def varied(operator, genome, family, count=3000):
    return operator.vary(np.tile(family, (count, 1, 1, 1)), Context(genome, seed=1))


def test_the_books_inversion():
    before = string(range(8), [1, 0, 1, 1, 1, 0, 1, 1])[None]
    after = invert(before, [(2, 6)])
    assert (after[0, :, 0] + 1).tolist() == [1, 2, 6, 5, 4, 3, 7, 8]
    assert after[0, :, 1].tolist() == [1, 0, 0, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    "operator",
    [
        Inversion(1),
        Inversion(1, ends=0.25),
        Inversion(1, mass=True),
        Translocation(1),
        MarkMutation(1),
    ],
)
@given(INNER, SEEDS)
def test_reordering_never_changes_a_phenotype(operator, inner, seed):
    ctx = Context(genome := Tagged(inner, chromosomes=2, shuffled=True), seed)
    parents = genome.sample(7, ctx.rng)
    children = genome.confine(operator.vary(parents[:, None].copy(), ctx)[:, 0])
    assert (genome.decode(children) == genome.decode(parents)).all()


def test_end_inversions_move_the_ends_more_often():
    def moved(ends):
        loci = varied(Inversion(1, ends=ends), Tagged(Bits(20)), string(range(20), 0))[:, 0, :, 0]
        return (loci != np.arange(20)).mean(axis=0)

    linear, both = moved(0), moved(0.25)
    assert linear[[0, 19]] == pytest.approx(19 / 210, abs=0.02)
    assert linear[9] == pytest.approx(100 / 210, abs=0.03)
    assert both[[0, 19]] == pytest.approx(0.75 * 19 / 210 + 0.125 * 0.9, abs=0.02)


def test_mass_inversion_changes_half_alike():
    children = varied(Inversion(1, mass=True), Tagged(Bits(30)), string(range(30), 0), 10)
    assert np.unique(children, axis=0, return_counts=True)[1].tolist() == [5, 5]


@pytest.mark.parametrize(("operator", "leaves"), [(Inversion(1), False), (Translocation(1), True)])
def test_only_translocation_moves_genes_between_chromosomes(operator, leaves):
    children = varied(operator, Tagged(Bits(11), chromosomes=2), string(range(11), 0), 300)
    assert ((children[:, 0, :5, 0] >= 5).any(axis=1) == leaves).all()


@pytest.mark.parametrize(
    "operator", [*(TaggedCrossover(1, rule) for rule in RULES), AdaptiveCut(1), TaggedPMX(1)]
)
@given(INNER, st.integers(1, 2), SEEDS)
def test_children_have_every_locus_with_a_parents_allele(operator, inner, chromosomes, seed):
    ctx = Context(genome := Tagged(inner, chromosomes, shuffled=bool(seed % 3)), seed)
    ctx.population = scored(range(8), parents := genome.sample(8, ctx.rng))
    children = operator.vary(parents.reshape(4, 2, -1, 3).copy(), ctx).reshape(parents.shape)
    old, new = (genome.express(genome.confine(g)).reshape(4, 2, -1) for g in (parents, children))
    assert ((new == old) | (new == old[:, ::-1])).all()


A, B = string([0, 1, 2, 3], 0), string([1, 0, 3, 2], 1)


@pytest.mark.parametrize(
    ("rule", "share"), [("strict", 0), ("viability", 1 / 3), ("any-pattern", 1)]
)
def test_how_often_different_orders_cross(rule, share):
    children = varied(TaggedCrossover(1, rule), Tagged(Bits(4)), [A, B])
    assert children[:, 0, :, 1].any(axis=1).mean() == pytest.approx(share, abs=0.03)


def test_like_orders_cross_under_the_strict_rule():
    children = varied(TaggedCrossover(1, "strict"), Tagged(Bits(4)), [A, string(range(4), 1)], 50)
    assert set(children[:, 0, :, 1].sum(axis=1)) == {1, 2, 3}


@pytest.mark.parametrize(("rule", "share"), [("any-pattern", 0.5), ("best-pattern", 1)])
def test_whose_order_the_children_have(rule, share):
    ctx = Context(Tagged(Bits(4)), seed=1)
    ctx.population = scored([1, 2], np.array([A, B]))
    children = TaggedCrossover(1, rule).vary(np.array([[A, B], [B, A]] * 500), ctx)
    assert (children[..., 0] == B[:, 0]).all(axis=(1, 2)).mean() == pytest.approx(share, abs=0.05)


def test_chromosomes_segregate_independently():
    parents = [string(range(6), 0), string(range(6), 1)]
    alleles = varied(TaggedCrossover(1), Tagged(Bits(6), 2), parents)[:, 0, :, 1]
    assert (alleles[:, 2] == alleles[:, 3]).mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("marks", "shares"), [([1, 0, 3, 7], [0.25, 0, 0.75, 0]), ([0] * 4, [0, 0, 0, 1])]
)
def test_cuts_fall_in_proportion_to_the_marks(marks, shares):
    parents = [string(range(4), bit, marks) for bit in (0, 1)]
    cuts = 3 - varied(AdaptiveCut(1), Tagged(Bits(4)), parents)[:, 0, :, 1].sum(axis=1)
    assert np.bincount(cuts, minlength=4) / len(cuts) == pytest.approx(shares, abs=0.03)


def test_pmx_gives_the_books_orders_with_the_mates_alleles_in_the_section():
    a, b = np.array([[9, 8, 4, 5, 6, 7, 1, 3, 2, 10], [8, 7, 1, 2, 3, 10, 9, 5, 4, 6]]) - 1
    children = varied(TaggedPMX(1), Tagged(Bits(10)), [string(a, 0), string(b, 1)], 500)
    middle = (children[:, 0, :, 1] == [0, 0, 0, 1, 1, 1, 0, 0, 0, 0]).all(axis=1)
    assert (children[middle][0, :, :, 0] + 1).tolist() == [
        [9, 8, 4, 2, 3, 10, 1, 6, 5, 7],
        [8, 10, 1, 5, 6, 7, 9, 2, 4, 3],
    ]


@pytest.mark.parametrize(("shows", "letter"), [("first", 1), ("dominant", 2), ("last", 4)])
def test_which_copy_shows(shows, letter):
    genes = string([0, 0, 1, 0, 0, 2], [1, 2, 0, 3, 4, 0], [0, 7, 0, 7, 1, 0])[None]
    assert Redundant(Letters(2, 5), 4, shows).decode(genes).tolist() == [[letter, 0]]


@given(INNER, st.sampled_from(["first", "last", "dominant"]), SEEDS)
def test_lengths_vary_within_their_room_and_copies_change_no_phenotype(inner, shows, seed):
    ctx = Context(genome := Redundant(inner, spare=2, shows=shows), seed)
    genes = genome.sample(5, ctx.rng)
    x = genome.decode(genes)
    for operator, extras in (Duplication(1), [1, 2, 2]), (Deletion(1), [1, 0, 0]):
        for extra in extras:
            genes = genome.confine(operator.vary(genes[:, None], ctx)[:, 0])
            assert (genome.lengths(genes) == genome.length + extra).all()
            assert (genome.decode(genes) == x).all()


def test_each_copy_mutates_on_its_own_and_deletion_can_uncover_it():
    genome = Redundant(Bits(2), spare=2)
    copies = varied(OnAlleles(BitFlip(0.1)), genome, string([0, 0, 0, 1], 0))[:, 0, :3, 1]
    assert copies.any(axis=1).mean() == pytest.approx(1 - 0.9**3, abs=0.03)
    children = varied(Deletion(1), genome, string([0, 0, 1, 2], [0, 1, 0, 0]))[:, 0]
    assert genome.decode(children).mean(axis=0) == pytest.approx([0.5, 0], abs=0.03)


def test_a_wrapped_operator_sees_and_learns_in_the_wrapped_genomes_terms():
    seen = []

    class Spy:
        arity = 1

        def vary(self, families, ctx):
            seen.extend([families[:, 0], ctx.population.genes])
            return families

        def learn(self, population, children, parents, ctx):
            seen.extend([population.genes, children.genes])

    panmix.maximize(sum, Tagged(Bits(6)), ga(operators=[OnAlleles(Spy())]), generations=1)
    assert [(genes.shape, genes.dtype) for genes in seen] == [((20, 6), bool)] * 4


@pytest.mark.parametrize(
    ("genome", "operator", "message"),
    [
        (Tagged(Bits(4)), OnePoint(), "OnePoint does not suit Tagged"),
        (Tagged(Bits(4)), Translocation(), "several chromosomes"),
        (Tagged(Letters(4, 3)), OnAlleles(BitFlip()), "BitFlip does not suit Letters"),
        (Bits(4), OnAlleles(Uniform()), "OnAlleles does not suit Bits"),
        (Redundant(Bits(4)), Inversion(), "Inversion does not suit Redundant"),
    ],
)
def test_bad_compositions_are_refused_first(genome, operator, message):
    f = Counted()
    with pytest.raises(ValueError, match=message):
        panmix.maximize(f, genome, ga(operators=[operator]))
    assert not len(f)


@pytest.mark.parametrize("genome", [Tagged(Bits(4)), Redundant(Bits(4))])
@pytest.mark.parametrize(("column", "message"), [(0, "each locus"), (1, "allele"), (2, "mark")])
def test_a_users_function_cannot_break_a_string(genome, column, message):
    def damage(genes, rng):
        genes[0, column] = 9
        return genes

    with pytest.raises(ValueError, match=message):
        panmix.maximize(sum, genome, ga(operators=[Mutation(damage)]), generations=1)


def test_only_strings_can_be_tagged():
    with pytest.raises(ValueError, match="must be a string"):
        Tagged(Permutation(5))
    with pytest.raises(ValueError, match="at most its 3 genes"):
        Tagged(Bits(3), chromosomes=4)


def test_copies_that_do_not_show_and_the_order_of_genes_count_for_nothing():
    genome = Redundant(Bits(2), spare=1)
    genes = np.array([[(0, 1, 3), (1, 0, 0), (2, 0, 0)], [(1, 0, 7), (0, 1, 0), (0, 0, 0)]])
    assert genome.canonical(genes).tolist() == [[True, False]] * 2


def test_empty_places_hold_the_padding_through_a_run():
    genome = Redundant(Bits(6), shows="dominant")
    algorithm = ga(operators=[Duplication(0.5), Deletion(0.5), MarkMutation(0.5)])
    genes = panmix.maximize(sum, genome, algorithm, generations=10, seed=1).population.genes
    empty = np.arange(12) >= genome.lengths(genes)[:, None]
    assert empty.any()
    assert (genes[empty] == genome.padding).all()
