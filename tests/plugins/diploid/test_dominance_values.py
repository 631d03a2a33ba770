import numpy as np
import pytest

import panmix
from panmix import Context
from panmix_binary import Bits, Gray, Letters
from panmix_diploid import AlleleMutation, DominanceValues, Meiosis, Triallelic
from panmix_operators import OnePoint
from panmix_permutation import Permutation

GENOME = DominanceValues(Letters(9, 5), levels=2)


def test_expression_follows_bagleys_rule_locus_by_locus():
    genes = GENOME.sample(50, np.random.default_rng(1))
    for (key, other), shown in zip(genes, GENOME.decode(genes), strict=True):
        key_prevails = True
        for a, b, letter in zip(key, other, shown, strict=True):
            key_prevails = key_prevails if a // 5 == b // 5 else a // 5 > b // 5
            assert letter == (a if key_prevails else b) % 5


@pytest.mark.parametrize("dominance", [False, True])
def test_dominance_mutates_only_if_it_may(dominance):
    genes = GENOME.sample(50, np.random.default_rng(1))[:, None]
    mutants = AlleleMutation(1, dominance=dominance).vary(genes.copy(), Context(GENOME, seed=1))
    assert (mutants != genes).all()
    assert (mutants // 5 != genes // 5).any() == dominance


def test_it_wraps_coded_numbers_and_has_sexes():
    genome = DominanceValues(Gray([(-1, 1)] * 2, bits=6), sexes=True)
    assert panmix.minimize(lambda x: x @ x, genome, evaluations=2000, seed=1).value < 0.01


def test_what_has_no_alphabet_or_no_dominance_values_is_refused():
    with pytest.raises(ValueError, match="string of letters or bits"):
        DominanceValues(Permutation(4))
    ga = panmix.GA(operators=AlleleMutation(dominance=False))
    with pytest.raises(ValueError, match="dominance-values"):
        panmix.minimize(sum, Triallelic(Bits(4)), ga, generations=1)


def test_selfing_halves_heterozygosity():
    genes, ctx = GENOME.sample(2000, np.random.default_rng(1)), Context(GENOME, seed=1)
    for generation in range(1, 4):
        genes = Meiosis(OnePoint()).vary(np.stack([genes, genes], axis=1), ctx)[:, 0]
        assert (genes[:, 0] != genes[:, 1]).mean() == pytest.approx(0.9 / 2**generation, abs=0.03)
