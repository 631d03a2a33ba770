"""Hill climbing on strings of bits or letters, with many changes in one batch."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Asking, Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.fields import flag, whole
from panmix.protocols import provides
from panmix.traits import LetterString
from panmix_hybrid._climber import Climber, Memory

_KEPT = 0.75  # Changes that keep less of their gains when made together are taken to clash.
_NARROW = 16


class Outcome(NamedTuple):
    """What came of `try_changes`."""

    best: Population
    tried: Population
    left_over: list[int]
    clashed: bool


def try_changes(one: Population, trials: Genes, ties: bool = True) -> Asking[Outcome]:
    """Evaluate changed copies of a string side by side, and then the good changes together.

    It returns `best`, which is no worse than `one`; `tried`, the scored trials; `left_over`, the
    rows whose gains `best` lacks; and `clashed`, whether any good changes could not be joined.

    Args:
        one: A population of one string.
        trials: Copies of its genes, each changed in one place or more.
        ties: Whether to keep changes that neither help nor harm.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> class FlipEach:
    ...     def start(self, ctx):
    ...         return panmix.populate(1, ctx)
    ...     def step(self, one, ctx):
    ...         return (yield from try_changes(one, one.genes ^ np.eye(30, dtype=bool))).best
    >>> panmix.maximize(sum, Bits(30), FlipEach(), generations=1).value
    30.0
    """
    tried = yield trials
    before = one.standing()
    after = [tried.standing(row) for row in range(len(tried))]
    good = [row for row, now in enumerate(after) if now > before or (ties and now == before)]
    if not good:
        return Outcome(one, tried, [], False)
    good.sort(key=after.__getitem__, reverse=True)
    best, taken, changes = tried.take(good[:1]), good[:1], trials != one.genes
    if len(apart := _disjoint(changes, good)) > 1:
        union = one.genes.copy()
        for row in apart:
            np.copyto(union[0], trials[row], where=changes[row])
        joined = yield union
        if _adds_up(joined.standing(), before, [after[row] for row in apart]):
            best, taken = joined, apart
    left_over = [row for row in good if after[row] > before and row not in taken]
    return Outcome(best, tried, left_over, taken != good)


def _disjoint(changes: Mask, rows: list[int]) -> list[int]:
    """Those of the rows, in turn, that change no place that an earlier one does."""
    apart, touched = [], 0  # Sets of places as the bits of an integer.
    for row, packed in zip(rows, np.packbits(changes[rows].reshape(len(rows), -1), 1), strict=True):
        if not touched & (places := int.from_bytes(packed.tobytes())):
            apart.append(row)
            touched |= places
    return apart


def _adds_up(
    joined: tuple[float, float], before: tuple[float, float], alone: list[tuple[float, float]]
) -> bool:
    """Whether changes made together match the first and best of them, and keep their gains."""
    if joined < alone[0]:
        return False
    if joined[0] != before[0]:  # Less violation is a gain whatever the score.
        return True
    return not joined[1] - before[1] < _KEPT * sum(score - before[1] for _, score in alone)


@frozen
class GBit(Climber):
    """G-bit improvement: a hill climber that changes each bit or letter in turn (Goldberg, 1983).

    One sweep solves a function that is linear in the bits. Sweeps go on until every single change
    has been tried in vain. A climb's memory counts the finished ones under "sweeps".

    Args:
        evaluations: The most for one climb, or None to go on to a local optimum.
        batch: How many changes are tried at once, and the good ones then together. 1 is the
            book's method. While changes clash with one another, batches narrow to 16.
        shuffle: Whether each climb takes the changes in a random order, or from left to right.
        drift: For how many sweeps after its last gain a climb also takes changes that tie.
        alternatives: How many other letters, drawn for each climb, to try in a place. None: all.

    >>> from panmix import maximize
    >>> from panmix_binary import Bits
    >>> from panmix_hybrid import Polish, Sample
    >>> maximize(sum, Bits(40), Polish(Sample(1), GBit(batch=1)), evaluations=41).value
    40.0
    """

    needs: ClassVar = ("bits", "letters")
    revision: ClassVar = 1
    batch: int = field(default=16, validator=whole())
    shuffle: bool = field(default=False, validator=flag)
    drift: int = field(default=0, validator=whole(0))
    alternatives: int | None = field(default=None, validator=optional(whole()))

    def move(self, memory: Memory, ctx: Context) -> Asking[bool]:
        here = memory["best"]
        letters = ctx.genome.letters if provides(ctx.genome, LetterString) else 2
        if "order" not in memory:
            self._plan(memory, letters, ctx.rng)
        if not (count := len(memory["order"])):
            return False
        now, later = np.split(memory["queue"], [memory["width"]])
        trials = _changed(here.genes, now, memory["shifts"], letters)
        found = yield from try_changes(here, trials, memory["stale"] < self.drift * count)
        drops = np.where(found.tried.violation > here.violation, np.inf, 0.0)
        memory["drops"][now] = np.fmax(drops, here.scores.item() - found.tried.scores[:, 0])

        if found.best.standing() >= memory["best"].standing():
            memory["best"] = found.best
        gained = found.best.standing() > here.standing()
        memory["stale"] = 0 if gained else memory["stale"] + len(now)
        memory["idle"] = memory["idle"] + len(now) if found.best is here else -len(found.left_over)
        width = memory["width"] // 4 if found.clashed else memory["width"] + 8
        memory["width"] = min(max(width, _NARROW), self.batch)
        queue = np.concatenate([now[found.left_over], later])
        memory["queue"] = queue if len(queue) else memory["order"]
        memory["sweeps"] += not len(queue)
        return bool(memory["idle"] < count)

    @staticmethod
    def drops(memory: Memory) -> Floats:
        """For each place of a local optimum, the least that a change there costs in score.

        It is 0 where a change ties or was not tried, and inf where each adds to the violation.

        Args:
            memory: That of a climb that has ended.
        """
        places = memory["best"].genes.size
        drops: Floats = memory.get("drops", np.zeros(places)).reshape(places, -1).min(axis=1)
        return drops

    def begin(self, individual: Population) -> Memory:
        return super().begin(individual) | {"sweeps": 0, "idle": 0, "stale": 0, "width": self.batch}

    def _plan(self, memory: Memory, letters: int, rng: np.random.Generator) -> None:
        """Number the changes: each adds one of the `shifts` to the letter in one place."""
        shifts = np.arange(1, letters)
        if self.alternatives is not None and self.alternatives < len(shifts):
            shifts = rng.choice(shifts, self.alternatives, replace=False)
        count = memory["best"].genes.size * len(shifts)
        order = rng.permutation(count) if self.shuffle else np.arange(count)
        memory |= {"shifts": shifts, "order": order, "queue": order}
        memory["drops"] = np.zeros(max(count, memory["best"].genes.size))


def _changed(genes: Genes, changes: Indices, shifts: Indices, letters: int) -> Genes:
    trials = genes.repeat(len(changes), 0)
    places, which = np.divmod(changes, len(shifts))
    flat, cells = trials.reshape(len(changes), -1), (np.arange(len(changes)), places)
    flat[cells] = (flat[cells] + shifts[which]) % letters
    return trials
