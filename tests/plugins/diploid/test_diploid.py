from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import Context, Mutation
from panmix_binary import BitFlip, Bits, Gray, Letters, Unsigned
from panmix_diploid import (
    AcrossSexes,
    AlleleMutation,
    DominanceShift,
    EvolvingDominance,
    FixedDominance,
    Meiosis,
    Triallelic,
    TwoLocus,
)
from panmix_operators import MultiPoint, OnePoint, Truncation, Uniform
from panmix_permutation import PMX
from small_runs import Counted, ga, scored

SCHEMES = [Triallelic, FixedDominance, TwoLocus, EvolvingDominance]


def varied(operator, genome, family, count=3000):
    families = np.tile(np.array(family, np.int8), (count, 1, 1, 1))
    return operator.vary(families, Context(genome, seed=1))


def test_the_triallelic_map():
    genes = np.array(list(product([-1, 0, 1], repeat=2)))[..., None]
    shown = Triallelic(Bits(1)).decode(genes)
    assert shown.dtype == bool
    assert shown.reshape(3, 3).tolist() == [[1, 0, 1], [0, 0, 1], [1, 1, 1]]


def test_the_two_locus_map():
    gametes = [(0, 1), (0, 0), (1, 1), (1, 0)]  # 0M, 0m, 1M, 1m
    shown = TwoLocus(Bits(1)).decode(np.array(list(product(gametes, repeat=2)), bool))
    assert shown.reshape(4, 4).tolist() == [[0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 1], [0, 1, 1, 1]]


@pytest.mark.parametrize(("dominant", "shown"), [(0, [0, 0, 0, 1]), (1, [0, 1, 1, 1])])
def test_a_map_decides_only_between_different_alleles(dominant, shown):
    genes = np.array([[[0, 0, 1, 1], [0, 1, 0, 1], [dominant] * 4]], bool)
    assert EvolvingDominance(Bits(4)).decode(genes)[0].tolist() == shown
    assert FixedDominance(Bits(4), dominant).decode(genes[:, :2])[0].tolist() == shown


def test_triallelic_alleles_are_drawn_as_in_the_book():
    genes = Triallelic(Bits(100)).sample(200, np.random.default_rng(1))
    assert np.bincount(genes.ravel() + 1) / genes.size == pytest.approx([0.25, 0.5, 0.25], abs=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("sexes", [False, True])
def test_any_coding_can_be_diploid(scheme, sexes):
    genome = scheme(Gray([(0, 7), (0, 7)], bits=3), sexes=sexes)
    assert genome.decode(genome.encode([[2, 5], [7, 0]])).tolist() == [[2, 5], [7, 0]]


@given(
    st.sampled_from(SCHEMES),
    st.sampled_from([OnePoint(), Uniform(), MultiPoint(points=3)]),
    st.sampled_from([1, 3, 7, (1, 2, 4)]),
    st.integers(0, 999),
)
def test_a_child_has_a_gamete_of_each_parent_and_no_allele_is_lost(scheme, crossover, parts, seed):
    ctx = Context(genome := scheme(Bits(7)), seed)
    parents = genome.sample(6, ctx.rng).reshape(3, 2, genome.rows, -1)
    children = Meiosis(crossover, parts).vary(parents.copy(), ctx)
    gametes = children[:, :, :2].swapaxes(1, 2)
    assert (np.sort(gametes, axis=2) == np.sort(parents[:, :, :2], axis=2)).all()
    assert (np.sort(children[:, :, 2:], axis=1) == np.sort(parents[:, :, 2:], axis=1)).all()


def test_heterozygotes_give_mendels_ratios():
    genome = Triallelic(Bits(2))
    children = varied(Meiosis(OnePoint(0), chromosomes=2), genome, [[[1, 1], [0, 0]]] * 2)
    kinds = genome.decode(children[:, 0]) @ [2, 1]
    assert 16 * np.bincount(kinds) / len(kinds) == pytest.approx([1, 3, 3, 9], abs=0.35)


def test_loci_recombine_by_distance_on_a_chromosome_and_freely_across():
    meiosis = Meiosis(OnePoint(0.8), chromosomes=[5, 2])
    gametes = varied(meiosis, Triallelic(Bits(7)), [[[1] * 7, [0] * 7]] * 2)[:, 0, 0]
    apart = (gametes != gametes[:, :1]).mean(axis=0)
    assert apart == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 0.5, 0.5], abs=0.03)


def test_an_aligned_crossover_keeps_parameters_whole():
    meiosis, genome = Meiosis(Uniform(1, aligned=True), 2), Triallelic(Unsigned([2, 3, 2, 3]))
    gametes = varied(meiosis, genome, [[[1] * 10, [0] * 10]] * 2, 100)[:, 0, 0]
    assert (np.flatnonzero(np.diff(gametes).any(axis=0)) + 1).tolist() == [2, 5, 7]


def test_the_evolving_map_is_crossed_with_the_mates():
    families = np.zeros((50, 2, 3, 4), bool)
    families[:, 1, 2] = True
    children = Meiosis(OnePoint(1)).vary(families, Context(EvolvingDominance(Bits(4)), seed=1))
    assert set(children[:, 0, 2].sum(axis=1)) == {1, 2, 3}


