"""The message system's loop. The rules in `acting` posted the list, the highest bidder first."""

from __future__ import annotations

import numpy as np

from panmix.arrays import Indices
from panmix_classifier._kernels.auction import bid
from panmix_classifier._kernels.basics import match, move, normal, payoff_of
from panmix_classifier._memory import ONGOING, POSTS, TEST, Episodes, Memory
from panmix_classifier._rules import Words
from panmix_kernel import kernel


@kernel
def cycle(m: Memory, sensed: Words, learning: bool) -> None:
    """Match the list and the sensed messages, hold the auction and clear the payments."""
    rules, s, clock = m.rules, m.settings[0], m.clock[0]
    senders = m.acting[: clock["acting"]].copy()
    for rule in rules:
        rule["met"] = rule["due"] = 0
    for at in range(len(senders) + len(sensed)):
        for k in range(_match(m, senders, sensed, at)):
            rules[m.matched[k]]["met"] += 1
    _auction(m, learning)
    if not learning:
        return
    for winner in m.acting[: clock["acting"]]:
        rules[winner]["due"] = bid(m, winner)
    for rule in rules:
        kept = rule["strength"] * (1 - s["life_tax"] - s["bid_tax"] * (rule["met"] > 0))
        rule["strength"] = max(kept - rule["due"], 0.0)
    for at in range(len(senders) + len(sensed)):
        paid = 0.0
        for k in range(_match(m, senders, sensed, at)):
            paid += rules[m.matched[k]]["due"] / rules[m.matched[k]]["met"]
        if at < len(senders):
            rules[senders[at]]["strength"] += paid
        else:
            pay(m, m.acted[: clock["acted"]], paid)


@kernel
def _match(m: Memory, senders: Indices, sensed: Words, at: int) -> int:
    posted = len(senders)
    return match(m, m.sensed[POSTS + senders[at]] if at < posted else sensed[at - posted])


@kernel
def _auction(m: Memory, noisy: bool) -> None:
    """Keep the highest bidders, by insertion sort."""
    s, posted, offers = m.settings[0], 0, np.empty(len(m.rules))
    for rule in range(len(m.rules)):
        if m.rules[rule]["met"]:
            offer = offers[rule] = bid(m, rule) + (s["noise"] * normal(m.random) if noisy else 0.0)
            at = posted
            while at and offers[m.acting[at - 1]] < offer:
                m.acting[at] = m.acting[at - 1]
                at -= 1
            m.acting[at], posted = rule, min(posted + 1, int(s["capacity"]))
    m.clock[0]["acting"] = posted


@kernel
def pay(m: Memory, members: Indices, amount: float) -> None:
    for member in members:
        m.rules[member]["strength"] = max(m.rules[member]["strength"] + amount / len(members), 0.0)


@kernel
def act(m: Memory, message: Words, mode: int, first: bool) -> int:
    rules, clock = m.rules, m.clock[0]
    if first:
        clock["acting"] = clock["acted"] = 0
    for _ in range(int(m.settings[0]["cycles"])):
        cycle(m, message.reshape(1, -1), mode != TEST)
    action, clock["acted"] = rules[m.acting[0]]["action"] if clock["acting"] else -1, 0
    for winner in m.acting[: clock["acting"]]:
        m.acted[clock["acted"]] = winner
        clock["acted"] += rules[winner]["action"] == action
    return int(action)


@kernel
def learn(m: Memory, reward: float, end: int, mode: int, following: Words) -> None:
    pay(m, m.acted[: m.clock[0]["acted"]], payoff_of(m, reward, end))


@kernel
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
