"""Gradients that the objective returns with its score."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Algorithm, Context, Nested, Population, Steps, intercept, populate
from panmix.arrays import Floats, Genes
from panmix.cube import Box, UnitCube
from panmix.fields import component, number
from panmix.traits import Bounded
from panmix_hybrid._assisted import Assisted, Check, or_default
from panmix_hybrid._estimates import columns_of, from_columns
from panmix_hybrid._newton import MOST_VARIABLES, QuasiNewton

_FIRST, _SIZE, _RECENT = 3, 10, 50


@frozen
class Extrapolated(Assisted):
    """Gradient-assisted search: extrapolates from the sensitivities that come with each score.

    Choose it when the simulator has an adjoint, or automatic differentiation. The objective returns
    `Score(value, extras={"gradient": g})`. With constraints it adds "jacobian", with a row for each
    inequality and then each equality. A candidate that differs from an evaluated one by a short
    step in one variable is then estimated at no cost (after Goldberg, 1989, chapter 5), so a
    quasi-Newton climb gets its finite differences free. No estimate reaches the result or a store.

    Args:
        algorithm: The search, which may be `Approximated`. None climbs once, then runs the default.
        radius: The longest step that is estimated, as a share of the variable's range.

    >>> import panmix
    >>> from panmix_real import Real
    >>> weights, box = np.arange(1, 51), Real([(-1, 2)] * 50)
    >>> f = lambda x: panmix.Score(weights @ x**2, extras={"gradient": 2 * weights * x})
    >>> panmix.minimize(f, box, Extrapolated(), evaluations=200, seed=1).value < 1e-6
    True
    """

    needs: ClassVar = "reals"
    multiobjective: ClassVar = False
    algorithm: Algorithm | None = field(
        default=None, validator=optional(component("start", "step"))
    )
    radius: float = field(default=2e-6, validator=number(0, 1))

    def _begin(self, ctx: Context[Bounded]) -> Steps:
        first = yield from populate(max(_FIRST, self._workers(ctx)), ctx)
        climbs = self.algorithm is None and UnitCube.of(ctx).size <= MOST_VARIABLES
        climb = QuasiNewton().begin(first.best()) if climbs else None
        ctx.state.update(climb=climb, inner=None, recent=first, leaders=first.best(_SIZE))
        return first

    def _advance(self, population: Population, ctx: Context[Bounded]) -> Steps:
        state, answer = ctx.state, partial(self._answer, ctx)
        state["leaders"] = population
        if (climb := state["climb"]) is not None:
            yield from intercept(QuasiNewton().advance(climb, ctx.child("climber")), answer)
            if not climb["climbing"]:
                state["climb"] = None
                yield from self._verify(climb["best"], ctx)
        else:
            slot = ctx.child("algorithm", ctx.genome)  # Its archives stay hidden.
            nested = Nested(or_default(self.algorithm, ctx), slot)
            if state["inner"] is None:
                slot.starts = list(population.best().genes)
            steps = nested.start() if state["inner"] is None else nested.step(state["inner"])
            state["inner"] = yield from intercept(steps, answer)
            yield from self._verify(Population.join(state["inner"], *slot.archives()).best(), ctx)
        leaders: Population = state["leaders"]
        return leaders

    def _verify(self, best: Population, ctx: Context[Bounded]) -> Steps:
        """Evaluate an estimate that would be the best so far."""
        if best.beats(ctx.state["leaders"].best()).item():
            return (yield from _evaluate(best.genes, ctx))
        return best

    def _answer(self, ctx: Context[Bounded], genes: Genes) -> Steps:
        """Estimate those that are a short step from an evaluated one, and evaluate the others."""
        from scipy.spatial.distance import cdist

        known, box = ctx.state["recent"] + ctx.state["leaders"], Box.of(ctx)
        check = Check.of(ctx)
        scale = np.where(box.width > 0, box.width, 1)
        nearest = cdist(genes / scale, known.genes / scale, "cityblock").argmin(axis=1)
        steps = genes - known.genes[nearest]
        moved = abs(steps) > 4 * np.spacing(np.maximum(-box.low, box.high))
        free = (moved.sum(axis=1) == 1) & (abs(steps) <= self.radius * scale).all(axis=1)
        # What a check refuses needs an estimate anyway, and the gradient gives the best one.
        limits, count = check.constraints(genes), len(check.margins)
        free = (free | check.refuses(genes)) & np.isfinite(limits).all(axis=1)
        columns = columns_of(known)[nearest]
        for row in np.unique(nearest[free]):
            own = free & (nearest == row)
            if (slopes := _slopes(known.take([row]), count, ctx)) is None:
                free &= ~own
            else:
                columns[own] += steps[own] @ slopes.T
                columns[own, 1 : 1 + count] = limits[own]
        if not free.any():
            return (yield from _evaluate(genes.copy(), ctx))
        scored = from_columns(genes[free], columns[free], 1)
        if not free.all():
            scored += yield from _evaluate(genes[~free], ctx)
        return scored.take(np.argsort(~free, kind="stable").argsort())


def _evaluate(genes: Genes, ctx: Context[Bounded]) -> Steps:
    state, scored = ctx.state, (yield genes)
    recent = scored + state["recent"]
    state["recent"] = recent.take(np.arange(len(recent))[: _RECENT + len(scored)])
    state["leaders"] = (state["leaders"] + scored).best(_SIZE)
    return scored


def _slopes(one: Population, checks: int, ctx: Context[Bounded]) -> Floats | None:
    """The gradient of its score and of each constraint, if it has them all. A check's are 0."""
    extras: dict[str, Any] = (one.extras is not None and one.extras[0]) or {}
    layout, n = ctx.layout, one.genes.shape[1]
    rows = {"gradient": 1, "jacobian": len(layout.constraint_names) - checks}
    if one.violation[0] == np.inf or any(extras.get(k) is None for k in rows if rows[k]):
        return None
    tables = []
    for name, count in rows.items():
        table = np.atleast_2d(np.asarray(extras[name], float)) if count else np.empty((0, n))
        if table.shape != (count, n):
            raise ValueError(
                f"the extra {name!r} must have the shape {count, n}, got {table.shape}"
            )
        tables.append(table)
    limits, balances = np.vsplit(tables[1], [len(layout.constraints or ()) - checks])
    both_ways = np.stack([balances, -balances], axis=1).reshape(-1, n)
    slopes = np.vstack([ctx.sign * tables[0], np.zeros((checks, n)), limits, both_ways])
    return slopes if np.isfinite(slopes).all() else None
