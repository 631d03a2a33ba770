"""Changing a category, when the numbers have been fitted to the old one."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Asking, Context, together
from panmix.arrays import Genes, Indices
from panmix.cube import Box
from panmix.fields import component, flag, rule, whole
from panmix_hybrid._climber import Climber, Memory, advance_in_turn, as_climbers

_MOST_OPTIONS = 64
# In a catalogue, the next size may be bad and the one after it good.
_STEPS = np.array([-2, -1, 1, 2])


@frozen
class Switch(Climber):
    """Extended polling: tries each other option, and refits the numbers (Audet and Dennis, 2001).

    Choose it for categories, since numbers that suit one option make the others look worse than
    they are. The climb ends when no switch helps; of more than 64, a sample is tried.

    Args:
        climbers: They refit each switched individual in turn. Keep their `evaluations` low.
        abreast: How many switched individuals are refitted side by side, the best first.
        evaluations: The most for one climb, or None to go on to a local optimum.
        integers: True tries each integer up to two steps away instead. Choose it where other
            numbers are tied to an integer, as by an equality, and must be refitted when it changes.

    >>> from panmix import minimize
    >>> from panmix_hybrid import Polish, QuasiNewton, Sample
    >>> from panmix_real import Choice, Float, Space
    >>> space = Space(x=Float(0, 9), c=Choice([1, 8]))
    >>> climb, start = Polish(Sample(1), Switch(QuasiNewton())), {"x": 8, "c": 8}
    >>> f = lambda p: (p["x"] - p["c"]) ** 2 + p["c"]
    >>> minimize(f, space, climb, evaluations=30, start=start).x["c"]
    1
    """

    needs: ClassVar = "mixed"
    climbers: tuple[Climber, ...] = field(
        converter=as_climbers, validator=[component("begin", "advance"), rule(len, "one or more")]
    )
    abreast: int = field(default=4, validator=whole())
    evaluations: int | None = field(default=None, validator=optional(whole(1, 10**18)))
    integers: bool = field(default=False, validator=flag)

    def move(self, memory: Memory, ctx: Context[Any]) -> Asking[bool]:
        box, genes = Box.of(ctx), memory["best"].genes
        columns = np.flatnonzero(box.whole & (box.unordered != self.integers))
        options, refitting = genes[0, columns].tolist(), memory.get("climbs")
        if not refitting and options != memory.get("options"):
            if not len(trials := _switched(genes, columns, box, ctx.rng)):
                return False
            tried = yield trials
            memory |= {"options": options, "waiting": tried.best(len(tried))}
            return True
        if not refitting:
            waiting = memory["waiting"]
            rows = np.arange(len(waiting))
            memory["climbs"] = [
                [0, self.climbers[0].begin(waiting.take([row]))] for row in rows[: self.abreast]
            ]
            memory["waiting"] = waiting.take(rows[self.abreast :])
        climbs = memory["climbs"]
        yield from together([advance_in_turn(self.climbers, climb, ctx) for climb in climbs])
        memory["climbs"] = [climb for climb in climbs if climb[1]["climbing"]]
        return bool(climbs)


def _switched(genes: Genes, columns: Indices, box: Box, rng: np.random.Generator) -> Genes:
    """Individuals that each have another option, or a near integer, in one of the columns."""
    others = np.where(box.unordered, box.width, len(_STEPS))[columns].astype(np.intp)
    picks = rng.choice(others.sum(), min(others.sum(), _MOST_OPTIONS), replace=False)
    which = np.searchsorted(others.cumsum(), picks, side="right")
    columns, shifts = columns[which], others.cumsum()[which] - picks
    old = genes[0, columns]
    new = np.where(
        box.unordered[columns],
        (old + shifts) % (others[which] + 1),
        old + _STEPS[shifts % len(_STEPS)],
    )
    trials = genes.repeat(len(picks), 0)
    trials[np.arange(len(picks)), columns] = new
    return np.compress((box.low[columns] <= new) & (new <= box.high[columns]), trials, axis=0)
