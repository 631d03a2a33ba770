"""The annealer's temperature, which is set from the losses that its moves make."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from panmix import Context, Population
from panmix.arrays import Floats

QUENCH = 0.85  # The phase of a round from which it cools fast.

_MOST_LOSSES = 1024
_COOLED = 0.25  # The temperature at which the quench begins, as a fraction of the first,
_QUENCHED = 0.01  # and that at which it ends, as a fraction of that.
_UNPOLISHED = 0.65  # Where all moves are real steps, a round ends with a descent from here on.
_REAL_GAIN = 0.03  # Of the typical loss. Lesser gains do not prolong a descent.
_NOVELTY = 0.5
_MOST_BOOST = 1000.0
_SWEEPS = 60  # A round settles in this many tries of each neighbour. A shorter one is cooler.
_LEAST_ROUND = 2000


class Cooling:
    """A first descent, and then rounds that each cool geometrically and end with a quench.

    Where the end of the run is in sight, the rounds divide what is left. Otherwise each is as
    long as the run so far, and goes on while it gains. It keeps everything in `ctx.state`.
    """

    def __init__(self, heat: float, genes: int, ctx: Context) -> None:
        self._heat, self._genes, self._ctx, self._state = heat, genes, ctx, ctx.state
        if not ctx.state:
            ctx.state.update(tries=0, gained=0, standing=(-math.inf, 0.0), round=None, length=0.0)
            ctx.state.update(neighbours=1.0, last_discrete=0)
            ctx.state.update(discrete=np.empty(0), continuous=np.empty(0), boost=1.0)

    @property
    def horizon(self) -> float:
        """About how many evaluations the search has for settling."""
        ctx = self._ctx
        whole_run = ctx.evaluations / ctx.progress if ctx.progress else 20.0 * self._genes
        return max(self._state["length"] or whole_run, 100.0)

    @property
    def typical_loss(self) -> float:
        """A geometric mean, which a few huge losses do not sway. It is 0 until one is seen."""
        return math.exp(np.log(self._losses).mean()) if len(self._losses) else 0.0

    @property
    def _losses(self) -> Floats:
        """Steps of real numbers can be as small as they like, so the others count if any do."""
        losses: Floats = self._state["discrete" if len(self._state["discrete"]) else "continuous"]
        return losses

    def note(self, discrete: Floats, continuous: Floats, tries: int, best: Population) -> None:
        """Take in a generation: what its moves lost, and the best individual so far."""
        state = self._state
        for kind, losses in ("discrete", discrete), ("continuous", continuous):
            losses = losses[(losses > 0) & (losses < np.inf)]
            state[kind] = np.concatenate([state[kind], losses])[-_MOST_LOSSES:]
        state["tries"] += tries
        if len(discrete):
            state["last_discrete"] = state["tries"]
        elif len(continuous) and state["tries"] - state["last_discrete"] > _MOST_LOSSES:
            state["discrete"] = discrete  # They came from real steps that began at whole numbers.
        violation, score = best.violation.item(), best.scores.item()
        if (-violation, score - _REAL_GAIN * self.typical_loss) > state["standing"]:
            state.update(gained=state["tries"], standing=(-violation, score))

    def thaw(self, novelty: float) -> None:
        """Heat a search that has frozen: under half its single moves lead to new points."""
        boost = self._state["boost"] * (1 + (_NOVELTY - novelty) / 2)
        self._state["boost"] = min(max(boost, 1.0), _MOST_BOOST)

    def advance(self, count_neighbours: Callable[[], float]) -> float:
        """The phase of the round, from 0 to 1. It is 1 in a descent."""
        state, ctx = self._state, self._ctx
        gaining = state["tries"] - state["gained"] < 2 * self._genes + 50
        if state["round"] is None:
            if gaining or ctx.progress >= QUENCH:
                return 1.0
        else:
            by_progress, start, end = state["round"]
            phase = ((ctx.progress if by_progress else state["tries"]) - start) / (end - start)
            same_clock = by_progress == bool(ctx.progress)
            if same_clock and (phase < 1 or end == 1 or (gaining and not by_progress)):
                return min(max(phase, 0.0) / (1 if len(state["discrete"]) else _UNPOLISHED), 1.0)
        state["neighbours"] = count_neighbours()
        self._begin_round()
        return 0.0

    def temperature(self, phase: float) -> float:
        """It starts at a fraction of the typical loss. It is 0 in a descent."""
        first = self._heat * self.typical_loss * self._state["boost"] * (phase < 1)
        first *= math.sqrt(min(self._state["length"] / (_SWEEPS * self._state["neighbours"]), 1))
        quenched = max(phase - QUENCH, 0) / (1 - QUENCH)
        return float(first * _COOLED ** min(phase / QUENCH, 1) * _QUENCHED**quenched)

    def _begin_round(self) -> None:
        state, progress = self._state, min(self._ctx.progress, 1 - 1e-9)
        state["boost"] = 1.0
        if not progress:
            state.update(round=(False, state["tries"], 2 * state["tries"]), length=state["tries"])
            return
        left = self._ctx.evaluations * (1 - progress) / progress
        rounds = max(left // max(_SWEEPS * state["neighbours"], _LEAST_ROUND), 1)
        end = 1.0 if rounds == 1 else progress + (1 - progress) / rounds
        state.update(round=(True, progress, end), length=left / rounds)
