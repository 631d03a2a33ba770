"""What lets a GA work along the edge of a constraint."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Population, demote
from panmix.arrays import Floats, Mask
from panmix.draws import below
from panmix.fields import number, probability

_LAST_MOVE = 0.75  # The chance that a move is an individual's last.
_WIDEST = 1e6  # How far a price may move from its first value, either way.


@frozen
class BalancedFlip:
    """Clears a one and sets a zero, however rare either is (after Jansen and Sudholt, 2010).

    Choose it where the number of ones matters, as for subsets under a limit: `BitFlip` pulls
    towards half ones and seldom exchanges two. Each individual makes one move or a few. A share,
    `swaps`, of the moves do both; the others only clear or only set.

    >>> BalancedFlip(swaps=1).vary(np.array([[[True, False]]]), Context(None, seed=0)).tolist()
    [[[False, True]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "bits"
    swaps: float = field(default=0.6, validator=probability)

    def vary(self, families: Mask, ctx: Context) -> Mask:
        count, _, length = families.shape
        rows = np.arange(count).repeat(ctx.rng.geometric(_LAST_MOVE, count))
        kind, single = ctx.rng.random(len(rows)), (1 - self.swaps) / 2
        bits, edges, chosen = families.reshape(-1), np.arange(count + 1) * length, []
        for value, movers in (True, rows[kind >= single]), (False, rows[kind < 1 - single]):
            places = (bits == value).nonzero()[0]
            bounds = places.searchsorted(edges)
            choices = bounds[movers + 1] - bounds[movers]
            picks = bounds[movers] + below(ctx.rng, choices, len(movers))
            chosen.append(places[picks[choices > 0]])
        bits[np.concatenate(chosen)] ^= True
        return families


@frozen
class AdaptivePenalty:
    """Prices violations so that half the population is feasible (Bean and Hadj-Alouane, 1992).

    Choose it when the optimum lies on a constraint and no coefficient is known. The feasible come
    first until a violator outscores them all. The price then starts where the two tie, and moves
    by up to `factor` in each generation.

    >>> three = Population(None, np.array([[4.0], [10.0], [6.0]]), np.array([0.0, 2.0, 1.0]))
    >>> AdaptivePenalty().transform(three.fitness(), three, Context(None))
    array([4., 4., 3.])
    """

    multiobjective: ClassVar = False
    raw: ClassVar = True
    factor: float = field(default=1.1, validator=number(1, 10))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        state, scores, violation = ctx.state, population.scores[:, 0], population.violation
        feasible, scored = violation == 0, violation < np.inf
        with np.errstate(over="ignore", invalid="ignore"):
            if not state:
                if feasible.all() or not feasible.any():
                    return fitness
                excess = scores - scores[feasible].max()
                if not (tempting := excess > 0).any():
                    return fitness
                first = float((excess[tempting] / violation[tempting]).max())
                state.update(first=first, scale=1.0, generation=ctx.generation)
            elif state["generation"] != ctx.generation and scored.any():
                scale = state["scale"] * self.factor ** (1 - 2 * float(feasible[scored].mean()))
                state.update(scale=min(max(scale, 1 / _WIDEST), _WIDEST), generation=ctx.generation)
            priced = scores - np.where(feasible, 0, state["first"] * state["scale"] * violation)
        return demote(priced, np.where(np.isfinite(priced), 0.0, np.inf))
