from itertools import permutations
from math import comb, factorial

import numpy as np
import pytest

import panmix
from panmix import Batch, Mutation
from panmix_binary import BitFlip, Bits
from panmix_diploid import Triallelic
from panmix_operators import OnePoint, Roulette
from panmix_schemata import AlleleCensus, OrderingSchema, Schema, SchemaCensus, allele_losses
from small_runs import Counted, ga

STRINGS, FITNESS = ["01101", "11000", "01000", "10011"], [169, 576, 64, 361]


@pytest.mark.parametrize(
    ("pattern", "order", "length"),
    [("011*1**", 4, 4), ("0******", 1, 0), ("***", 0, 0), ([None, True, "*", 0], 2, 2)],
)
def test_order_and_defining_length(pattern, order, length):
    assert (Schema(pattern).order, Schema(pattern).defining_length) == (order, length)


@pytest.mark.parametrize(
    ("pattern", "selected", "crossed"),
    [("1****", 3.203, 3.203), ("*10**", 2.188, 1.641), ("1***0", 1.969, 0)],
)
def test_the_books_schemata(pattern, selected, crossed):
    bounds = [Schema(pattern).bound(STRINGS, FITNESS, crossover) for crossover in (0, 1)]
    assert bounds == pytest.approx([selected, crossed], abs=5e-4)


def test_mutation_acts_on_each_fixed_position():
    assert Schema("1*0*1").survival(mutation=0.1) == pytest.approx(0.729)


def test_without_any_fitness_a_schema_keeps_its_count():
    assert Schema("1****").bound(STRINGS, [0] * 4) == 2


def test_schemata_of_letters():
    assert repr(Schema([12, None, 3])) == "Schema('12 * 3')"
    assert Schema("12 * 3").matches([[12, 0, 3], [1, 2, 3]]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Schema("1#0"), "got '#'"),
        (lambda: Schema(""), "at least one position"),
        (lambda: Schema(101), "text or a sequence"),
        (lambda: Schema("1*").matches(STRINGS), "needs 2 genes"),
        (lambda: Schema("1****").bound(STRINGS, [1, 2, 3, -1]), "0 or more"),
        (lambda: Schema("1*").survival(crossover=2), "crossover must be a probability"),
        (lambda: OrderingSchema("1 ! 1"), "free of repeats"),
        (lambda: allele_losses([[0, 2]]), "strings of bits"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("kind", "ring", "placements"),
    [
        ("absolute", False, 1),
        ("relative", False, 4),
        ("relative", True, 7),
        ("sliding", False, 4 * comb(2, 1)),
        ("sliding", True, 7 * comb(2, 1)),
        ("exchange", False, 4 * comb(2, 1) * factorial(3)),
        ("exchange", True, 7 * comb(2, 1) * factorial(3)),
    ],
)
def test_how_many_orderings_a_schema_holds(kind, ring, placements):
    schema = OrderingSchema("! 3 ! 2 6 ! !", kind, ring=ring)
    assert schema.matches(list(permutations(range(7)))).sum() == placements * factorial(4)


def test_a_relative_schema_wraps_only_on_a_ring():
    found = [
        OrderingSchema("3 ! 1", "relative", ring=r).matches([2, 1, 0, 3])[0] for r in (False, True)
    ]
    assert found == [False, True]
    assert not OrderingSchema("9", "relative").matches([2, 1, 0, 3])[0]


def test_runs_keep_above_the_bound_on_average_and_meet_it_without_disruption():
    def excess(crossover, mutation):
        census = SchemaCensus(["1*****", "1****1"], crossover=crossover, mutation=mutation)
        operators = [OnePoint(crossover), BitFlip(mutation)]
        algorithm = ga(size=5000, selection=Roulette(), operators=operators)
        f = Batch(lambda x: x.sum(axis=1))
        panmix.maximize(f, Bits(6), algorithm, generations=4, seed=1, plugins=[census])
        assert np.isnan(census.predicted[0]).all()
        return (census.observed / census.predicted)[1:].mean(axis=0)

    assert excess(0, 0) == pytest.approx([1, 1], abs=0.02)
    assert (excess(0.6, 0.05) > [1, 1.5]).all()


def test_the_census_prints_the_books_generation_and_starts_afresh_in_each_run():
    census, algorithm = SchemaCensus("*10**", crossover=1), ga(size=4, selection=Roulette())
    start = Bits(5).encode(STRINGS)
    for _ in range(2):
        f = Batch(lambda x: (x @ [16, 8, 4, 2, 1]) ** 2)
        panmix.maximize(f, Bits(5), algorithm, start=start, generations=1, plugins=[census])
    header, first, second = map(str.split, str(census).splitlines())
    assert header == ["generation", "schema", "predicted", "observed"]
    assert (first, second[:3]) == (["0", "*10**", "nan", "2"], ["1", "*10**", "1.64"])


def test_there_is_no_bound_for_negative_scores():
    census = SchemaCensus("1**")
    panmix.minimize(lambda x: 1 + sum(x), Bits(3), ga(), generations=2, plugins=[census])
    assert np.isnan(census.predicted).all()
    assert census.observed.shape == (3, 1)


@pytest.mark.parametrize(
    ("observer", "genome", "message"),
    [
        (SchemaCensus("1*"), Bits(3), "the genome's 3 positions"),
        (AlleleCensus(), Triallelic(Bits(3)), "a string of bits, got Triallelic"),
    ],
)
def test_an_observer_refuses_a_genome_first(observer, genome, message):
    f = Counted()
    with pytest.raises(ValueError, match=message):
        panmix.maximize(f, genome, ga(operators=[Mutation(lambda x, rng: x)]), plugins=[observer])
    assert not len(f)


def test_nineteen_of_twenty_have_converged():
    assert allele_losses(np.arange(20)[:, None] < [0, 1, 2, 19, 20]) == (2, 4)


def test_without_mutation_alleles_are_lost_for_good():
    census, algorithm = AlleleCensus(), ga(operators=[OnePoint()])
    panmix.maximize(sum, Bits(20), algorithm, generations=80, seed=1, plugins=[census])
    assert census.lost == sorted(census.lost)
    assert (census.lost[0], census.lost[-1]) == (0, 20)
    assert sum(census.converged) > sum(census.lost)


def test_strings_may_be_spaced_as_schemata_are():
    assert Schema("1 * 12").matches(["1 0 12", "1 0 2"]).tolist() == [True, False]
    assert Schema("1*0").matches(np.array([["1", "1", "0"]])).all()


@pytest.mark.parametrize("strings", [["100", "10"], ["abc"], np.array([["a", "b", "c"]])])
def test_letters_and_ragged_strings_are_refused(strings):
    with pytest.raises(ValueError, match="equally long rows of whole numbers"):
        Schema("1*0").matches(strings)
