import numpy as np
import pytest

from panmix import Context
from panmix_operators import Segmented


def exchanged(operator, length):
    families = np.zeros((8000, 2, length), bool)
    families[:, 1] = True
    return operator.vary(families, Context(None, seed=1))[:, 0]


def test_the_number_of_cuts_is_binomial():
    cuts = np.diff(exchanged(Segmented(rate=1, switch=0.1), 31)).sum(axis=1)
    assert (cuts.mean(), cuts.var()) == pytest.approx((30 * 0.1, 30 * 0.1 * 0.9), rel=0.06)


def test_at_one_half_every_mask_is_as_likely_as_in_uniform_crossover():
    masks = exchanged(Segmented(rate=1, switch=0.5), 3) @ [1, 2, 4]
    assert np.bincount(masks) == pytest.approx([1000] * 8, rel=0.12)


def test_the_rate_spares_some_pairs():
    assert exchanged(Segmented(rate=0.3, switch=1), 1).mean() == pytest.approx(0.3, abs=0.02)
