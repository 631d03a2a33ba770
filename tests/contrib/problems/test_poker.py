from itertools import combinations_with_replacement
from math import comb, prod

import numpy as np
import pytest

import panmix
from panmix_classifier import ProductionSets, ProductionSystem
from panmix_problems import cards, kuhn, poker


def hand(text):
    return [4 * "23456789TJQKA".index(rank) + "cdhs".index(suit) for rank, suit in text.split()]


def test_all_2598960_hands_fall_into_the_known_kinds():
    # One hand stands for all that differ from it only in their suits.
    hands, ways = [], []
    for ranks in combinations_with_replacement(range(13), 5):
        if (kinds := len(set(ranks))) > 1:
            hands.append([4 * rank + at % 4 for at, rank in enumerate(ranks)])
            ways.append(prod(comb(4, ranks.count(r)) for r in set(ranks)) - 4 * (kinds == 5))
        if kinds == 5:
            hands.append([4 * rank for rank in ranks])
            ways.append(4)
    values = cards.hand_values(np.array(hands))
    known = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5108, 3744, 624, 40]
    assert np.bincount(values // cards.PLACES, ways).tolist() == known
    assert len(set(values)) == 7462


def test_the_order_within_a_kind_and_the_draw():
    rising = [
        "2c 2d Ah Kc Qc",
        "3c 3d 2h 4c 5c",
        "3c 3d 2h 4c 6c",
        "Ac 2d 3h 4c 5c",
        "2c 3d 4h 5c 6c",
    ]
    assert (np.diff(cards.hand_values(np.array([*map(hand, rising)]))) > 0).all()
    hands = ["Ac 2d 9h 4c Kc", "2c 2d Ah Kc Kd", rising[0], rising[3]]
    exchanged = [[0, 1, 1, 1, 0], [0, 0, 1, 0, 0], [0, 0, 1, 1, 1], [0] * 5]
    assert cards.discards(np.array([*map(hand, hands)])).tolist() == exchanged


def test_dropping_loses_the_ante_and_thresholds_beat_calling():
    dropping, calling = (poker.winnings(ProductionSystem(f"-> do {a}"), 3000) for a in (0, 1))
    assert dropping == -1
    assert poker.winnings(poker.threshold_player(5, 5), 3000) > calling + 0.2


def test_all_players_are_dealt_the_same_hands_and_betting_ends():
    def openings(action):
        game, rng, seen = poker.Poker(), np.random.default_rng(1), []
        for _ in range(300):
            seen.append(game.reset(rng))
            assert any(game.step(action)[2] for _ in range(3))
        return seen

    assert openings(poker.DROP) == openings(poker.BET_HIGH)


@pytest.mark.slow
def test_a_short_run_beats_random_play_on_new_deals(monkeypatch):
    winnings = poker.winnings
    monkeypatch.setattr(poker, "winnings", lambda player, *_, **__: winnings(player, 1000))
    problem = poker.poker(rounds=50, seed=1)
    answer = problem.answer(problem.solve(evaluations=200, seed=1))
    assert answer["value"] > answer["random_play"] + 1


def test_evolved_rules_find_the_best_response_in_kuhn_poker():
    assert kuhn.best_response() == pytest.approx(-1 / 18)
    timid = kuhn.Strategy(bets=(0, 0, 1), calls=(0, 0, 1))
    assert kuhn.best_response(timid) == pytest.approx(1 / 6)  # Bluffing with the lowest card.
    result = panmix.maximize(
        lambda player: kuhn.value(kuhn.strategy_of(player), timid),
        ProductionSets([2, 1], most=4, conditions=0, wildcards=0.5),
        evaluations=3000,
        target=1 / 6 - 1e-9,
        seed=1,
    )
    assert result.value == pytest.approx(1 / 6)
