"""Finding the few rules of an XCS that make its decisions (after Wilson, 2002)."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix.arrays import Indices, Mask
from panmix_classifier._environment import Environment
from panmix_classifier._memory import Memory
from panmix_classifier._playing import Training, checked, is_tabular, tabulate
from panmix_classifier._rules import Words, as_messages, matching
from panmix_classifier._strings import RuleString
from panmix_classifier._system import System


class _Recorder:
    """An environment that keeps the messages on which it is answered."""

    def __init__(self, environment: Environment) -> None:
        self.environment, self.length = environment, environment.length
        self.actions = environment.actions
        self.seen: set[bytes] = set()

    def reset(self, rng: np.random.Generator) -> Any:
        self.message = self.environment.reset(rng)
        return self.message

    def step(self, action: int) -> Any:
        self.seen.add(as_messages([self.message], self.length).tobytes())
        outcome = self.environment.step(action)
        self.message = checked(outcome)[0]
        return outcome


def messages_met(
    system: System, genome: RuleString, environment: Environment, plan: Training
) -> Mask:
    """The distinct messages of an environment's table, or those that a test meets."""
    if is_tabular(environment):
        rng = np.random.default_rng([system.seed, system.trials, 3])
        seen = set(map(bytes, tabulate(environment, genome, plan.trials, rng).messages))
    else:
        system.test(recorder := _Recorder(environment), plan.trials, steps=plan.steps)
        seen = recorder.seen
    return np.frombuffer(b"".join(sorted(seen)), bool).reshape(-1, genome.length)


class _Subset:
    """Some of the rules, and on which messages their vote gives the wanted action."""

    def __init__(self, memory: Memory, messages: Words, wanted: Indices) -> None:
        self.memory, self.messages, self.wanted = memory, messages, wanted
        # Weighted predictions, weights and voters, for each message and action.
        self.sums = np.zeros((3, len(messages), memory.votes.shape[1]))
        self.agrees: Mask = wanted < 0

    def rows(self, rule: int) -> Indices:
        """The messages that a rule matches."""
        care, value = self.memory.care[:, [rule]], self.memory.value[:, [rule]]
        return np.flatnonzero(matching(care, value, self.messages))

    def change(self, rule: int, sign: int) -> bool:
        """Admit a rule (1) if that gains agreement, or dismiss it (-1) if that loses none."""
        rows, record = self.rows(rule), self.memory.rules[rule]
        if sign > 0 and self.agrees[rows].all():
            return False
        sums, weight = self.sums[:, rows], record["fitness"]
        sums[..., record["action"]] += sign * np.array(
            [[weight * record["prediction"]], [weight], [1]]
        )
        sums *= (has_vote := sums[2] > 0)
        predictions = np.where(has_vote, sums[0] / sums[1].clip(1e-300), -np.inf)
        agrees = has_vote.any(axis=1) & (predictions.argmax(axis=1) == self.wanted[rows])
        if accepted := bool(agrees.sum() >= self.agrees[rows].sum() + (sign > 0)):
            self.sums[:, rows], self.agrees[rows] = sums, agrees
        return accepted


def _subsumed(memory: Memory, rule: int, proven: Indices) -> bool:
    """Whether one of the proven rules has the same action and a wider condition."""
    care, value, actions = memory.care[:, proven], memory.value[:, proven], memory.rules["action"]
    within = (memory.care[:, [rule]] & care == care) & (memory.value[:, [rule]] & care == value)
    wider = (memory.care[:, [rule]] != care).any(axis=0) & within.all(axis=0)
    return bool((wider & (actions[proven] == actions[rule])).any())


def essential_rules(memory: Memory, messages: Words, wanted: Indices) -> list[int]:
    """Admit rules until they agree, then dismiss the needless.

    Those with most copies come first, but those that an unerring rule subsumes come last.
    """
    subset, rules = _Subset(memory, messages, wanted), memory.used
    mature = np.flatnonzero(rules["experience"] > memory.settings[0]["maturity"])
    proven = mature[[(wanted[subset.rows(r)] == rules["action"][r]).all() for r in mature.tolist()]]
    subsumed = np.zeros(len(rules), bool)
    subsumed[proven] = [_subsumed(memory, rule, proven) for rule in proven]
    waiting = np.lexsort((-rules["fitness"], -rules["numerosity"], subsumed)).tolist()
    kept: list[int] = []
    while admitted := [
        rule for rule in waiting if not subset.agrees.all() and subset.change(rule, 1)
    ]:
        kept += admitted
        waiting = np.setdiff1d(waiting, admitted, assume_unique=True).tolist()
    return [rule for rule in reversed(kept) if not subset.change(rule, -1)][::-1]
