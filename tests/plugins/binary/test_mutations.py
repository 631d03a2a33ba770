import numpy as np
import pytest

from panmix import Context
from panmix_binary import BitFlip, LetterMutation, Letters, PartialComplement


@pytest.mark.parametrize(("rows", "calls"), [(20, 400), (8000, 1)])
@pytest.mark.parametrize(("rate", "expected"), [(None, 0.05), (0, 0), (0.4, 0.4), (1, 1)])
def test_each_bit_flips_at_the_rate(rows, calls, rate, expected):
    ctx = Context(None, seed=1)
    flips = np.concatenate(
        [BitFlip(rate).vary(np.zeros((rows, 1, 20), bool), ctx) for _ in range(calls)]
    )
    variance = expected * (1 - expected)
    assert flips.mean(axis=0) == pytest.approx(expected, abs=4 * (variance / 8000) ** 0.5)
    assert flips.sum(axis=2).var() == pytest.approx(20 * variance, rel=0.1)


@pytest.mark.parametrize("letters", [4, 256])
def test_a_letter_changes_to_any_other_equally(letters):
    genes = np.full((2000, 1, 50), letters - 1, np.uint8)
    genes = LetterMutation(0.3).vary(genes, Context(Letters(50, letters), seed=1))
    shares = np.bincount(genes.ravel()) / genes.size
    assert shares[-1] == pytest.approx(0.7, abs=0.01)
    assert shares[:-1] == pytest.approx(0.3 / (letters - 1), rel=0.4)


def test_partial_complement_flips_a_third_of_some_individuals():
    flips = PartialComplement(0.2).vary(np.zeros((3000, 1, 60), bool), Context(None, seed=1))
    chosen = flips.any(axis=(1, 2))
    assert (chosen.mean(), flips[chosen].mean()) == pytest.approx((0.2, 1 / 3), abs=0.02)
