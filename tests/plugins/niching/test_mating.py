import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import panmix
from panmix import GA, Context, Population
from panmix_binary import BitFlip, Bits, Gray
from panmix_niching import (
    Assortative,
    Inbreeding,
    LineBreeding,
    NearMating,
    Templated,
    TemplateMating,
)
from panmix_operators import Generational, Tournament
from panmix_real import Real

LINE = Real([(0, 1)])


def crowd(x, scores=0.0):
    return Population(x[:, None], np.zeros((len(x), 1)) + np.c_[scores], np.zeros(len(x)))


def gaps(mating, x, ctx=None, scores=0.0):
    ctx = ctx or Context(LINE, seed=1)
    return np.ptp(x[mating.pair(ctx.rng.permutation(len(x)), crowd(x, scores), 2, ctx)], axis=1)


@pytest.mark.parametrize("mating", [NearMating(), Assortative(), Assortative(True), Inbreeding()])
@given(st.lists(st.integers(0, 9), min_size=1, max_size=9), st.integers(1, 4))
def test_everyone_keeps_the_matings_that_selection_gave(mating, picks, arity):
    pool = np.tile(picks, arity)
    families = mating.pair(pool, crowd(np.linspace(0, 1, 10)), arity, Context(LINE, seed=1))
    assert families.shape == (len(picks), arity) and sorted(families.flat) == sorted(pool)


def test_near_and_assortative_matings_change_the_distance_between_mates():
    x = np.linspace(0, 1, 400)  # Random mates are a third apart.
    assert (gaps(NearMating(0.1), x) < 0.1).mean() > 0.8
    assert gaps(Assortative(), x).mean() < 0.12
    assert gaps(Assortative(negative=True), x).mean() > 0.45


def test_assortative_mating_avoids_selfing():
    pool = np.arange(10).repeat(4)
    families = Assortative().pair(pool, crowd(np.linspace(0, 1, 10)), 2, Context(LINE, seed=1))
    assert (families[:, 0] != families[:, 1]).all()


def test_line_breeding_puts_the_champion_in_every_family():
    x = np.linspace(0, 1, 10)
    families = LineBreeding().pair(np.arange(9), crowd(x, x), 3, Context(LINE))
    assert families.tolist() == [[0, 1, 9], [3, 4, 9], [6, 7, 9]]


def test_clans_inbreed_while_they_improve_and_then_cross():
    x, ctx = np.tile([0.0, 1.0], 50), Context(LINE, seed=1)
    crossed = [gaps(Inbreeding(clans=8), x, ctx, score).mean() for score in (1, 2, 2, 3)]
    assert max(crossed[0], crossed[1], crossed[3]) < 0.1 and crossed[2] > 0.9


def spelt(*strings):
    """Genes from the book's notation."""
    letters = {"#": "00", "0": "10", "1": "11"}
    parts = [string.split(":") for string in strings]
    bits = ["".join([*map(letters.get, template), *rest]) for template, *rest in parts]
    return Bits(len(bits[0])).encode(bits)


def test_the_books_templates():
    genes = spelt("#10#:1010", "#01#:1100", "#00#:0000")
    matches = Templated(Bits(4)).mismatches(genes[:, None], genes) == 0
    assert matches.tolist() == [[False, True, False], [True, False, False], [False, False, True]]


def test_the_books_tags():
    genome = Templated(Bits(14), tag=4)
    genes = spelt("#10#:1010:10010011101010", "#0##:1100:11111000010010")
    assert genome.mismatches(genes, genes[::-1]).tolist() == [0, 0]
    assert genome.decode(genes).sum(axis=1).tolist() == [7, 7]


def misses(match):
    genome, ctx = Templated(Bits(4), tag=5), Context(None, seed=1)
    genes, ctx.genome = genome.sample(400, ctx.rng), genome
    pairs = TemplateMating(match).pair(np.arange(400), Population(genes, None, None), 2, ctx)
    return genome.mismatches(genes[pairs], genes[pairs[:, ::-1]])


def test_the_three_rules_of_matching():
    two, one, partial = map(misses, ("two-way", "one-way", "partial"))
    # At random, 6% of pairs match both ways and 42% at least one way, with 2.5 mismatches.
    assert (two.max(axis=1) == 0).mean() > 0.4 > (one.max(axis=1) == 0).mean()
    assert (one.min(axis=1) == 0).mean() > 0.95
    assert partial.sum(axis=1).mean() < min(two.sum(axis=1).mean(), 1)


def test_templates_wrap_bit_strings_only():
    parts = {"selection": Tournament(), "operators": BitFlip(), "replacement": Generational()}
    ga, numbers = GA(size=20, mating=TemplateMating(), **parts), Gray([(0, 7)], bits=3)
    result = panmix.maximize(sum, Templated(numbers, tag=2), ga, generations=9, start=[3], seed=1)
    assert result.x.tolist() == [7]
    with pytest.raises(ValueError, match="TemplateMating does not suit Gray"):
        panmix.maximize(sum, numbers, ga)
    with pytest.raises(ValueError, match="a string of bits"):
        Templated(LINE)
