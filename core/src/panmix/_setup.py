"""Checking a run's arguments, and filling in those that were left out."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from itertools import takewhile
from operator import eq
from os import urandom
from typing import Any, ClassVar

import numpy as np
import pluggy
from attrs import field, frozen
from attrs.validators import optional

from panmix._composition import check_fit, describe
from panmix._context import Context
from panmix._evaluators import individuals
from panmix._limits import Limits
from panmix._protocols import Algorithm, Genome
from panmix.arrays import Genes
from panmix.fields import component, flag, rule, whole


def _is_genome(value: object) -> bool:
    return hasattr(value, "sample") and hasattr(value, "decode") and not isinstance(value, type)


@frozen
class Setup:
    """What a run was asked to do."""

    _subject: ClassVar = "the run"
    genome: Genome = field(validator=rule(_is_genome, "a genome, such as Real(bounds) or Bits(n)"))
    algorithm: Algorithm | None = field(validator=optional(component("start", "step")))
    maximize: bool = field(validator=flag)
    objectives: int = field(validator=whole(1, 1000))
    seed: int | None = field(validator=optional(whole(0, 2**128)))
    start: Any
    limits: Limits

    def __attrs_post_init__(self) -> None:
        if self.objectives > 1 and self.limits.target is not None:
            raise ValueError("a target needs one objective: with several, give another limit")

    def pick_seed(self) -> int:
        return int.from_bytes(urandom(6)) if self.seed is None else int(self.seed)

    def pick_limits(self) -> Limits:
        if self.limits.final:
            return self.limits
        example = self._example()
        sized = isinstance(example, Sized) and not isinstance(example, np.ndarray)
        return self.limits.with_budget(len(example) if sized else int(np.size(example)))

    def pick_algorithm(self, hook: pluggy.HookRelay, evaluations: int | None) -> Algorithm:
        """The given algorithm or the default for this budget, checked against the genome."""
        algorithm = self.algorithm or hook.default_algorithm(
            genome=self.genome, objectives=self.objectives, evaluations=evaluations
        )
        if algorithm is None:
            raise ValueError(
                f"no installed plugin has a default algorithm for {type(self.genome).__name__}: "
                "pass one, such as panmix.GA(...), or install panmix-recipes "
                "(`panmix plugins` shows whether it is there and working)"
            )
        check_fit(algorithm, Context(self.genome, 0, self.objectives))
        return algorithm

    def identity(self, algorithm: Algorithm) -> dict[str, str]:
        """What a run must share with a snapshot to go on from it."""
        goal = f"to {'maximize' if self.maximize else 'minimize'} {self.objectives} objective(s)"
        return {"genome": describe(self.genome), "goal": goal, "algorithm": describe(algorithm)}

    def check_same(self, algorithm: Algorithm, identity: dict[str, str], seed: int) -> None:
        """Refuse to go on from a run of this identity and seed, unless it is the same."""
        if self.seed not in (None, seed):
            raise ValueError(f"the saved run has seed={seed}, this one {self.seed}")
        for name, ours in self.identity(algorithm).items():
            if (theirs := identity[name]) != ours:
                shared = len(list(takewhile(bool, map(eq, ours, theirs))))
                cut = slice(max(shared - 200, 0), shared + 200)
                raise ValueError(
                    f"the saved run has the {name} {theirs[cut]}, this one {ours[cut]}"
                )

    def starts(self) -> list[Genes]:
        """The genes of `start`, which is one individual or several."""
        if self.start is None:
            return []
        example, start = self._example(), self.start
        if isinstance(start, Mapping):
            columns = all(isinstance(column, np.ndarray) for column in start.values())
            start = individuals(start) if columns else [start]
        elif isinstance(start, list) and not start:
            return []
        elif isinstance(start, str) or (
            _depth(start) == _depth(example) and not _spelt(start, example)
        ):
            start = [start]
        try:
            return list(self.genome.encode(start))
        except (TypeError, ValueError) as error:
            raise ValueError(f"start does not fit {type(self.genome).__name__}: {error}") from None

    def _example(self) -> Any:
        return individuals(self.genome.decode(self.genome.sample(1, np.random.default_rng(0))))[0]


def _spelt(start: Any, example: Any) -> bool:
    """Whether these are several individuals written as text, such as ["0110", "1000"]."""
    if _depth(example) != 1 or not all(isinstance(item, str) for item in start):
        return False
    return (
        {len(item) for item in start} == {len(example)}
        and all(not isinstance(item, str) or len(item) == 1 for item in example)
        and len(example) > 1
    )


def _depth(value: Any) -> int:
    """How deeply sequences are nested, going by the first item of each."""
    if not isinstance(value, list | tuple | range) and not getattr(value, "ndim", 0):
        return 0
    return 1 + _depth(next(iter(value), None))
