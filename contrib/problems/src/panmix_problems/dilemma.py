"""Strategies for the iterated prisoner's dilemma, in 70 bits (Axelrod, 1987).

A move is True to defect. A round is 0 to 3, twice the other's move plus one's own, and the last
three rounds, oldest first, are a number in base 4. Bits 0 to 63 give the reply to each such
history. The last six spell the history that a strategy assumes at the start.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from panmix import GA, Batch
from panmix.arrays import Floats, Mask
from panmix_binary import BitFlip, Bits
from panmix_operators import Generational, OnePoint, SigmaRule
from panmix_problems import Problem
from panmix_problems._noisy import NoisyProblem

MOVES = 151
PAYOFFS = np.array([3.0, 5.0, 0.0, 1.0])  # Reward, temptation, sucker, punishment.
MOST_RIVALS = 50

_PLACE_VALUES = 1 << np.arange(5, -1, -1)
_HISTORIES = (np.arange(64)[:, None] & _PLACE_VALUES) > 0


def strategy(reply: Callable[[Mask, Mask], Any], suspicious: bool = False) -> Mask:
    """Code a function `reply(own, other)` as 70 bits.

    Args:
        reply: Whether to defect, given each side's last three moves, oldest first.
        suspicious: Whether it starts as if after mutual defection, and not cooperation.

    >>> strategy(lambda own, other: other[-1])[:4].tolist()
    [False, False, True, True]
    """
    return np.array([reply(h[1::2], h[::2]) for h in _HISTORIES] + [suspicious] * 6, bool)


OPPONENTS = {
    "tit for tat": strategy(lambda own, other: other[-1]),
    "tit for two tats": strategy(lambda own, other: other[-2:].all()),
    "two tits for tat": strategy(lambda own, other: other[-2:].any()),
    "suspicious tit for tat": strategy(lambda own, other: other[-1], suspicious=True),
    "grudger": strategy(lambda own, other: own[-1] or other[-1]),
    "win stay, lose shift": strategy(lambda own, other: own[-1] != other[-1]),
    "alternator": strategy(lambda own, other: not own[-1], suspicious=True),
    "defector": strategy(lambda own, other: True),
}


def play(players: Mask, rivals: Mask) -> Floats:
    """The mean payoff for a move of each player (rows) in a game with each rival (columns).

    Args:
        players: Strategies, as rows of 70 bits.
        rivals: Likewise.

    >>> pair = np.array([OPPONENTS["tit for tat"], OPPONENTS["defector"]])
    >>> (play(pair, pair) * MOVES).round().tolist()
    [[453.0, 150.0], [155.0, 151.0]]
    """
    our_row, their_row = 70 * np.arange(len(players))[:, None], 70 * np.arange(len(rivals))
    ours, theirs = players[:, None, 64:] @ _PLACE_VALUES, rivals[:, 64:] @ _PLACE_VALUES
    total = np.zeros((len(players), len(rivals)))
    for _ in range(MOVES):
        we, they = players.take(our_row + ours), rivals.take(their_row + theirs)
        total += PAYOFFS.take(outcome := 2 * they + we)
        ours, theirs = (4 * ours + outcome) & 63, (4 * theirs + 2 * we + they) & 63
    return total / MOVES


def dilemma(coevolve: bool = False) -> Problem:
    """A strategy for the iterated prisoner's dilemma, against eight fixed ones or its own kind.

    Args:
        coevolve: Whether each plays its own generation, or 50 of a larger one.
    """
    if not isinstance(coevolve, bool):
        raise ValueError(f"coevolve must be True or False, got {coevolve!r}")
    fixed = np.array(list(OPPONENTS.values()))

    def details(x: Mask) -> dict[str, Any]:
        scores, tit_for_tat = play(np.array([x, OPPONENTS["tit for tat"]]), fixed)
        return {
            "against": [f"{name}: {s:.3f}" for name, s in zip(OPPONENTS, scores, strict=True)],
            "against_all": scores.mean(),
            "tit_for_tat_against_all": tit_for_tat.mean(),
        }

    return (NoisyProblem if coevolve else Problem)(
        objective=Batch(lambda x: play(x, x[:MOST_RIVALS] if coevolve else fixed).mean(axis=1)),
        genome=Bits(70),
        maximize=True,
        evaluations=5_000,
        algorithm=GA(
            size=20,
            selection=SigmaRule(),
            operators=[OnePoint(rate=1), BitFlip(rate=0.5 / 70)],
            replacement=Generational(elites=0),
        ),
        details=details,
    )
