"""When a run stops."""

from __future__ import annotations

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

    def or_default(self, variables: int) -> Limits:
        """These limits, with a budget if nothing but a target could end the run."""
        if self.evaluations or self.seconds or self.patience or self.generations is not None:
            return self
        return evolve(self, evaluations=min(max(2_000 * variables, 10_000), 1_000_000))

    def progress(self, evaluations: int, generations: int, seconds: float) -> float:
        """The share that is used up. Time counts only when it is all there is: seeds repeat."""
        share = evaluations / self.evaluations if self.evaluations else 0.0
        if self.generations:
            return max(share, generations / self.generations)
        return share if self.evaluations or not self.seconds else min(seconds / self.seconds, 1.0)
