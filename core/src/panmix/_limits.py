"""When a run stops, and how far it has got."""

from __future__ import annotations

from typing import ClassVar

from attrs import field, frozen
from attrs.validators import optional

from panmix.fields import as_count, number, positive, whole

_MOST = 10**18
_CLOCK_GRACE = 0.2  # The share of the seconds that does not count as progress.
_FAR = 100_000  # So many generations, beside a target, are only a cap.
_IMPATIENT = 0.1  # A patience that spans less of the run than this will probably end it.


@frozen
class Limits:
    """Stopping criteria: a run ends at the first of these that it meets. Each may be None.

    Args:
        evaluations: The most calls of the objective.
        generations: Rounds of breeding after the first population.
        seconds: Wall time.
        target: A value that is good enough.
        patience: Generations in which no objective's best improves.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> panmix.Run(Bits(20), target=0).limits
    Limits(evaluations=40000, generations=None, seconds=None, target=0, patience=None)
    """

    _subject: ClassVar = "the run"
    evaluations: int | None = field(converter=as_count, validator=optional(whole(1, _MOST)))
    generations: int | None = field(converter=as_count, validator=optional(whole(0, _MOST)))
    seconds: float | None = field(validator=optional(positive))
    target: float | None = field(validator=optional(number()))
    patience: int | None = field(converter=as_count, validator=optional(whole(1, _MOST)))

    def progress(
        self, evaluations: int, generations: int, seconds: float, planned: int | None = None
    ) -> float:
        """The share of the run that is over, by the limit that will end it.

        A limit that is never reached must not set the pace. So beside a count, the clock takes
        over only when it is well ahead, which also lets seeds repeat. And where a patience or a
        target will probably come first, only the second half of the way is progress.

        Args:
            evaluations: How many have been spent.
            generations: How many have been bred.
            seconds: How many have passed.
            planned: The budget that the run plans for, if any.
        """
        share = evaluations / self.evaluations if self.evaluations else 0.0
        if self.generations and generations > share * self.generations:
            share = generations / self.generations
        if self.seconds:
            grace = _CLOCK_GRACE if self.evaluations or self.generations else 0.0
            share = max(share, (seconds / self.seconds - grace) / (1 - grace))
        if self.patience and self.patience * share < _IMPATIENT * generations:
            share = 2 * share - 1
        elif self.target is not None and not (planned and planned == self.evaluations):
            share = share if (self.generations or _MOST) < _FAR else 2 * share - 1
        return 0.0 if share < 0 else 1.0 if share > 1 else share
