from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import GA, Mutation, minimize
from panmix_operators import Tournament, Truncation, cross_at
from panmix_permutation import Adjacency, Ordinal, Permutation, Swap

CITIES, TOUR = range(1, 10), [1, 2, 4, 3, 8, 5, 9, 6, 7]
CODINGS = [Permutation, Ordinal, Adjacency]


def ga(operator):
    return GA(size=10, selection=Tournament(), operators=operator, replacement=Truncation())


def test_the_codings_as_in_the_slides():
    assert (Adjacency(CITIES).encode([TOUR]) + 1).tolist() == [[2, 4, 8, 3, 9, 7, 1, 5, 6]]
    assert (Ordinal(CITIES).encode([TOUR]) + 1).tolist() == [[1, 1, 2, 1, 4, 1, 3, 1, 1]]


def test_ordinary_crossover_of_ordinals_as_in_the_slides():
    genome = Ordinal(CITIES)
    children = cross_at(genome.encode([TOUR, [5, 1, 7, 8, 9, 4, 6, 3, 2]])[None], [4])[0]
    tours = [[1, 2, 4, 3, 9, 7, 8, 6, 5], [5, 1, 7, 8, 6, 2, 9, 3, 4]]
    assert genome.decode(children).tolist() == tours


def test_a_premature_cycle_is_refused():
    with pytest.raises(ValueError, match="one round trip"):
        Adjacency(9).confine(np.array([[2, 4, 8, 1, 9, 3, 5, 7, 6]], np.int16) - 1)


@pytest.mark.parametrize("coding", CODINGS)
@given(rest=st.integers(1, 40).flatmap(lambda n: st.permutations(range(1, n))))
def test_decoding_undoes_encoding(coding, rest):
    genome = coding(len(rest) + 1)
    assert genome.decode(genome.encode([[0, *rest]])).tolist() == [[0, *rest]]


@pytest.mark.parametrize(("coding", "orders"), [(Permutation, 24), (Ordinal, 24), (Adjacency, 6)])
def test_samples_are_uniform(coding, orders):
    counts = Counter(map(bytes, coding(4).sample(500 * orders, np.random.default_rng(1))))
    assert list(counts.values()) == pytest.approx([500] * orders, rel=0.15)


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("items", [300, range(1, 301)])
def test_the_objective_gets_platform_integers(coding, items):
    genome = coding(items)
    assert genome.decode(genome.sample(1, np.random.default_rng(1))).dtype == np.intp


@pytest.mark.parametrize(
    "items",
    [
        range(1, 5),
        "abcd",
        ["Oslo", "Rome", "Bern", "Riga"],
        [(0, 0), (0, 1), (1, 1), (1, 0)],
        [{"due": day} for day in range(4)],
    ],
)
def test_any_items_can_be_ordered(items):
    wanted = list(items)[::-1]

    def misplaced(order):
        return sum(a != b for a, b in zip(order, wanted, strict=True))

    genome = Permutation(items)
    result = minimize(misplaced, genome, ga(Swap(1)), evaluations=300, start=list(items), seed=1)
    assert list(result.x) == wanted


@pytest.mark.parametrize(
    ("items", "start", "cause"),
    [
        (4, [0, 1, 1, 3], "0 to 3 once each"),
        (4, [1, 2, 3, 4], "0 to 3 once each"),
        (4, [0, 1, 2.5, 3], "0 to 3 once each"),
        (4, [0, 1, 2], "needs 4 items"),
        ("abc", list("aba"), "'a' twice"),
        ("abc", list("abz"), "'z' is not among"),
    ],
)
def test_a_bad_start_is_refused(items, start, cause):
    with pytest.raises(ValueError, match=cause):
        minimize(len, Permutation(items), ga(Swap()), start=start)


@pytest.mark.parametrize("items", [0, [], 2.5, True, 10**9, range(10**12), {1, 2}])
def test_bad_items_are_refused(items):
    with pytest.raises(ValueError, match="items"):
        Permutation(items)


@pytest.mark.parametrize("coding", CODINGS)
def test_a_function_that_breaks_the_coding_is_caught(coding):
    with pytest.raises(ValueError, match="must"):
        minimize(sum, coding(5), ga(Mutation(lambda x, rng: x * 0 + 2)), generations=1)


@pytest.mark.parametrize("genome", [Permutation(30), Permutation(range(1, 31))])
@pytest.mark.parametrize("stray", [0, -1, 30])
def test_an_operator_of_ones_own_cannot_give_the_objective_a_false_order(genome, stray):
    class Careless:
        arity = 1

        def vary(self, families, ctx):
            families[..., 1] = stray
            return families

    ga = GA(selection=Tournament(), operators=Careless(), replacement=Truncation())
    with pytest.raises(ValueError, match=r"(?s)0 to 29 once each.*mend the operator"):
        minimize(sum, genome, ga, generations=1, seed=1)


def test_huge_integers_stay_themselves():
    items = [2**63 + 1, -1, 2**63 + 2]
    assert Permutation(items).decode(np.array([[0, 1, 2]])).tolist() == [items]


@pytest.mark.parametrize("coding", [Permutation, Ordinal])
def test_repeated_items_are_one_point_in_any_coding(coding):
    genome = coding("abab")
    assert "".join(genome.decode(genome.encode(["bbaa"]))[0]) == "bbaa"
    genes = genome.sample(200, np.random.default_rng(1))
    assert len(np.unique(genes, axis=0)) == 24
    assert len(np.unique(genome.canonical(genes), axis=0)) == 6
    with pytest.raises(ValueError, match="holds 'b' too often"):
        genome.encode(["bbba"])


def test_the_default_evaluates_each_order_of_repeated_items_once():
    seen = []

    def f(x):
        seen.append(tuple(x))
        return x @ np.arange(6)

    result = panmix.maximize(f, Permutation([0, 0, 1, 1, 2, 2]), seed=1)
    assert (result.x.tolist(), result.stop_reason) == ([0, 0, 1, 1, 2, 2], "exhausted")
    assert len(set(seen)) == 90 >= len(seen) - 3  # The check for noise.


def test_lists_stand_for_tuples_as_a_store_gives_them():
    genome = Permutation([("saw", 3), ("drill", (1, 2))])
    assert genome.encode([[["drill", [1, 2]], ["saw", 3]]]).tolist() == [[1, 0]]
