"""Wilson's loop: a match set votes, and an action set pays and is paid together."""

from __future__ import annotations

from panmix.arrays import Indices
from panmix_classifier._kernels.basics import (
    cover,
    gather,
    highest,
    match,
    move,
    payoff_of,
    specificity,
)
from panmix_classifier._memory import DONE, ONGOING, TEST, Episodes, Memory
from panmix_classifier._rules import Words
from panmix_kernel import in_place_kernel, uniform


@in_place_kernel
def act(m: Memory, message: Words, mode: int, first: bool) -> int:
    rules, votes, s, clock = m.rules, m.votes, m.settings[0], m.clock[0]
    matched = match(m, message)
    if mode != TEST and (not matched or _too_weak(m, matched)):
        _create(m, message)
        matched = match(m, message)
    for action in range(votes.shape[1]):
        votes[0, action] = votes[1, action] = 0
    for k in range(matched):
        rule = rules[m.matched[k]]
        votes[0, rule["action"]] += rule["strength"] / rule["distance"]
        votes[1, rule["action"]] = 1
    if mode == TEST:
        return highest(votes, 0.0)
    action = _roulette(m)
    gather(m, matched, action)
    bids = distance = 0.0
    for k in range(matched):
        rule = rules[m.matched[k]]
        if rule["action"] == action:
            bids += s["bid"] * rule["strength"]
            distance += rule["distance"] / clock["acting"]
        rule["strength"] *= 1 - (s["bid"] if rule["action"] == action else s["tax"])
    if not first:
        _pay(m, m.acted, clock["acted"], s["discount"] * bids, distance + 1)
    return action


@in_place_kernel
def _roulette(m: Memory) -> int:
    """An action by roulette, on the votes raised to the greed."""
    chosen = best = highest(m.votes, 0.0)
    total, top = 0.0, m.votes[0, best]
    for action in range(m.votes.shape[1]):
        if m.votes[1, action]:
            slot = (m.votes[0, action] / top) ** m.settings[0]["greed"] if top else 1.0
            total += slot
            if uniform(m.random) * total < slot:
                chosen = action
    return chosen


@in_place_kernel
def _too_weak(m: Memory, matched: int) -> bool:
    """Whether the whole match set is weaker than a share of one average rule, as in a rut."""
    rules, count, share = m.rules, m.clock[0]["count"], m.settings[0]["create"]
    lack = 0.0
    for rule in range(count if share else 0):
        lack += share / count * rules[rule]["strength"]
    for k in range(matched):
        lack -= rules[m.matched[k]]["strength"]
    return lack > 0


@in_place_kernel
def _create(m: Memory, message: Words) -> None:
    """Replace the weakest rule by one of average strength that matches."""
    rules, count = m.rules, m.clock[0]["count"]
    weakest, strength, distance = 0, 0.0, 0.0
    for rule in range(count):
        strength += rules[rule]["strength"] / count
        distance += rules[rule]["distance"] / count
        if rules[rule]["strength"] < rules[weakest]["strength"]:
            weakest = rule
    cover(m, weakest, message, m.settings[0]["wildcards"])
    rules[weakest]["strength"], rules[weakest]["distance"] = strength, distance
    rules[weakest]["action"] = int(uniform(m.random) * m.votes.shape[1])


@in_place_kernel
def _pay(m: Memory, members: Indices, count: int, payoff: float, distance: float) -> None:
    """Share a payoff in an action set, and tell it how many steps it was from the end."""
    s, shares = m.settings[0], 0.0
    for k in range(count):
        shares += 1 + s["generality"] * (1 - specificity(m.care, members[k]) / s["length"])
    for k in range(count):
        share = 1 + s["generality"] * (1 - specificity(m.care, members[k]) / s["length"])
        rule = m.rules[members[k]]
        rule["strength"] = max(rule["strength"] + payoff * share / shares, 0.0)
        rule["distance"] += s["timing"] * (distance - rule["distance"])


@in_place_kernel
def learn(m: Memory, reward: float, end: int, mode: int, following: Words) -> None:
    clock, reward, done = m.clock[0], payoff_of(m, reward, end), end == DONE
    for k in range(clock["acting"]):
        m.acted[k] = m.acting[k]
        if done and reward <= 0:
            m.rules[m.acting[k]]["strength"] *= 1 - m.settings[0]["penalty"]
    clock["acted"] = clock["acting"]
    if reward or done:
        _pay(m, m.acting, clock["acting"], reward, 1.0)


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
