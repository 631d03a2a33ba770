"""Noise, matching, covering, moving and paying: what the trial loops share."""

from __future__ import annotations

import math

import numpy as np

from panmix.arrays import Floats
from panmix_classifier._memory import DONE, ONGOING, TRUNCATED, Episodes, Memory
from panmix_classifier._rules import Words
from panmix_kernel import in_place_kernel, uniform

ONE = np.uint64(1)


@in_place_kernel
def normal(random: Words) -> float:
    """By Box and Muller."""
    return math.sqrt(-2 * math.log(1 - uniform(random))) * math.cos(math.tau * uniform(random))


@in_place_kernel
def specificity(care: Words, rule: int) -> int:
    count = 0
    for at in range(len(care)):
        bits = care[at, rule]
        while bits:
            bits &= bits - ONE
            count += 1
    return count


@in_place_kernel
def match(m: Memory, message: Words) -> int:
    """Fill `m.matched`, and weight how many match. Each word sifts the last one's matches."""
    care, value, matched, first = m.care, m.value, m.matched, message[0]
    found = 0
    for rule in range(m.clock[0]["count"]):
        matched[np.uint64(found)] = rule
        found += first & care[0, rule] == value[0, rule]
    for at in range(1, len(message)):
        candidates, found = found, 0
        for k in range(candidates):
            rule = matched[found] = matched[k]
            found += message[at] & care[at, rule] == value[at, rule]
    return found


@in_place_kernel
def cover(m: Memory, rule: int, message: Words, wildcards: float) -> None:
    """Give a rule the message as its condition, with wildcards here and there."""
    for at in range(len(message)):
        care = np.uint64(0)
        for bit in range(min(64, int(m.settings[0]["length"]) - 64 * at)):
            if uniform(m.random) >= wildcards:
                care |= ONE << np.uint64(bit)
        m.care[at, rule], m.value[at, rule] = care, message[at] & care


@in_place_kernel
def gather(m: Memory, matched: int, action: int) -> None:
    """Make the action set."""
    rules, acting, found = m.rules, m.acting, 0
    for k in range(matched):
        rule = acting[found] = m.matched[k]
        found += rules[rule]["action"] == action
    m.clock[0]["acting"] = found


@in_place_kernel
def highest(votes: Floats, luck: float) -> int:
    """The action with the highest first sum among those whose second is not 0, or -1.

    `luck`, from 0 to 1, says where the search begins, and so breaks ties.
    """
    best, actions = -1, votes.shape[1]
    for turn in range(actions):
        action = (int(luck * actions) + turn) % actions
        if votes[1, action] and (best < 0 or votes[0, action] > votes[0, best]):
            best = action
    return best


@in_place_kernel
def move(episodes: Episodes, trial: int, action: int) -> tuple[float, int]:
    """Take an action, or with -1 the one whose turn it is. Give the reward and how it ended."""
    if action < 0:
        action = (trial + episodes.steps[trial]) % episodes.rewards.shape[1]
    state = episodes.states[trial]
    reward, episodes.states[trial] = (
        episodes.rewards[state, action],
        episodes.following[state, action],
    )
    episodes.earned[trial] += reward
    episodes.steps[trial] += 1
    end = (
        DONE
        if episodes.states[trial] < 0
        else TRUNCATED
        if episodes.steps[trial] == episodes.limit
        else ONGOING
    )
    return reward, end


@in_place_kernel
def payoff_of(m: Memory, reward: float, end: int) -> float:
    """What a reward adds to strength, which cannot be negative.

    Until some reward is positive, costs are summed, and a trial's last step earns from 0 for the
    dearest trial so far to 1 for a free one. `scale` is that dearest sum, or else positive.
    """
    clock = m.clock[0]
    if reward > 0 or clock["scale"] > 0:
        clock["scale"] = 1
        return reward
    total = clock["reward"] + reward
    clock["reward"], clock["scale"] = total if end == ONGOING else 0, min(clock["scale"], total)
    return float(1 - total / clock["scale"]) if end != ONGOING and clock["scale"] else 0.0
