"""The simple classifier system's loop: auction, taxes and clearing house."""

from __future__ import annotations

import math

from panmix_classifier._kernels.basics import match, move, normal, payoff_of, specificity
from panmix_classifier._memory import ONGOING, TEST, Episodes, Memory
from panmix_classifier._rules import Words
from panmix_kernel import in_place_kernel


@in_place_kernel
def bid(m: Memory, rule: int) -> float:
    s = m.settings[0]
    shape = 1 - s["specificity"] * (1 - specificity(m.care, rule) / s["length"])
    return float(s["bid"] * shape * m.rules[rule]["strength"])


@in_place_kernel
def act(m: Memory, message: Words, mode: int, first: bool) -> int:
    rules, s, clock = m.rules, m.settings[0], m.clock[0]
    matched = match(m, message)
    if not matched:  # The last winner acts again, for nothing.
        return -1 if mode == TEST else int(rules[clock["winner"]]["action"])
    winner, payment, top = 0, 0.0, -math.inf
    if s["positive_bids"] and mode != TEST:
        winner, payment, top = clock["winner"], bid(m, clock["winner"]), 0.0
    for k in range(matched):
        rule = m.matched[k]
        stake = offer = bid(m, rule)
        if mode != TEST:
            offer += s["noise"] * normal(m.random)
        if offer > top:
            winner, payment, top = rule, stake, offer
    if mode != TEST:
        for k in range(matched):
            rules[m.matched[k]]["strength"] *= 1 - s["bid_tax"] / (1 - s["life_tax"])
        for rule in range(clock["count"] if s["life_tax"] else 0):
            rules[rule]["strength"] *= 1 - s["life_tax"]
        rules[winner]["strength"] -= payment
        if s["brigade"] and not first:
            rules[clock["winner"]]["strength"] += payment
        clock["winner"] = winner
    return int(rules[winner]["action"])


@in_place_kernel
def learn(m: Memory, reward: float, end: int, mode: int, following: Words) -> None:
    winner = m.rules[m.clock[0]["winner"]]
    winner["strength"] = max(winner["strength"] + payoff_of(m, reward, end), 0.0)


@in_place_kernel
def play(m: Memory, episodes: Episodes, trial: int, burst: int) -> int:
    while burst and trial < len(episodes.states):
        mode, first = episodes.modes[trial], episodes.steps[trial] == 0
        reward, end = move(
            episodes, trial, act(m, episodes.messages[episodes.states[trial]], mode, first)
        )
        if mode != TEST:
            learn(m, reward, end, mode, episodes.messages[episodes.states[trial]])
        trial, burst = trial + (end != ONGOING), burst - 1
    return trial
