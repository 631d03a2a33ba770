"""The simple classifier system's loop: auction, taxes and clearing house."""

from __future__ import annotations

import math

from panmix_classifier._kernels.basics import match, move, normal, specificity
from panmix_classifier._memory import TEST, Memory, Tour
from panmix_classifier._rules import Words
from panmix_permutation import kernel


@kernel
def act(m: Memory, message: Words, mode: int, first: bool) -> int:
    rules, s, clock = m.rules, m.settings[0], m.clock[0]
    matched = match(m, message)
    if not matched:  # The last winner acts again, for nothing.
        return -1 if mode == TEST else int(rules[clock["winner"]]["action"])
    winner, payment, top = 0, 0.0, -math.inf
    for k in range(matched):
        rule = m.matched[k]
        shape = 1 - s["specificity"] * (1 - specificity(m.care, rule) / s["length"])
        bid = offer = s["bid"] * shape * rules[rule]["strength"]
        if mode != TEST:
            offer += s["noise"] * normal(m.random)
        if offer > top:
            winner, payment, top = rule, bid, offer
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


@kernel
def learn(m: Memory, reward: float, done: bool, mode: int) -> None:
    winner = m.rules[m.clock[0]["winner"]]
    winner["strength"] = max(winner["strength"] + reward, 0.0)


@kernel
def play(m: Memory, tour: Tour) -> None:
    for trial in range(len(tour.starts)):
        state, mode = tour.starts[trial], tour.modes[trial]
        while state >= 0:
            action = act(m, tour.messages[state], mode, tour.steps[trial] == 0)
            state, reward, done = move(tour, trial, state, action)
            if mode != TEST:
                learn(m, reward, done, mode)
