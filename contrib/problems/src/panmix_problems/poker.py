"""Draw poker, played by the rule sets of Smith's LS-1 (Smith, 1980).

Goldberg (1989) names the detectors and the actions. The codings and opponent are panmix's own.
"""

from __future__ import annotations

from bisect import bisect
from functools import cache
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from panmix import GA, Batch, Mutation, Solutions
from panmix.arrays import Genes
from panmix_classifier import (
    AlignedCrossover,
    ProductionSets,
    ProductionSystem,
    RuleInversion,
    RuleMutation,
)
from panmix_operators import Generational, Tournament
from panmix_problems._noisy import NoisyProblem
from panmix_problems._problem import Problem
from panmix_problems.cards import discards, hand_values

DROP, CALL, BET_LOW, BET_HIGH = range(4)
DETECTORS = ("hand", "pot", "last bet", "bluff", "pot to bet", "cards drawn", "caution")
_MOST_RAISES, _DEALS, _TEST_ROUNDS = 4, 20_000, 20_000
_GENOME = ProductionSets([3] * len(DETECTORS), actions=4, most=8, wildcards=0.9)
_BITS = [f"{reading:03b}" for reading in range(8)]
_MONEY, _RATIOS = (1, 3, 6, 10, 15, 25, 50), (1.25, 1.5, 2, 2.5, 3, 5, 10)


@cache
def _deals(pack: int) -> list[tuple[float, float, int]]:
    """For each deal: the share of hands that each player beats, and the opponent's draw."""
    decks = np.random.default_rng(pack).permuted(np.tile(np.arange(52), (_DEALS, 1)), axis=1)
    hands, spares = decks[:, :10].reshape(-1, 5), decks[:, 10:20].reshape(-1, 5)
    exchanged = discards(hands)
    values = hand_values(np.where(exchanged, spares, hands))
    ours, theirs = (np.sort(values).searchsorted(values) / len(values)).reshape(-1, 2).T.tolist()
    return list(zip(ours, theirs, exchanged[1::2].sum(axis=1).tolist(), strict=True))


class Poker:
    """A round of two-player five-card draw: an ante of 1, an automatic draw, and then the betting.

    The message has three bits for each of `DETECTORS`. The opponent checks or bets first. The
    learner may drop (0), call (1), or raise by 1 to 9 (2) or by 10 to 20 (3). After four raises, a
    bet is a call. The opponent bets, calls or raises if its hand passes thresholds, which rise with
    the bet and with its caution, drawn for each round. It also opens one round in ten as a bluff.
    The reward is the learner's winnings.

    Args:
        pack: Picks 20,000 deals, from which the rounds are drawn.
    """

    length, actions = 3 * len(DETECTORS), 4

    def __init__(self, pack: int = 0) -> None:
        self._deals = _deals(pack)

    def reset(self, rng: np.random.Generator) -> str:
        """Deal, and give the message. It takes the same random numbers however the round goes.

        Args:
            rng: The source of randomness.
        """
        deal, caution, bluff, *self._luck = rng.random(3 + _MOST_RAISES).tolist()
        self._ours, self._theirs, self._drawn = self._deals[int(deal * _DEALS)]
        self._caution, self._paid, self._owed = int(8 * caution), 1, 0
        if self._theirs > 0.4 + 0.04 * self._caution or bluff < 0.1:
            self._owed = self._bet(BET_LOW)
        return self._message()

    def step(self, action: int) -> tuple[str, float, bool]:
        """Act, let the opponent answer, and give (message, reward, done).

        Args:
            action: From 0 to 3.
        """
        if action == DROP:
            return "", -self._paid, True
        self._paid += self._owed
        if action != CALL and self._luck:
            bet = self._bet(action)
            needed = 0.2 + 0.04 * self._caution + 0.3 * bet / (bet + 2 * self._paid)
            if self._theirs < needed:
                return "", self._paid, True
            self._paid += bet
            if self._luck and self._theirs > (2 + needed) / 3:
                self._owed = self._bet(BET_HIGH if self._theirs > 0.95 else BET_LOW)
                return self._message(), 0, False
        return "", self._paid * ((self._ours > self._theirs) - (self._ours < self._theirs)), True

    def _bet(self, action: int) -> int:
        luck: float = self._luck.pop()
        return 1 + int(9 * luck) if action == BET_LOW else 10 + int(11 * luck)

    def _message(self) -> str:
        pot, owed = 2 * self._paid + self._owed, self._owed
        readings = (
            int(8 * self._ours),
            bisect(_MONEY, pot),
            bisect(_MONEY, owed),
            0 if owed else (self._caution + 2 * self._drawn + 1) // 2,
            bisect(_RATIOS, pot / owed) if owed else 7,
            self._drawn,
            self._caution,
        )
        return "".join([_BITS[reading] for reading in readings])


