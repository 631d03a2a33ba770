"""XCS's genetic algorithm: breeding within an action set, subsumption and deletion."""

from __future__ import annotations

import math

import numpy as np

from panmix.arrays import Indices
from panmix_classifier._kernels.basics import ONE
from panmix_classifier._memory import Memory
from panmix_classifier._rules import Words
from panmix_kernel import in_place_kernel, random_bits, uniform

_DELETION_SAMPLE = 48  # How many rules stand on the wheel of deletion.
_UNFIT = 0.1  # The share of the mean fitness below which an experienced rule goes sooner: δ.


@in_place_kernel
def breed(m: Memory, members: Indices, count: int, message: Words) -> None:
    """Add two children, if this action set has gone long enough without."""
    rules, care, value, s, clock = m.rules, m.care, m.value, m.settings[0], m.clock[0]
    overdue = 0.0
    for k in range(count):
        rule = rules[members[k]]
        overdue += (clock["time"] - rule["bred"] - s["period"]) * rule["numerosity"]
    if overdue <= 0 or not clock["scale"]:  # Before the first reward, every rule looks accurate.
        return
    for k in range(count):
        rules[members[k]]["bred"] = clock["time"]
    a, b = _tournament(m, members, count), _tournament(m, members, count)
    crossing, born = uniform(m.random) < s["crossover"], clock["count"]
    for at in range(len(care)):
        swapped = random_bits(m.random) if crossing else np.uint64(0)
        for masks in (care, value):
            difference = (masks[at, a] ^ masks[at, b]) & swapped
            masks[at, born], masks[at, born + 1] = (
                masks[at, a] ^ difference,
                masks[at, b] ^ difference,
            )
    for child, parent, mate in ((born, a, b), (born + 1, b, a)):
        rules[child] = rules[parent]
        new, other = rules[child], rules[mate if crossing else parent]
        new["prediction"] = (new["prediction"] + other["prediction"]) / 2
        new["error"] = (new["error"] + other["error"]) / 2
        new["fitness"] = 0.05 * (
            new["fitness"] / new["numerosity"] + other["fitness"] / other["numerosity"]
        )
        new["numerosity"], new["experience"] = 1, 0
        _mutate(m, child, message)
        _insert(m, child, members, count)


@in_place_kernel
def _tournament(m: Memory, members: Indices, count: int) -> int:
    """The fittest of a random share of the copies in an action set (Butz, Sastry and Goldberg)."""
    rules, absent = m.rules, 1 - m.settings[0]["tournament"]
    winner, top = members[int(uniform(m.random) * count)], -1.0
    for k in range(count):
        rule = rules[members[k]]
        fitness = rule["fitness"] / rule["numerosity"]
        if fitness > top and uniform(m.random) >= absent ** rule["numerosity"]:
            winner, top = members[k], fitness
    return int(winner)


@in_place_kernel
def _mutate(m: Memory, rule: int, message: Words) -> None:
    """Switch positions between # and the message's bit, so that the child stays in the niche."""
    s, actions = m.settings[0], m.votes.shape[1]
    scale, site = 1 / math.log1p(-s["mutation"]), -1.0
    while s["mutation"]:
        site += 1 + np.floor(math.log(1 - uniform(m.random)) * scale)
        if not site < s["length"]:
            break
        at = int(site) // 64
        m.care[at, rule] ^= ONE << np.uint64(int(site) % 64)
        m.value[at, rule] = message[at] & m.care[at, rule]
    if uniform(m.random) < s["mutation"]:
        shift = 1 + int(uniform(m.random) * (actions - 1))
        m.rules[rule]["action"] = (m.rules[rule]["action"] + shift) % actions


@in_place_kernel
def _insert(m: Memory, child: int, members: Indices, count: int) -> None:
    """Count a child as a copy of a rule that equals or subsumes it, or else keep it."""
    rules, care, value, s, clock = m.rules, m.care, m.value, m.settings[0], m.clock[0]
    action, tolerance = rules[child]["action"], s["tolerance"] * clock["scale"]
    at_home = action == rules[members[0]]["action"]  # Then all its like are in the action set.
    host, copies = -1, 0
    for k in range(count if at_home else clock["count"]):
        other = members[k] if at_home else k
        wider = equal = True
        for at in range(len(care)):
            equal &= care[at, other] == care[at, child]
            wider &= care[at, other] & care[at, child] == care[at, other]
            wider &= value[at, child] & care[at, other] == value[at, other]
        if wider and rules[other]["action"] == action and rules[other]["numerosity"] > copies:
            proven = (
                rules[other]["experience"] > s["maturity"] and rules[other]["error"] <= tolerance
            )
            if equal or (proven and s["subsumption"]):
                host, copies = other, rules[other]["numerosity"]
    clock["total"] += 1
    if host >= 0:
        rules[host]["numerosity"] += 1
    else:
        _copy(m, child, clock["count"])
        clock["count"] += 1


@in_place_kernel
def _copy(m: Memory, source: int, target: int) -> None:
    m.rules[target] = m.rules[source]
    for at in range(len(m.care)):
        m.care[at, target], m.value[at, target] = m.care[at, source], m.value[at, source]


@in_place_kernel
def trim(m: Memory) -> None:
    """Delete copies down to the size: first from crowded niches, and from unfit rules.

    The wheel holds a few rules drawn at random, so its cost does not grow with the size.
    """
    rules, s, clock = m.rules, m.settings[0], m.clock[0]
    while clock["total"] > s["size"]:
        victim, total, bar = -1, 0.0, 0.0
        for _ in range(_DELETION_SAMPLE):
            candidate = int(uniform(m.random) * clock["count"])
            rule = rules[candidate]
            slot, due = rule["niche"] * rule["numerosity"], clock["mean"] * rule["numerosity"]
            if rule["experience"] > s["maturity"] and rule["fitness"] < _UNFIT * due:
                slot *= due / rule["fitness"]
            total += slot
            if total > bar:  # Weighted reservoir sampling, which draws only when it switches.
                victim, bar = candidate, total / (1 - uniform(m.random))
        if victim >= 0:
            clock["total"] -= 1
            rules[victim]["numerosity"] -= 1
            if not rules[victim]["numerosity"]:
                m.care[0, victim], m.value[0, victim] = 0, 1  # Nothing matches this.
                clock["dead"] += 1


@in_place_kernel
def tidy(m: Memory) -> None:
    """Close the gaps that deleted rules left, and count copies and mean fitness afresh."""
    rules, clock, moved = m.rules, m.clock[0], m.matched
    kept, copies, fitness = 0, 0, 0.0
    for rule in range(clock["count"]):
        if rules[rule]["numerosity"]:
            copies += rules[rule]["numerosity"]
            fitness += rules[rule]["fitness"]
            moved[rule] = kept
            if kept < rule:
                _copy(m, rule, kept)
            kept += 1
    for k in range(clock["acted"]):
        m.acted[k] = moved[m.acted[k]]
    clock["count"], clock["dead"], clock["total"] = kept, 0, copies
    clock["mean"] = fitness / max(copies, 1)
