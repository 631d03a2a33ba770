"""Local search on whole numbers that changes several of them at once."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Asking, Context
from panmix.arrays import Floats, Indices
from panmix.cube import Box
from panmix.fields import whole
from panmix_hybrid._climber import Climber, Memory
from panmix_hybrid._differences import values_of

_MOST_STEPS = 96  # Single changes in one move.
_BEAM = 48
_MOST_CELLS = 1 << 21


@frozen
class VariableDepth(Climber):
    """Variable-depth search on integers, after Lin and Kernighan (1973), with additive predictions.

    Choose it under constraints, where no single change helps but an exchange does: a fixed total,
    a capacity, or sizes from a catalogue. A move tries the nearest values of up to 24 integers one
    at a time. It adds up their effects on the cost and on each constraint, and then tries the
    combinations that promise most. Without constraints it does nothing.

    Args:
        evaluations: The most for one climb, or None to go on to a local optimum.
        depth: The most integers that change at once.
        tries: How many combinations a move evaluates.

    >>> from panmix import Score, minimize
    >>> from panmix_hybrid import Polish, Sample
    >>> from panmix_real import Integers
    >>> f = lambda n: Score(n @ n, equalities=n.sum() - 12)
    >>> climb = Polish(Sample(1), VariableDepth())
    >>> minimize(f, Integers([(0, 12)] * 3), climb, start=[12, 0, 0], evaluations=200).x
    array([4, 4, 4])
    """

    needs: ClassVar = "mixed"
    depth: int = field(default=6, validator=whole(2, 100))
    tries: int = field(default=16, validator=whole(1, 1000))

    def move(self, memory: Memory, ctx: Context[Any]) -> Asking[bool]:
        box, here = Box.of(ctx), memory["best"]
        integers = np.flatnonzero(box.whole & ~box.unordered & (box.width > 0))
        if here.constraints is None or not len(integers):
            return False
        sampled = ctx.rng.permutation(integers)[: _MOST_STEPS // 4]
        columns, steps = np.repeat(sampled, 4), np.tile([-2, -1, 1, 2], len(sampled))
        values = here.genes[0, columns] + steps
        inside = (box.low[columns] <= values) & (values <= box.high[columns])
        columns, values = columns[inside], values[inside]
        trials = here.genes.repeat(len(columns), 0)
        trials[np.arange(len(columns)), columns] = values
        singles, now = (yield trials), values_of(here)[0]
        if singles.constraints is not None:
            combinations = self._promising(now, values_of(singles) - now, columns, ctx.rng)
            trials = here.genes.repeat(len(combinations), 0)
            for trial, changes in zip(trials, combinations, strict=True):
                trial[columns[changes]] = values[changes]
            if len(trials):
                yield trials
        gained = memory["best"].standing() > here.standing()
        memory["idle"] = 0 if gained else memory.get("idle", 0) + len(sampled)
        return bool(memory["idle"] < 3 * len(integers))

    def _promising(
        self, now: Floats, effects: Floats, columns: Indices, rng: np.random.Generator
    ) -> list[Indices]:
        """Sets of changes that are predicted to beat `now`, the best first, by a beam search."""
        usable = np.flatnonzero(np.isfinite(effects).all(axis=1))
        effects, columns = effects[usable], columns[usable]
        binding = now + self.depth * effects.max(axis=0, initial=0) > 0
        binding[0] = True
        now, effects = now[binding], effects[:, binding]
        # A constraint's penalty is about the cost at which the changes trade it.
        sizes = np.abs(effects).sum(axis=0) + 1e-300
        penalties = sizes[0] / sizes[1:] * 2 ** rng.uniform(-2, 2)
        start = np.maximum(now[1:], 0).sum(), now[0]
        width = min(_BEAM, _MOST_CELLS // (effects.size + 1) + 1)
        names = rng.integers(1 << 50, size=len(effects))  # Their sum tells one set from another.
        beam, totals, found = np.zeros((1, 0), np.intp), now[None], []
        for _ in range(self.depth):
            rows, added = np.nonzero((columns[beam][:, :, None] != columns).all(axis=1))
            distinct = np.unique(names[beam].sum(axis=1)[rows] + names[added], return_index=True)[1]
            rows, added = rows[distinct], added[distinct]
            beam, totals = np.column_stack([beam[rows], added]), totals[rows] + effects[added]
            excess = np.maximum(totals[:, 1:], 0)
            violation, cost = excess.sum(axis=1), totals[:, 0]
            better = (violation < start[0]) | ((violation == start[0]) & (cost < start[1]))
            # Long combinations promise most and are least sure, so each length has its share.
            best = np.lexsort((cost, violation))[: min(better.sum(), self.tries)]
            if beam.shape[1] > 1:
                found += [(rank, usable[beam[row]]) for rank, row in enumerate(best)]
            kept = np.argsort(cost + excess @ penalties, kind="stable")[:width]
            beam, totals = beam[kept], totals[kept]
        return [changes for _, changes in sorted(found, key=lambda pair: pair[0])[: self.tries]]
