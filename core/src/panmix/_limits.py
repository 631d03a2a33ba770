"""When a run stops."""

from __future__ import annotations

from time import perf_counter
from typing import ClassVar

from attrs import evolve, field, frozen
from attrs.validators import optional

from panmix.fields import as_count, number, positive, whole

_MOST = 10**18


@frozen
class Limits:
    """The run ends at the first of these that it meets."""

    _subject: ClassVar = "the run"
    evaluations: int | None = field(converter=as_count, validator=optional(whole(1, _MOST)))
    generations: int | None = field(converter=as_count, validator=optional(whole(0, _MOST)))
    seconds: float | None = field(validator=optional(positive))
    target: float | None = field(validator=optional(number()))
    patience: int | None = field(converter=as_count, validator=optional(whole(1, _MOST)))

    @property
    def final(self) -> bool:
        """Whether one of them is sure to come. A target may never."""
        sure = self.evaluations, self.generations, self.seconds, self.patience
        return any(limit is not None for limit in sure)

    def with_budget(self, variables: int) -> Limits:
        """These limits, with the evaluations that suit so many variables."""
        return evolve(self, evaluations=min(max(2_000 * variables, 10_000), 1_000_000))

    def progress(self, evaluations: int, generations: int, began: float) -> float:
        """The share that is used up. Time counts only when it is all there is: seeds repeat."""
        share = evaluations / self.evaluations if self.evaluations else 0.0
        if self.generations and generations / self.generations > share:
            return generations / self.generations
        if self.seconds and not (self.evaluations or self.generations):
            return min((perf_counter() - began) / self.seconds, 1.0)
        return share
