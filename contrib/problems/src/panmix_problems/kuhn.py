"""Kuhn poker, whose best play is known exactly (Kuhn, 1950): a check on evolved players.

There are three cards, an ante of 1 and one bet of 1. The learner speaks first.
"""

from __future__ import annotations

from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from panmix_classifier import ProductionSystem


class Strategy(NamedTuple):
    """A player's chances, for each card from the lowest.

    Args:
        bets: Of betting, when the other has not.
        calls: Of calling a bet.
    """

    bets: ArrayLike
    calls: ArrayLike


EQUILIBRIUM = Strategy(bets=(1 / 3, 0, 1), calls=(0, 1 / 3, 1))
"""The second player's best strategy."""


def value(first: Strategy, second: Strategy = EQUILIBRIUM) -> float:
    """The first player's expected winnings.

    Args:
        first: Its strategy.
        second: The other's.
    """
    ours, theirs = np.array(list(permutations(range(3), 2))).T
    (bet, call), (rebet, recall) = np.array(first)[:, ours], np.array(second)[:, theirs]
    won = np.sign(ours - theirs)
    betting = recall * 2 * won + 1 - recall
    checking = rebet * (call * 2 * won - (1 - call)) + (1 - rebet) * won
    return float((bet * betting + (1 - bet) * checking).mean())


def best_response(second: Strategy = EQUILIBRIUM) -> float:
    """The most that the first player can expect, by trying all 64 pure strategies.

    Args:
        second: The other's strategy.

    >>> round(-1 / best_response())
    18
    """
    return max(value(Strategy(s[:3], s[3:]), second) for s in product((0, 1), repeat=6))


def strategy_of(player: ProductionSystem) -> Strategy:
    """The strategy of rules without a memory. Action 1 bets or calls.

    Args:
        player: Rules on two detectors: the card in two bits, and whether a bet is owed.
    """

    def chance(card: int, owed: str) -> float:
        fired = (r for r in player.rules if r.senses([f"{card:02b}", owed]) and r.posts([]))
        return float(np.mean([r.action for r in fired if r.action is not None] or 0))

    return Strategy(*([chance(card, owed) for card in range(3)] for owed in "01"))