def threshold_player(bet: int, stay: int) -> ProductionSystem:
    """A player who looks only at the hand's eighth, from 0 to 7, and at whether a bet is owed.

    Args:
        bet: From this eighth on it opens with a low bet, and below it calls.
        stay: From this eighth on it calls a raise, and below it drops.
    """
    rules = []
    for hand, (owed, least) in product(range(8), [("000", bet), ("-000", stay)]):
        action = (hand >= least) + (owed == "000")
        rules.append(f"{hand:03b} ### {owed} ### ### ### ### | -> do {action}")
    return ProductionSystem(rules)


def winnings(player: ProductionSystem, rounds: int = _TEST_ROUNDS, pack: int = 1) -> float:
    """The mean winnings in a round. All players are dealt the same hands.

    Args:
        player: Rules on `DETECTORS`.
        rounds: How many to play.
        pack: As for `Poker`. Rules are evolved on pack 0.
    """
    return player.play(Poker(pack), rounds, seed=pack).performance


def _new_rule(genes: Genes, rng: np.random.Generator) -> Genes:
    """Put a random rule after the last of a set, or in place of one."""
    places = min(int(_GENOME.lengths(genes)) + 1, len(genes))
    genes[rng.integers(places)] = _GENOME.sample(1, rng)[0, 0]
    return genes


def _details(player: ProductionSystem) -> dict[str, Any]:
    return {
        "x": [str(rule) for rule in player.rules],
        "detectors": ", ".join(DETECTORS),
        "actions": "0 drop, 1 call, 2 bet low, 3 bet high",
        "threshold_player": winnings(threshold_player(5, 5)),
        "always_calling": winnings(ProductionSystem(f"-> do {CALL}")),
        "random_play": winnings(ProductionSystem([f"-> do {action}" for action in range(4)])),
    }


def _play_off(last: Solutions) -> tuple[ProductionSystem, float]:
    """Of the ten best in the last generation, the winner over many more rounds."""
    finalists = [last.x[at] for at in np.argsort(-last.values, kind="stable")[:10]]
    best = max(finalists, key=lambda player: winnings(player, _TEST_ROUNDS // 4, pack=0))
    return best, winnings(best)


def poker(rounds: int = 400, seed: int | None = None) -> Problem:
    """Smith's LS-1 evolves rule sets that bet in draw poker.

    All the rule sets of a generation play the same hands, and each generation gets new ones. The
    answer's value is its mean winnings on deals that played no part in the run. Beside LS-1's
    operators, a mutation adds random rules: without it, many runs never come to look at the hand.

    Args:
        rounds: How many each rule set plays.
        seed: Picks the hands.
    """
    if not (isinstance(rounds, Integral) and rounds >= 1):
        raise ValueError(f"rounds must be a whole number from 1, got {rounds!r:.40}")
    dealer = np.random.default_rng(seed)

    def session(players: list[ProductionSystem]) -> list[float]:
        hands = int(dealer.integers(2**32))
        return [player.play(Poker(), rounds, seed=hands).performance for player in players]

    return NoisyProblem(
        objective=Batch(session),
        genome=_GENOME,
        maximize=True,
        objectives=["winnings a round"],
        evaluations=5000,
        algorithm=GA(
            size=50,
            selection=Tournament(3),
            operators=[
                AlignedCrossover(0.5, overlap=True),
                RuleInversion(),
                RuleMutation(),
                Mutation(_new_rule, rate=0.5),
            ],
            replacement=Generational(elites=0),
        ),
        estimate=_play_off,
        details=_details,
    )
