"""Systems in which rules earn strength, and a periodic GA breeds the strong."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import GA, Context, Operator, Population, Replacement, Selection, check_fit
from panmix.fields import Validator, as_operators, component, number, positive, probability, whole
from panmix_classifier._environment import MOST_REWARD
from panmix_classifier._memory import Memory
from panmix_classifier._strings import RuleMutation, RuleString
from panmix_classifier._system import System
from panmix_niching import Crowding
from panmix_operators import OnePoint, Roulette

AMOUNT = number(0, MOST_REWARD)
PERIOD: Validator = optional(whole())
OPERATORS = component("arity", "vary")


@frozen(kw_only=True, eq=False)
class StrengthSystem(System):
    """A strength-based system: a fixed number of rules, whose strength is their fitness."""

    _RECORD: ClassVar[dict[str, type]] = {"strength": float}
    _SCRATCH: ClassVar[dict[str, type]] = {}
    """What else the loop notes of each rule, within a step."""
    _SIZE: ClassVar = 100

    strength: float = field(default=10.0, validator=[positive, AMOUNT])
    bid: float = field(default=0.1, validator=probability)
    period: int | None = field(default=5000, validator=PERIOD)
    selection: Selection = field(default=Roulette(), validator=component("select"))
    operators: tuple[Operator, ...] = field(
        default=(OnePoint(rate=1.0), RuleMutation(rate=0.02)),
        converter=as_operators,
        validator=OPERATORS,
    )
    replacement: Replacement = field(
        default=Crowding(gap=0.2, factor=3, worst_of=3), validator=component("replace")
    )
    dowry: float | None = field(default=None, validator=optional(probability))

    def _usual_size(self, genome: RuleString) -> int:
        return len(self.start) or self._SIZE

    def _begin(self, genome: RuleString, size: int, settings: dict[str, Any]) -> Memory:
        if self.period:
            check_fit(self._ga(size), Context(genome))
        memory = Memory.empty(size, genome, self._RECORD | self._SCRATCH, settings)
        others = genome.sample(size - len(self.start), np.random.default_rng([self.seed, 0, 2]))
        memory.write(np.concatenate([genome.encode(self.start), others]), genome.length)
        for name in self._RECORD:
            memory.rules[name] = self.strength if name == "strength" else 1
        return memory

    def _ga(self, size: int) -> GA:
        return GA(
            size=size,
            selection=self.selection,
            operators=self.operators,
            replacement=self.replacement,
        )

    def _batch_size(self) -> int:
        usual = System._batch_size(self)
        return min(usual, self.period - self.trials % self.period) if self.period else usual

    def _discover(self, memory: Memory, ctx: Context) -> None:
        if not self.period or self.trials % self.period:
            return
        genome, size, rules = self._state()[0], len(memory.rules), memory.rules
        ga = ctx.scratch.get("ga") or ctx.scratch.setdefault("ga", self._ga(size))
        ctx.generation += 1
        parents = Population(
            memory.genes(genome.length), rules["strength"][:, None].copy(), np.zeros(size)
        )
        genes, families = ga.breed(parents, ga.offspring(size), ctx)
        records = rules[families[:, 0]]
        for name in self._RECORD:
            records[name] = rules[name][families].mean(axis=1)
        if self.dowry is not None:
            records["strength"] *= self.dowry
            rules["strength"] *= (1 - self.dowry) ** np.bincount(families[:, 0], minlength=size)
        children = Population(genes, records["strength"][:, None], np.zeros(len(records)))
        keep = ga.choose(parents, children, families, ctx)
        if len(keep) != size:
            name = type(self.replacement).__name__
            raise ValueError(f"the replacement must keep {size} rules, and {name} kept {len(keep)}")
        kept = genome.confine(np.concatenate([parents.genes, genes]).take(keep, 0))
        rules[:] = np.concatenate([rules, records]).take(keep)
        memory.write(kept, genome.length)
