"""The accuracy-based classifier system."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import altered, arguments
from panmix.arrays import Genes, Indices
from panmix.fields import flag, number, probability, whole
from panmix_classifier import _storage
from panmix_classifier._compaction import essential_rules, messages_met
from panmix_classifier._environment import Environment
from panmix_classifier._gym import GymEnvironment
from panmix_classifier._kernels import accuracy, niches
from panmix_classifier._memory import EXPLOIT, EXPLORE, Memory
from panmix_classifier._playing import Training, adapt
from panmix_classifier._rules import pack
from panmix_classifier._strings import RuleString
from panmix_classifier._system import MOST_GENES, System

_EXPLOIT_EVERY = 5


@frozen(kw_only=True, eq=False)
class XCS(System):
    """XCS: the classifier system whose rules are as fit as they are accurate (Wilson, 1995).

    It is the one to choose, for trials of one step or of many and rewards of any scale. Every
    fifth trial takes only the best actions, and those make the learning curve.

    Args:
        size: N, the most rules, counting copies. By default 5 × length², from 800 to 50,000, and at
            least 20 for each action.
        start: Rules to begin with, such as "01##:0".
        wildcards: P#, the chance of # at each position of a new rule. With None it is as low as
            lets a few rules of each action match any message, and at least a half.
        seed: Makes training repeatable. One is drawn if none is given.
        rate: β, the learning rate.
        tolerance: ε₀, the error that counts as none, as a share of the largest payoff so far.
        discount: γ, what a payoff is worth a step earlier.
        exploration: The chance of a random action in the four trials of five that explore.
        period: θ_GA, the steps that an action set waits between rounds of breeding.
        tournament: τ, the share of an action set that competes to be a parent.
        crossover: χ, the chance of uniform crossover.
        mutation: μ, the chance for each position and for the action. By default 0.4 / length, up to
            0.04.
        maturity: θ_sub and θ_del, the experience beyond which a rule may subsume, or be deleted as
            unfit.
        subsumption: Whether a child counts as a copy of an accurate rule that matches all that it
            does.

    >>> from panmix_classifier import Multiplexer
    >>> xcs, task = XCS(seed=1), Multiplexer(6)
    >>> _ = xcs.train(task, 10_000)
    >>> set(xcs.compact(task).rules) == set(task.solution())
    True
    """

    _RECORD: ClassVar[dict[str, type]] = {
        "numerosity": np.int64,
        "prediction": float,
        "error": float,
        "fitness": float,
        "experience": np.int64,
        "niche": float,
        "bred": np.int64,
    }
    _loop: ClassVar = accuracy

    rate: float = field(default=0.2, validator=number(1e-6, 0.99))
    tolerance: float = field(default=0.01, validator=probability)
    discount: float = field(default=0.9, validator=probability)
    exploration: float = field(default=0.5, validator=probability)
    period: int = field(default=25, validator=whole(0, 10**15))
    tournament: float = field(default=0.4, validator=probability)
    crossover: float = field(default=0.8, validator=probability)
    mutation: float | None = field(default=None, validator=optional(probability))
    maturity: int = field(default=20, validator=whole(0))
    subsumption: bool = field(default=True, validator=flag)

    def compact(
        self, environment: Environment | GymEnvironment, trials: int = 10_000, *, steps: int = 1000
    ) -> XCS:
        """A new system of the few rules that it takes to act as this one does.

        It is judged on the messages met in `trials` trials, and may have no rule for others.

        Args:
            environment: An `Environment`, or one of Gymnasium's.
            trials: How many to play, to collect the messages.
            steps: After this many a trial is truncated.
        """
        self._check_idle("compact")
        plan, environment = Training(trials, steps), adapt(environment)
        genome, memory = self._prepare(environment.length, environment.actions)
        messages = messages_met(self, genome, environment, plan)
        kept = essential_rules(memory, pack(messages), self.predict(messages))
        small = altered(
            self,
            size=int(memory.settings[0]["size"]),
            start=genome.decode(memory.genes(genome.length)[kept]),
        )
        facts = {name: memory.clock[0][name] for name in _storage.CLOCK} | arguments(genome)
        small._restore(facts, {name: memory.rules[name][kept] for name in self._RECORD})
        return small

    def _usual_size(self, genome: RuleString) -> int:
        size = max(min(5 * genome.length**2, 50_000), 800, 20 * genome.actions)
        return max(min(size, MOST_GENES // genome.length), len(self.start))

    def _begin(self, genome: RuleString, size: int, settings: dict[str, Any]) -> Memory:
        length, actions = genome.length, genome.actions
        if size < 2 * actions:
            raise ValueError(f"size must be at least twice the {actions} actions, got {size}")
        if self.mutation is None:
            settings["mutation"] = min(0.4 / length, 0.04)
        # Until the population is ample, covering is more specific: small worlds have room for it.
        settings["ample"] = size / 5 if self.wildcards is None else 1
        room = size + size // 8 + 2 * actions + 16  # For the dead, and for one step's newcomers.
        memory = Memory.empty(room, genome, self._RECORD, settings)
        memory.write(genome.encode(self.start), length)
        memory.used["numerosity"] = memory.used["niche"] = 1
        memory.used["fitness"] = accuracy.FIRST_FITNESS
        return memory

    def _restore(self, facts: dict[str, Any], columns: dict[str, Genes]) -> None:
        System._restore(self, facts, columns)
        copies, size = columns["numerosity"].sum(), self._state()[1].settings[0]["size"]
        if copies > size:
            raise ValueError(f"size={size:,.0f} must hold all {copies:,.0f} copies of the rules")

    def _modes(self, numbers: Indices) -> tuple[Indices, Genes]:
        best = numbers % _EXPLOIT_EVERY == _EXPLOIT_EVERY - 1
        return np.where(best, EXPLOIT, EXPLORE).astype(np.intp), best * 1.0

    def _end_trials(self, memory: Memory) -> None:
        System._end_trials(self, memory)
        niches.tidy(memory)
        if memory.clock[0]["total"] > memory.settings[0]["size"]:  # A step was broken off.
            niches.trim(memory)
            niches.tidy(memory)
