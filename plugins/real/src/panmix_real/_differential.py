"""Differential evolution, which takes its steps from the spread of the population."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population
from panmix.arrays import Floats, Indices
from panmix.cube import Box
from panmix.draws import below
from panmix.fields import number, probability
from panmix.traits import Bounded

_LEARNING_RATE = 0.15


@frozen
class Differential:
    """Differential evolution (Storn, 1995), as JADE's current-to-pbest (Zhang and Sanderson, 2009).

    Each parent moves towards one of the best, and by the difference of two others. So steps shrink
    as the population converges, and lie along its valleys. It works best where everyone breeds and
    each child competes with its own parent. A category is copied from another individual. It reads
    four individuals for each child, and costs about five times what a mutation does.

    Args:
        rate: The crossover rate CR, at which genes take the step. None adapts it by success.
        scale: The scale factor F of a step. None adapts it by success.
        greed: The p-best share: the part of the population that counts as the best.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, f = panmix.GA(size=30, operators=Differential()), lambda x: abs(x - [3, 7]).sum()
    >>> panmix.minimize(f, Real([(0, 10)] * 2), ga, generations=80, seed=1).x.round(2)
    array([3., 7.])
    """

    arity = 1
    needs: ClassVar = ("reals", "mixed")
    rate: float | None = field(default=None, validator=optional(probability))
    scale: float | None = field(default=None, validator=optional(number(0, 2)))
    greed: float = field(default=0.15, validator=probability)

    def vary(self, families: Floats, ctx: Context[Bounded]) -> Floats:
        box, rng, own, others = Box.of(ctx), ctx.rng, families[:, 0], ctx.population.genes
        n, length = own.shape
        best = np.argsort(-ctx.fitness(ctx.population), kind="stable")
        best = best[: max(round(self.greed * len(others)), 2)]
        with_archive = np.concatenate([others, ctx.state.get("archive", others[:0])])
        pbest, plus, minus = below(rng, [[len(best)], [len(others)], [len(with_archive)]], (3, n))
        scales, rates = ctx.state["tried"] = self._draw(n, ctx)

        moved = others.take(best.take(pbest), 0) - own
        moved += others.take(plus, 0)
        moved -= with_archive.take(minus, 0)
        moved *= scales[:, None]
        moved += own
        if np.count_nonzero(box.unordered):
            moved[:, box.unordered] = with_archive.take(minus, 0)[:, box.unordered]
        # A gene that would pass its bound goes halfway there.
        moved = np.where(moved < box.low, (own + box.low) / 2, moved)
        moved = np.where(moved > box.high, (own + box.high) / 2, moved)
        taken = rng.random((n, length)) < rates[:, None]
        taken[np.arange(n), below(rng, length, n)] = True
        np.copyto(own, moved, where=taken)
        return box.fit(families)

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Bounded]
    ) -> None:
        own, state = population.take(parents[:, 0]), ctx.state
        if not (won := children.beats(own)).any():
            return
        scales, rates = state["tried"][:, : len(won)][:, won]
        means = np.array([np.square(scales).sum() / (scales.sum() or 1), rates.mean()])
        state["centres"] = (1 - _LEARNING_RATE) * state.get("centres", 0.5) + _LEARNING_RATE * means
        # Beaten parents widen the differences for a while, which delays convergence.
        archive = np.concatenate([own.genes[won], state.get("archive", own.genes[:0])])
        state["archive"] = archive[: len(population)]

    def _draw(self, n: int, ctx: Context[Bounded]) -> Floats:
        """A scale and a rate for each child."""
        scale, rate = ctx.state.get("centres", (0.5, 0.5))
        drawn = np.empty((2, n))
        drawn[0] = np.minimum(np.abs(scale + 0.1 * ctx.rng.standard_cauchy(n)), 1)
        drawn[1] = ctx.rng.normal(rate, 0.2, n).clip(0, 1)
        for row, given in enumerate((self.scale, self.rate)):
            if given is not None:
                drawn[row] = given
        return drawn
