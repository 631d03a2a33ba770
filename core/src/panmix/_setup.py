"""Checking a run's arguments, and filling in those that were left out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Sized
from os import urandom
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import pluggy
from attrs import evolve, field, frozen
from attrs.validators import optional

from panmix._batches import individuals
from panmix._components import Algorithm, Evaluator
from panmix._composition import check_fit
from panmix._context import Context
from panmix._genome import Genome
from panmix._layout import Layout
from panmix._limits import Limits
from panmix._starts import encode_starts
from panmix.defaults import Plan, algorithm_for, wrapped
from panmix.fields import component, flag, rule, whole
from panmix.protocols import Scheduling, provides

Objectives: TypeAlias = int | Sequence[str] | Mapping[str, str]

_MOST_OBJECTIVES = 1000
_SIGNS = {"min": -1.0, "minimize": -1.0, "max": 1.0, "maximize": 1.0}


def _is_genome(value: object) -> bool:
    return hasattr(value, "sample") and hasattr(value, "decode") and not isinstance(value, type)


def _are_objectives(value: Any) -> bool:
    if isinstance(value, int | np.integer):
        return not isinstance(value, bool) and bool(1 <= value <= _MOST_OBJECTIVES)
    if not isinstance(value, list | tuple | Mapping) or {*map(type, value)} != {str}:
        return False
    directions = value.values() if isinstance(value, Mapping) else ()
    known = all(isinstance(word, str) and word in _SIGNS for word in directions)
    return known and len(set(value)) == len(value) <= _MOST_OBJECTIVES


class Choice(NamedTuple):
    """An algorithm as the user sees it, and with what the run puts around it."""

    algorithm: Algorithm
    wrapped: Algorithm


@frozen
class Setup:
    """What a run was asked to do."""

    _subject: ClassVar = "the run"
    genome: Genome = field(validator=rule(_is_genome, "a genome, such as Real(bounds) or Bits(n)"))
    algorithm: Algorithm | None = field(validator=optional(component("start", "step")))
    maximize: bool = field(validator=flag)
    objectives: Objectives = field(
        validator=rule(
            _are_objectives,
            f"a whole number from 1 to {_MOST_OBJECTIVES:,}, a list of distinct names, or a dict "
            'such as {"mass": "min", "life": "max"}',
        )
    )
    seed: int | None = field(validator=optional(whole(0, 2**128)))
    workers: int = field(validator=whole(1, 1_000_000))
    noisy: bool | None = field(validator=optional(flag))
    start: Any
    limits: Limits
    evaluator: Evaluator | None = None
    layout: Layout = field(init=False)
    example: Any = field(init=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "layout", self._layout())
        object.__setattr__(self, "example", self._example())
        if len(self.layout.signs) > 1 and self.limits.target is not None:
            raise ValueError("a target needs one objective: with several, give another limit")

    def new_context(self) -> Context:
        """The root context of a run that has not begun."""
        seed = int.from_bytes(urandom(6)) if self.seed is None else int(self.seed)
        ctx = Context(self.genome, seed, len(self.layout.signs))
        ctx.layout, ctx.sign, ctx.workers = self.layout, self.layout.sign, self.workers
        ctx.starts = encode_starts(self.start, self.genome, self.example)
        if self.noisy is not None:
            ctx._notes |= {"noisy": True} if self.noisy else {"noise": 0.0}
        return ctx

    def pick_limits(self) -> Limits:
        """The limits, with the usual budget unless one of them is sure to come."""
        limits = self.limits
        sure = limits.evaluations, limits.generations, limits.seconds, limits.patience
        if any(limit is not None for limit in sure):
            return limits
        return evolve(limits, evaluations=self._usual_budget())

    def pick_plan(self) -> Plan:
        """More than the usual budget, beside another limit, is only a cap: nobody plans for it."""
        limits, budget = self.limits, self.pick_limits().evaluations
        others = limits.generations, limits.seconds, limits.patience, limits.target
        if budget and budget > self._usual_budget() and any(x is not None for x in others):
            budget = evolve(self, limits=evolve(limits, evaluations=None)).pick_limits().evaluations
        return Plan(len(self.layout.signs), budget and int(budget), int(self.workers))

    def pick_algorithm(self, hook: pluggy.HookRelay, plan: Plan) -> Choice:
        """The given algorithm, that of a plugin's hook, or the registered default; checked."""
        given: Algorithm | None = self.algorithm or hook.default_algorithm(
            genome=self.genome, objectives=plan.objectives, evaluations=plan.evaluations
        )
        algorithm = given or algorithm_for(self.genome, plan)
        check_fit(algorithm, Context(self.genome, 0, plan.objectives))
        stepped = wrapped(algorithm, self.genome, given is None, bool(self.noisy))
        if provides(self.evaluator, Scheduling):
            stepped = self.evaluator.schedule(stepped)
        return Choice(algorithm, stepped)

    def _layout(self) -> Layout:
        given, sign = self.objectives, 1.0 if self.maximize else -1.0
        if isinstance(given, Mapping):
            return Layout(map(_SIGNS.__getitem__, given.values()), given)
        labels = given if isinstance(given, Sequence) else range(given)
        return Layout([sign] * len(labels), labels)

    def _example(self) -> Any:
        genes = self.genome.sample(1, np.random.default_rng(0))
        if not isinstance(genes, np.ndarray) or genes.dtype.hasobject:
            raise ValueError(
                f"the genes of {type(self.genome).__name__} are Python objects, which children "
                "would share with their parents. Let `sample` and `encode` give an array of "
                "numbers, padded to a fixed length if need be, and build the objects in `decode`"
            )
        return individuals(self.genome.decode(genes))[0]

    def _usual_budget(self) -> int:
        return min(max(2_000 * _variables(self.example), 10_000), 1_000_000)


def _variables(x: Any) -> int:
    if isinstance(x, Mapping):
        return sum(_variables(v) if isinstance(v, Mapping | np.ndarray) else 1 for v in x.values())
    return x.size if isinstance(x, np.ndarray) else len(x) if isinstance(x, Sized) else 1
