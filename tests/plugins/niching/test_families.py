import numpy as np
import pytest

import panmix
from panmix import Batch, Crossover, Mutation
from panmix_binary import Bits, Letters
from panmix_niching import FamilyBreeding, LineBreeding
from panmix_niching._families import kinship_of_children
from panmix_operators import Uniform


def play(scheme, genes, *scores, seed=1):
    """Tell each batch these scores in turn, and give the genes of the next."""
    run = panmix.Run(
        Letters(1, 100),
        scheme,
        start=np.array(genes)[:, None],
        maximize=True,
        seed=seed,
        evaluations=1000,
    )
    for told in scores:
        ids, _ = run.ask(len(told))
        run.tell(ids, told)
    return run.ask(len(genes))[1][:, 0]


def counter():
    """A mutation that numbers the first four children, and leaves later ones alone."""
    numbers = iter(range(4))
    return Mutation(lambda x, rng: 0 * x + next(numbers, x[0]))


@pytest.mark.parametrize(
    ("weights", "chosen"),
    [({"within": 0}, {2, 3}), ({"between": 0}, {1, 3}), ({"within": 0.3}, {2, 3}), ({}, {1, 3})],
)
def test_of_the_families_1_9_and_6_7(weights, chosen):
    scheme = FamilyBreeding(
        operators=counter(), families=2, siblings=2, mating="cloning", **weights
    )
    assert set(play(scheme, [0] * 4, [0] * 4, [1, 9, 6, 7])) == chosen


def test_progeny_testing_judges_by_the_children_and_is_charged():
    scheme = FamilyBreeding(operators=[], families=1, siblings=2, progeny=4, mating="selfing")
    assert play(scheme, [3, 8], [9, 0], [1, 1, 1, 5, 2, 3, 2, 3]).tolist() == [8, 8]
    assert panmix.maximize(sum, Bits(8), scheme, generations=3).evaluations == 2 + 3 * (8 + 2)


def test_cloning_skips_the_crossovers_that_selfing_applies():
    operators = [Crossover(lambda a, b, rng: (a + b, a + b)), Mutation(lambda x, rng: x + 1)]
    for mating, child in ("cloning", 6), ("selfing", 11):
        scheme = FamilyBreeding(operators=operators, families=1, siblings=2, mating=mating)
        assert play(scheme, [2, 5], [0, 1]).tolist() == [child] * 2


def test_kinship_follows_wrights_series_for_the_mating_of_siblings():
    kinship, series = np.eye(2) / 2, []
    for _ in range(4):
        kinship = kinship_of_children(kinship, np.array([[0, 1]]), 2)
        series.append(kinship[0, 1])
    assert series == [0.25, 0.375, 0.5, 0.59375]


def founders_in_each(mating):
    """Founder i has only bit i, and children get the bits of both parents."""
    union = Crossover(lambda a, b, rng: (a | b, a | b))
    scheme = FamilyBreeding(operators=union, families=8, siblings=2, mating=mating)
    flat, start = Batch(lambda x: np.zeros(len(x))), np.eye(16, dtype=bool)
    result = panmix.maximize(flat, Bits(16), scheme, start=start, generations=5, seed=1)
    return result.population.x.sum(axis=1)


def test_inbreeding_keeps_lines_apart_until_they_are_crossed():
    assert (founders_in_each("inbreeding") == 2).all()
    assert founders_in_each(["inbreeding"] * 3 + ["random"]).max() == 4
    assert founders_in_each("random").mean() > 6


def test_a_mating_component_pairs_the_parents():
    add = Crossover(lambda a, b, rng: (a + b, a + b))
    scheme = FamilyBreeding(operators=add, families=3, siblings=2, mating=LineBreeding())
    assert play(scheme, [1, 1, 1, 40, 1, 1], [0, 0, 0, 1, 0, 0]).min() > 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"siblings": 3}, "must be even"),
        ({"mating": "line"}, "a mating, or one of"),
        ({"mating": LineBreeding}, "a mating, or one of"),
        ({"mating": "inbreeding", "families": 2000}, "at most 5,000"),
    ],
)
def test_bad_schemes_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        FamilyBreeding(operators=Uniform(), **options)
