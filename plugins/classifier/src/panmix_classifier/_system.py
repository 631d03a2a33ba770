"""What all classifier systems have in common: training, testing, reporting and saving."""

from __future__ import annotations

import math
import os
import secrets
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from attrs import define, field, frozen
from attrs.validators import optional

from panmix import Context, altered, arguments, describe
from panmix.arrays import Genes, Indices
from panmix.fields import probability, whole
from panmix_classifier import _storage
from panmix_classifier._environment import Environment
from panmix_classifier._gym import GymEnvironment
from panmix_classifier._memory import EXPLORE, TEST, Memory
from panmix_classifier._playing import Curve, Outcome, Training, adapt, play
from panmix_classifier._report import rule_table
from panmix_classifier._rules import Rule, as_messages, pack
from panmix_classifier._strings import RuleString

_BATCH_BITS, _BATCH_TRIALS = 1 << 22, 2048
MOST_GENES = 1 << 28
_MOST_POINTS = 10_000_000


def _as_rules(rules: Any) -> tuple[Rule, ...]:
    return tuple(map(Rule.parse, [rules] if isinstance(rules, str | Rule) else rules))


def _as_seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else seed


@define
class _Learned:
    genome: RuleString | None = None
    memory: Memory | None = None
    training: bool = False


@frozen(kw_only=True, eq=False)
class System:
    """Learning classifier system: the base of `XCS` and the others, which learn from reward.

    The settings are frozen, and training changes only the rules.

    Args:
        size: The most rules.
        start: Rules to begin with, such as "01##:0".
        wildcards: P#, the chance of # at each position of a new rule. With None it is as low as
            lets a few rules of each action match any message, and at least a half.
        seed: Makes training repeatable. One is drawn if none is given.

    >>> from panmix_classifier import XCS, Multiplexer
    >>> system: System = XCS(seed=1)
    >>> _ = system.train(Multiplexer(3), 3000)
    >>> system.predict(["010", "110"]).tolist()
    [1, 0]
    """

    _RECORD: ClassVar[dict[str, type]]
    """What is learned of each rule. The report ranks by the first."""
    _loop: ClassVar[Any]
    """One of the modules of `_kernels`."""

    size: int | None = field(default=None, validator=optional(whole(1, 1_000_000)))
    start: tuple[Rule, ...] = field(default=(), converter=_as_rules, repr=False)
    wildcards: float | None = field(default=None, validator=optional(probability))
    seed: int = field(default=None, converter=_as_seed, validator=whole(0, 2**64 - 1))
    _learned: _Learned = field(factory=_Learned, init=False, repr=False)

    def train(
        self,
        environment: Environment | GymEnvironment,
        trials: int,
        *,
        steps: int = 1000,
        every: int | None = None,
    ) -> Curve:
        """Learn further. What was learned before an exception or Ctrl-C is kept.

        Args:
            environment: An `Environment`, or one of Gymnasium's.
            trials: How many to play.
            steps: After this many a trial is truncated. Its last reward still counts.
            every: The trials for each point of the curve. By default there are about 100 points.
        """
        self._check_idle("train")
        plan, environment = Training(trials, steps, every), adapt(environment)
        trials, every = plan.trials, plan.every or max(plan.trials // 100, 50)
        if trials > every * _MOST_POINTS:
            raise ValueError(f"every={every} gives over {_MOST_POINTS:,} points: raise it")
        genome, memory = self._prepare(environment.length, environment.actions)
        before, done, sums = self.trials, 0, np.zeros((3, -(-trials // every)))
        ctx = Context(genome, [self.seed, before])
        memory.random[0] = ctx.rng.integers(2**63)
        self._end_trials(memory)
        try:
            self._learned.training = True
            while done < trials:
                numbers = done + np.arange(min(trials - done, self._batch_size()))
                modes, shown = self._modes(before + numbers)
                outcomes = play(self._loop, genome, memory, environment, modes, plan.steps, ctx.rng)
                for total, values in zip(sums, (shown, *outcomes), strict=True):
                    np.add.at(total, numbers // every, values * shown)
                done += len(modes)
                memory.clock["trials"], ctx.progress = before + done, done / trials
                self._discover(memory, ctx)
        finally:
            self._learned.training = False
            self._end_trials(memory)
        points = np.flatnonzero(sums[0])
        return Curve(
            before + np.minimum((points + 1) * every, trials), *sums[1:, points] / sums[0, points]
        )

    def test(
        self, environment: Environment | GymEnvironment, trials: int = 1000, *, steps: int = 1000
    ) -> Outcome:
        """Play the best actions, learning nothing. Where no rule matches, actions take turns.

        Args:
            environment: An `Environment`, or one of Gymnasium's.
            trials: How many to play.
            steps: After this many a trial is truncated.
        """
        plan, environment = Training(trials, steps), adapt(environment)
        genome, memory = self._prepare(environment.length, environment.actions)
        rng, sums = np.random.default_rng([self.seed, self.trials, 1]), np.zeros(2)
        for done in range(0, plan.trials, size := System._batch_size(self)):
            modes = np.full(min(size, plan.trials - done), TEST, np.intp)
            outcomes = play(self._loop, genome, memory, environment, modes, plan.steps, rng)
            sums += np.sum(outcomes, axis=1)
        return Outcome(*(sums / plan.trials).tolist())

    def predict(self, messages: Any) -> Indices:
        """The best action for each message, or -1 where no rule matches.

        Args:
            messages: Rows of bits, or texts such as "0110".
        """
        genome, memory = self._state()
        words = pack(as_messages(messages, genome.length))
        return np.array([self._loop.act(memory, row, TEST, True) for row in words], np.intp)

    @property
    def trials(self) -> int:
        """How many it has been trained on."""
        memory = self._learned.memory
        return 0 if memory is None else int(memory.clock[0]["trials"])

    @property
    def rules(self) -> list[Rule]:
        """The present rules, in the order of `statistics`."""
        genome, memory = self._state()
        return genome.decode(memory.genes(genome.length))

    @property
    def statistics(self) -> dict[str, Genes]:
        """What has been learned of the rules, such as "strength", as an array for each name."""
        return {name: self._state()[1].used[name].copy() for name in self._RECORD}

    def report(self, most: int | None = 20) -> str:
        """A table of the best rules.

        Equal rules share a line, with the sum of the first statistic and the mean of the others.

        Args:
            most: How many lines of rules, or None for all.
        """
        return rule_table(self.rules, self.statistics, most)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the settings and rules as text, for `load` to take up where this left off.

        Args:
            path: The file. One that is there is replaced in one step.
        """
        self._check_idle("save")
        genome, memory = self._state()
        facts = {"system": type(self).__name__, "length": genome.length, "actions": genome.actions}
        facts |= {name: memory.clock[0][name] for name in _storage.CLOCK}
        settings = self._arguments() | {"size": int(memory.settings[0]["size"])}
        _storage.write(path, _storage.Stored(facts, settings, self.rules, self.statistics))

    @classmethod
    def load(cls, path: str | os.PathLike[str], **changes: Any) -> Self:
        """Read what `save` wrote.

        Components are not stored: pass again those that were not the defaults.

        Args:
            path: The file, which may since have been packed by gzip.
            **changes: Settings to use in place of those saved.
        """
        stored = _storage.read(path, cls.__name__, cls._RECORD)
        plain = {k: v for k, v in stored.settings.items() if not isinstance(v, str)}
        if unknown := set(stored.settings) - set(cls()._arguments()):
            raise ValueError(f"{path}: {cls.__name__} has no setting {min(unknown)!r:.40}")
        try:
            system = cls(start=stored.rules, **plain | changes)
            system._restore(stored.facts, stored.columns)
        except (ValueError, OverflowError) as error:
            raise ValueError(f"{path}: {error}") from None
        for name in sorted(stored.settings.keys() - plain.keys() - changes.keys()):
            if stored.settings[name] != system._arguments()[name]:
                raise ValueError(
                    f"{path} was saved with {name}={stored.settings[name]!r:.200}: "
                    f"give that, or another, as load(path, {name}=...)"
                )
        return system

    def _restore(self, facts: dict[str, Any], columns: dict[str, Genes]) -> None:
        """Meet an environment of these facts, with the starting rules as far on as the columns."""
        _, memory = self._prepare(facts["length"], facts["actions"])
        for name in _storage.CLOCK:
            memory.clock[name] = facts[name]
        for name, column in columns.items():
            memory.used[name][: len(column)] = column

    def _arguments(self) -> dict[str, Any]:
        """The settings, with components described in words."""
        given = {name: value for name, value in arguments(self).items() if name != "start"}
        plain = Real | np.bool_ | None
        return {k: v if isinstance(v, plain) else describe(v) for k, v in given.items()}

    def _check_idle(self, method: str) -> None:
        """In the middle of a trial, the loop holds indices of rules, and some rules are dead."""
        if self._learned.training:
            raise ValueError(f"`{method}` was called during `train`: call it between two of those")

    def _state(self) -> tuple[RuleString, Memory]:
        genome, memory = self._learned.genome, self._learned.memory
        if genome is None or memory is None:
            raise ValueError(f"this {type(self).__name__} has met no environment: train it first")
        return genome, memory

    def _prepare(self, length: int, actions: int) -> tuple[RuleString, Memory]:
        """Make the first rules, or check that the present ones suit an environment."""
        length, actions = int(length), int(actions)
        if self._learned.genome is None:
            genome = self._genome(length, actions)
            size = int(self.size or self._usual_size(genome))
            if size * length > MOST_GENES or len(self.start) > size:
                raise ValueError(
                    f"size={size:,} must hold the {len(self.start):,} starting rules, "
                    f"and at most {MOST_GENES:,} positions in all"
                )
            specified = min(max(math.log2(size / actions) - 2, 1) / length, 0.5)
            genome = altered(
                genome, wildcards=1 - specified if self.wildcards is None else self.wildcards
            )
            settings = {k: v for k, v in self._arguments().items() if not isinstance(v, str)}
            settings |= {"size": size, "length": length, "wildcards": genome.wildcards}
            memory = self._begin(genome, size, settings)
            memory.random[0] = self.seed
            self._learned.memory, self._learned.genome = memory, genome
        genome, memory = self._state()
        if (length, actions) != (genome.length, genome.actions):
            raise ValueError(
                f"these rules are for messages of {genome.length} bits and {genome.actions} "
                f"actions, got an environment with {length} and {actions}"
            )
        return genome, memory

    def _genome(self, length: int, actions: int) -> RuleString:
        return RuleString(length, actions)

    def _usual_size(self, genome: RuleString) -> int:
        raise NotImplementedError

    def _begin(self, genome: RuleString, size: int, settings: dict[str, Any]) -> Memory:
        """The memory with its first rules."""
        raise NotImplementedError

    def _batch_size(self) -> int:
        """How many trials to play before the loop hands back."""
        genome = self._state()[0]
        return min(_BATCH_BITS // max(genome.length, genome.actions), _BATCH_TRIALS)

    def _modes(self, numbers: Indices) -> tuple[Indices, Genes]:
        """The mode of each of these trials, and whether it shows in the curve."""
        return np.full(len(numbers), EXPLORE, np.intp), np.ones(len(numbers))

    def _discover(self, memory: Memory, ctx: Context) -> None:
        """Breed rules, if that is due after a batch of trials."""

    def _end_trials(self, memory: Memory) -> None:
        """Leave nothing in the memory that `save` would lose."""
        memory.clock[["winner", "acting", "acted", "reward"]] = 0