@pytest.mark.parametrize("allele", [-1, 0, 1])
def test_an_allele_mutates_to_either_other(allele):
    genes = varied(AlleleMutation(0.2), Triallelic(Bits(3)), np.full((2, 3), allele)).ravel()
    expected = np.where(np.arange(-1, 2) == allele, 0.8, 0.1)
    assert np.bincount(genes + 1) / len(genes) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("mutation", [AlleleMutation, DominanceShift])
def test_by_default_one_allele_mutates_and_never_the_sex(mutation):
    changed = varied(mutation(), Triallelic(Bits(9), sexes=True), np.ones((2, 10))) != 1
    assert changed.sum() / len(changed) == pytest.approx(1, abs=0.06)
    assert changed.any(axis=(0, 1, 2)).tolist() == [True] * 9 + [False]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_mating_is_across_sexes_and_gives_one_of_each(scheme):
    genome, couples = scheme(Bits(8), sexes=True), []

    class Registrar:
        arity = 2

        def vary(self, families, ctx):
            couples.extend(genome.males(families).sum(axis=1))
            return families

    operators = [Registrar(), Meiosis(Uniform()), AlleleMutation(0.3), Registrar()]
    panmix.maximize(sum, genome, ga(mating=AcrossSexes(), operators=operators), generations=9)
    assert couples == [1] * 180


def test_a_sex_that_selection_dropped_comes_from_the_population():
    ctx = Context(genome := Triallelic(Bits(3), sexes=True), seed=1)
    four = scored(range(4), genome.sample(4, ctx.rng))
    pairs = AcrossSexes().pair(np.array([0, 2, 2, 0]), four, 2, ctx)
    assert pairs[:, 0].tolist() == [0, 2]
    assert sorted(pairs[:, 1]) == [1, 3]


def test_a_sex_that_died_out_returns():
    genome = Triallelic(Bits(3), sexes=True)
    algorithm = ga(
        size=1, mating=AcrossSexes(), operators=[Meiosis(Uniform())], replacement=Truncation()
    )
    results = (panmix.maximize(len, genome, algorithm, generations=1, seed=s) for s in range(12))
    assert {genome.males(result.population.genes)[0] for result in results} == {False, True}


@pytest.mark.parametrize(
    ("genome", "parts", "message"),
    [
        (Bits(4), {"operators": Meiosis(OnePoint())}, "Meiosis does not suit Bits"),
        (Triallelic(Bits(4)), {"operators": BitFlip()}, "BitFlip does not suit Triallelic"),
        (Triallelic(Bits(4)), {"operators": Meiosis(PMX())}, "PMX does not suit Chromosome"),
        (Triallelic(Bits(4)), {"operators": Meiosis(Uniform(), 5)}, "up to 4.*got 5"),
        (Triallelic(Bits(4)), {"operators": Meiosis(Uniform(), [2, 3])}, "add up"),
        (TwoLocus(Bits(4)), {"operators": DominanceShift()}, "does not suit TwoLocus"),
        (TwoLocus(Bits(4)), {"operators": [], "mating": AcrossSexes()}, "sexes=True"),
    ],
)
def test_bad_compositions_are_refused_first(genome, parts, message):
    f = Counted()
    with pytest.raises(ValueError, match=message):
        panmix.maximize(f, genome, ga(**parts))
    assert not len(f)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Triallelic(Letters(3, 3)), "a string of bits"),
        (lambda: FixedDominance(Bits(3), [1, 0]), "each of its 3 loci"),
        (lambda: FixedDominance(Bits(3), 2), "one of 0, 1"),
        (lambda: Meiosis(BitFlip()), "a crossover of two"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_users_function_cannot_invent_an_allele():
    algorithm = ga(operators=[Mutation(lambda x, rng: x + 2)])
    with pytest.raises(ValueError, match=r"are \[-1, 0, 1\]"):
        panmix.maximize(sum, Triallelic(Bits(4)), algorithm, generations=1)


class Pupil:
    """A crossover that notes what it made and what it is told."""

    arity = 2

    def __init__(self):
        self.lessons = 0

    def vary(self, families, ctx):
        assert ctx.population.genes.shape[1:] == families.shape[2:]
        ctx.state["given"] = families.reshape(-1, families.shape[2]).copy()
        ctx.state["made"] = Uniform().vary(families, ctx.child(0)).copy()
        return ctx.state["made"]

    def learn(self, population, children, parents, ctx):
        n, self.lessons = len(children), self.lessons + 1
        assert (children.genes == ctx.state["made"].reshape(-1, children.genes.shape[1])[:n]).all()
        assert (population.genes[parents[:, 0]] == ctx.state["given"][:n]).all()


@pytest.mark.parametrize(("scheme", "lessons"), [(Triallelic, 6), (EvolvingDominance, 12)])
@pytest.mark.parametrize("size", [8, 9])
def test_the_wrapped_crossover_hears_how_its_gametes_did(scheme, lessons, size):
    algorithm = ga(size=size, operators=[Meiosis(pupil := Pupil(), chromosomes=2)])
    panmix.maximize(sum, scheme(Bits(30), sexes=True), algorithm, generations=3, seed=1)
    assert pupil.lessons == lessons


def test_individuals_that_show_the_same_bits_are_the_same():
    genes = np.array([[[1, 0], [0, 0]], [[-1, -1], [-1, 0]], [[0, 0], [-1, 0]]], np.int8)
    assert Triallelic(Bits(2)).canonical(genes).tolist() == [[1, 0], [1, 0], [0, 0]]
