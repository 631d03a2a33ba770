"""Differential crossover, which takes its steps from the spread of the population."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.draws import below
from panmix.fields import number, probability
from panmix_real._box import Box

_LEARNING = 0.15


@frozen
class Differential:
    """Moves each parent towards a leader, and by the difference of two others (Storn, 1995).

    Steps shrink as the population closes in, and lie along its valleys. Leaders are the fittest
    `greed` of the population. The `scale` of a step and the `rate` at which genes take it adapt by
    success unless they are given (JADE: Zhang and Sanderson, 2009). It works best where everyone
    breeds and each child competes with its own parent. A category is copied from another.
    It reads four individuals for each child, and costs about five times what a mutation does.

    >>> from panmix_real import Real
    >>> ctx = Context(Real([(0, 9)]))
    >>> ctx.population = Population(np.array([[8.0]]), np.zeros((1, 1)), np.zeros(1))
    >>> Differential(scale=0.5).vary(np.array([[[2.0]]]), ctx)
    array([[[5.]]])
    """

    arity = 1
    needs: ClassVar = ("reals", "mixed")
    rate: float | None = field(default=None, validator=optional(probability))
    scale: float | None = field(default=None, validator=optional(number(0, 2)))
    greed: float = field(default=0.15, validator=probability)

    def vary(self, families: Floats, ctx: Context) -> Floats:
        box, rng, own, others = Box.of(ctx), ctx.rng, families[:, 0], ctx.population.genes
        n, length = own.shape
        leaders = np.argsort(-ctx.fitness(ctx.population), kind="stable")
        leaders = leaders[: max(round(self.greed * len(others)), 2)]
        wider = np.concatenate([others, ctx.state.get("archive", others[:0])])
        leader, plus, minus = below(rng, [[len(leaders)], [len(others)], [len(wider)]], (3, n))
        scales, rates = ctx.state["tried"] = self._draw(n, ctx)

        moved = others.take(leaders.take(leader), 0) - own
        moved += others.take(plus, 0)
        moved -= wider.take(minus, 0)
        moved *= scales[:, None]
        moved += own
        if box.discrete:
            moved[:, box.unordered] = wider.take(minus, 0)[:, box.unordered]
        # A gene that would pass its bound goes halfway there.
        moved = np.where(moved < box.low, (own + box.low) / 2, moved)
        moved = np.where(moved > box.high, (own + box.high) / 2, moved)
        taken = rng.random((n, length)) < rates[:, None]
        taken[np.arange(n), below(rng, length, n)] = True
        np.copyto(own, moved, where=taken)
        return box.fit(families)

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> None:
        own, state = population.take(parents[:, 0]), ctx.state
        if not (won := children.beats(own)).any():
            return
        scales, rates = state["tried"][:, : len(won)][:, won]
        centres = np.array([scales @ scales / (scales.sum() or 1), rates.mean()])
        state["centres"] = (1 - _LEARNING) * state.get("centres", 0.5) + _LEARNING * centres
        # Beaten parents widen the differences for a while, which delays convergence.
        archive = np.concatenate([own.genes[won], state.get("archive", own.genes[:0])])
        state["archive"] = archive[: len(population)]

    def _draw(self, n: int, ctx: Context) -> Floats:
        """A scale and a rate for each child."""
        scale, rate = ctx.state.get("centres", (0.5, 0.5))
        drawn = np.empty((2, n))
        drawn[0] = np.minimum(np.abs(scale + 0.1 * ctx.rng.standard_cauchy(n)), 1)
        drawn[1] = ctx.rng.normal(rate, 0.2, n).clip(0, 1)
        for row, given in enumerate((self.scale, self.rate)):
            if given is not None:
                drawn[row] = given
        return drawn
