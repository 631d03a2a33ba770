"""Five-card poker hands. A card is four times its rank (0 for a two), plus its suit."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Indices, Mask

KINDS = (
    "high card", "pair", "two pairs", "three of a kind", "straight", "flush", "full house",
    "four of a kind", "straight flush",
)  # fmt: skip
PLACES = 13**5
"""A hand's value, divided by this, is the place of its kind in `KINDS`."""
_BY_MATCHES = np.zeros(18, int)
_BY_MATCHES[[7, 9, 11, 13, 17]] = 1, 2, 3, 6, 7


def _copies(ranks: Indices) -> Indices:
    copies: Indices = (ranks[:, :, None] == ranks[:, None]).sum(axis=2)
    return copies


def hand_values(hands: Indices) -> Indices:
    """Numbers that rank hands: the higher wins, and equals tie.

    Args:
        hands: (n, 5) cards.

    >>> KINDS[hand_values(np.array([[48, 0, 5, 8, 12]]))[0] // PLACES]  # A 2 3 4 5
    'straight'
    """
    ranks = hands.astype(int) // 4
    copies = _copies(ranks)
    ordered = np.sort(13 * copies + ranks, axis=1) % 13  # The card that counts most comes last.
    kind = _BY_MATCHES[copies.sum(axis=1)]
    wheel = (ordered == [0, 1, 2, 3, 12]).all(axis=1)
    straight = (kind == 0) & (ordered[:, 4] - ordered[:, 0] == 4) | wheel
    flush = (hands % 4 == hands[:, :1] % 4).all(axis=1)
    kind = np.select([straight & flush, flush, straight], [8, 5, 4], kind)
    values: Indices = kind * PLACES + np.where(wheel, 0, ordered @ 13 ** np.arange(5))
    return values


def discards(hands: Indices) -> Mask:
    """Which cards to exchange: none of a straight or better, else the lowest three unpaired.

    Args:
        hands: (n, 5) cards.
    """
    single = (_copies(hands // 4) == 1) & (hand_values(hands) < 4 * PLACES)[:, None]
    lower = (single[:, None] & (hands[:, None] < hands[:, :, None])).sum(axis=2)
    chosen: Mask = single & (lower < 3)
    return chosen
