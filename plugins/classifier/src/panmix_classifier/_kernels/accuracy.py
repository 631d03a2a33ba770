"""XCS's loop: predict each action's payoff, and rate each rule by how well it predicts."""

from __future__ import annotations

from panmix.arrays import Indices
from panmix_classifier._kernels.basics import cover, gather, highest, match, move
from panmix_classifier._kernels.niches import breed, tidy, trim
from panmix_classifier._memory import EXPLORE, ONGOING, TEST, TRUNCATED, Episodes, Memory
from panmix_classifier._rules import Words
from panmix_kernel import in_place_kernel, uniform, wide

FIRST_FITNESS = 0.01
_ALPHA, _NU = 0.1, 5  # How accuracy drops beyond the tolerance.


@in_place_kernel
def act(m: Memory, message: Words, mode: int, first: bool) -> int:
    rules, votes, s, clock = m.rules, m.votes, m.settings[0], m.clock[0]
    matched, actions = match(m, message), votes.shape[1]
    for action in range(actions):
        votes[0, action] = votes[1, action] = 0
    for k in range(matched):
        rule = rules[m.matched[k]]
        votes[0, rule["action"]] += rule["prediction"] * rule["fitness"]
        votes[1, rule["action"]] += rule["fitness"]
    for action in range(actions):
        if votes[1, action]:
            votes[0, action] /= votes[1, action]
        elif mode != TEST:
            m.matched[matched], votes[1, action] = _cover(m, message, action), FIRST_FITNESS
            matched += 1
    best = action = highest(votes, 0.0 if mode == TEST else uniform(m.random))
    if mode == TEST:
        return best
    if mode == EXPLORE and uniform(m.random) < s["exploration"]:
        action = int(uniform(m.random) * actions)
    gather(m, matched, action)
    for at in range(len(message)):
        m.sensed[0, at], m.sensed[1, at] = message[at], m.sensed[0, at]
    if not first:
        payoff = clock["reward"] + s["discount"] * votes[0, best]
        _update(m, m.acted, clock["acted"], payoff)
        if mode == EXPLORE:
            breed(m, m.acted, clock["acted"], m.sensed[1])
    return action


@in_place_kernel
def _cover(m: Memory, message: Words, action: int) -> int:
    clock = m.clock[0]
    new = int(clock["count"])
    clock["count"] += 1
    clock["total"] += 1
    s = m.settings[0]
    cover(m, new, message, s["wildcards"] * min(clock["total"] / s["ample"], 1))
    rule = m.rules[new]
    rule["action"], rule["fitness"], rule["bred"] = action, FIRST_FITNESS, clock["time"]
    rule["prediction"] = rule["error"] = rule["experience"] = 0
    rule["numerosity"] = rule["niche"] = 1
    return new


@in_place_kernel
def _accuracy(error: float, tolerance: float) -> float:
    return 1.0 if error <= tolerance else max(_ALPHA * (tolerance / error) ** _NU, 1e-100)


@in_place_kernel
def _update(m: Memory, members: Indices, count: int, payoff: float) -> None:
    """Move an action set's estimates towards a payoff. Young rules take plain averages."""
    rules, s, clock = m.rules, m.settings[0], m.clock[0]
    clock["scale"] = max(clock["scale"], abs(payoff))
    tolerance, niche, fitness, accuracy = s["tolerance"] * clock["scale"], 0, 0.0, 0.0
    for k in range(count):
        niche += rules[members[k]]["numerosity"]
        fitness += rules[members[k]]["fitness"]
    for k in range(count):
        rule = rules[members[k]]
        rule["experience"] += 1
        rate = max(s["rate"], 1 / rule["experience"])
        # The error comes first, or every newborn would look accurate after one payoff.
        rule["error"] += rate * (abs(payoff - rule["prediction"]) - rule["error"])
        # A grown rule moves by its weight in the vote (Butz, Goldberg and Lanzi, 2005). Otherwise
        # too general rules follow the payoff along a path, and so hide their error.
        weight = rule["fitness"] / fitness if rate == s["rate"] else 1.0
        rule["prediction"] += weight * rate * (payoff - rule["prediction"])
        rule["niche"] += rate * (niche - rule["niche"])
        accuracy += _accuracy(rule["error"], tolerance) * rule["numerosity"]
    for k in range(count):
        rule = rules[members[k]]
        share = _accuracy(rule["error"], tolerance) * rule["numerosity"] / accuracy
        rule["fitness"] += s["rate"] * (share - rule["fitness"])


@in_place_kernel
def learn(m: Memory, reward: float, end: int, mode: int, following: Words) -> None:
    clock, done = m.clock[0], end != ONGOING
    clock["time"] += 1
    if end == TRUNCATED:  # The world goes on, so the next state's prediction counts.
        best = act(m, following, wide(TEST), done)
        reward += m.settings[0]["discount"] * m.votes[0, best] if best >= 0 else 0.0
    if done:
        _update(m, m.acting, clock["acting"], reward)
        if mode == EXPLORE:
            breed(m, m.acting, clock["acting"], m.sensed[0])
    trim(m)
    clock["reward"], clock["acted"] = reward, 0
    for k in range(0 if done else clock["acting"]):
        if m.rules[m.acting[k]]["numerosity"]:
            m.acted[clock["acted"]] = m.acting[k]
            clock["acted"] += 1
    if 16 * clock["dead"] > clock["count"] or clock["time"] % 256 == 0:
        tidy(m)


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
