import numpy as np
import pytest

from panmix import Context
from panmix_binary import BalancedFlip


def test_balanced_flips_favour_neither_bit():
    parents = np.tile(np.arange(500) < 50, (4000, 1, 1))
    children = BalancedFlip().vary(parents.copy(), Context(None, seed=1))
    cleared, set_ = (parents & ~children).sum(axis=2), (children & ~parents).sum(axis=2)
    assert [cleared.mean(), set_.mean()] == pytest.approx([0.8 / 0.75] * 2, abs=0.04)
    assert ((cleared == 1) & (set_ == 1)).mean() == pytest.approx(0.465, abs=0.03)
    assert (cleared + set_).min() >= 1


@pytest.mark.parametrize("bit", [False, True])
def test_balanced_flips_can_leave_a_uniform_string(bit):
    children = BalancedFlip().vary(np.full((200, 1, 9), bit), Context(None, seed=1))
    assert (children != bit).any(axis=2).mean() > 0.7
