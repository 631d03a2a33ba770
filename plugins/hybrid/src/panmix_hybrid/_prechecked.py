"""Limits that can be checked without the objective."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from attrs import evolve, field, frozen
from attrs.validators import optional

from panmix import Algorithm, Context, Nested, Population, Steps, individuals, intercept
from panmix.arrays import Floats, Genes, Indices
from panmix.cube import NUMBERS, UnitCube
from panmix.fields import component, function
from panmix.traits import traits_of
from panmix_hybrid._assisted import Assisted, Check, or_default, search_for_free
from panmix_hybrid._climber import replaced
from panmix_hybrid._estimates import columns_of, distances, estimate, from_columns

_FIRST = 8  # Allowed points that are evaluated before the algorithm starts.
_DRAWS, _MOST_DRAWS, _SEARCH = 2000, 200_000, 30_000  # Checks that may be spent to find them.
_MARGIN = 1e-8  # In the unit cube.
_MEMORY = 400


@frozen
class Prechecked(Assisted):
    """A priori constraints: a cheap check keeps candidates from the objective, and costs nothing.

    Choose it for limits that you can compute without the simulator. The algorithm sees them as
    constraints, and gets an estimate for each candidate that is turned away, so it can follow the
    edge of the allowed region. No estimate reaches the result or a store. If random points are
    seldom allowed, the check alone is searched first.

    Args:
        allowed: Takes an individual, and returns a number, or a list or dict of numbers, each of
            which holds at 0 or below. It may return True or False for allowed or not, but that
            shows no way to a small region or along its edge.
        algorithm: The search, or None for the default. It may be `Approximated` or `Extrapolated`.

    >>> import panmix
    >>> from panmix_real import Real
    >>> def simulate(x):
    ...     assert x.sum() <= 1
    ...     return ((x - 1) ** 2).sum()
    >>> within = Prechecked(lambda x: x.sum() - 1)
    >>> panmix.minimize(simulate, Real([(0, 1)] * 4), within, evaluations=150, seed=1).x.round(2)
    array([0.25, 0.25, 0.25, 0.25])
    """

    _outermost: ClassVar = True
    allowed: Callable[[Any], Any] = field(validator=function)
    algorithm: Algorithm | None = field(
        default=None, validator=optional(component("start", "step"))
    )

    def start(self, ctx: Context[Any]) -> Steps:
        return intercept(super().start(ctx), partial(self._guard, ctx))

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        return intercept(super().step(population, ctx), partial(self._guard, ctx))

    def admits(self, x: Any) -> bool:
        """Whether the check allows an individual.

        Args:
            x: As the objective would get it.
        """
        return bool((_as_limits(self.allowed(x)) <= 0).all())

    def _guard(self, ctx: Context[Any], genes: Genes) -> Steps:
        """Races and enumeration propose points too. Those that are not allowed rank as failed."""
        if genes is ctx.shared.get(Prechecked) or not len(genes):
            return (yield genes)
        rows = _holding(self._limits(genes, ctx))
        failed = from_columns(genes, np.full((len(genes), ctx.objectives), np.nan), ctx.objectives)
        return replaced(failed, rows, (yield genes[rows])) if len(rows) else failed

    def _begin(self, ctx: Context[Any]) -> Steps:
        """The first evaluations tell how many constraints the objective has."""
        first = yield self._allowed_points(ctx)
        sound = first.take(np.flatnonzero(first.violation < np.inf))
        ctx.state.update(known=sound, inner=None, margins=self._margins(first.genes, ctx))
        return first

    def _advance(self, population: Population, ctx: Context[Any]) -> Steps:
        state, slot = ctx.state, ctx.child("algorithm", ctx.genome)  # Its archives stay hidden.
        if not len(state["known"]):
            return (yield from self._begin(ctx))
        count = len(state["margins"])
        names = [f"allowed[{i}]" for i in range(count)]
        slot.layout = evolve(ctx.layout, constraints=[*names, *(ctx.layout.constraints or ())])
        ctx.scratch[Check] = Check(partial(self._limits, ctx=ctx), state["margins"])
        nested = Nested(or_default(self.algorithm, ctx), slot)
        if (inner := state["inner"]) is None:
            slot.starts = list(population.best(len(population)).genes)
            steps = nested.start()
        else:
            if len(rows := _holding(inner.constraints[:, :count])) == len(population):
                inner = replaced(inner, rows, self._extended(population, ctx))  # For migrants.
            steps = nested.step(inner)
        state["inner"] = inner = yield from intercept(steps, partial(self._answer, ctx))
        archives = [_evaluated(archive, count) for archive in slot.archives() if len(archive)]
        ctx.archive = Population.join(*archives) if archives else None
        return _evaluated(inner, count) or population

    def _answer(self, ctx: Context[Any], genes: Genes) -> Steps:
        """Evaluate those that are allowed, and estimate the others."""
        state = ctx.state
        if not len(genes):
            return self._extended(state["known"].take([0]), ctx).take([])
        limits = self._limits(genes, ctx)
        rows, known = _holding(limits), state["known"]
        scored = known.take(np.zeros(len(genes), np.intp))
        if len(rows):
            ctx.shared[Prechecked] = checked = genes[rows]
            scored = replaced(scored, rows, real := (yield checked))
            known += real.take(np.flatnonzero(real.violation < np.inf))
            if len(known) > _MEMORY:
                known = known.best(_MEMORY // 4) + known.take(np.arange(-_MEMORY // 2, 0))
            state["known"] = known
        if len(others := np.setdiff1d(np.arange(len(genes)), rows)):
            guessed = from_columns(
                genes[others], estimate(genes[others], known, ctx), ctx.objectives
            )
            scored = replaced(scored, others, guessed)
            if not (measured := limits < np.inf).all():  # The check said no, but not by how much.
                limits = np.where(measured, limits, 1 + distances(genes, known, ctx)[:, None])
        return self._extended(scored, ctx, limits)

    def _extended(
        self, scored: Population, ctx: Context[Any], limits: Floats | None = None
    ) -> Population:
        """These individuals, with the check's limits before their own constraints."""
        limits = self._limits(scored.genes, ctx) if limits is None else limits
        own = np.full((len(scored), ctx.objectives + ctx.layout.width), np.inf)
        columns = columns_of(scored)  # Where all have failed, it lacks the constraints.
        own[:, : columns.shape[1]] = columns
        scores, constraints = np.hsplit(own, [ctx.objectives])
        table = np.hstack([scores, limits + ctx.state["margins"], constraints])
        return evolve(from_columns(scored.genes, table, ctx.objectives), extras=scored.extras)

    def _limits(self, genes: Genes, ctx: Context[Any]) -> Floats:
        """What the check says of each individual, as numbers that hold at 0 or below."""
        rows = [_as_limits(self.allowed(x)) for x in individuals(ctx.genome.decode(genes.copy()))]
        width = ctx.shared.setdefault((Prechecked, id(self)), len(rows[0]))
        if any(len(row) != width for row in rows):
            raise ValueError("Prechecked's check must return equally many numbers each time")
        return np.array(rows)

    def _allowed_points(self, ctx: Context[Any]) -> Genes:
        """The starting points that are allowed, and others to make up a first batch."""
        wanted = max(min(_FIRST, (ctx.budget or 100) // 10), self._workers(ctx))
        found, nearest = list[Genes](), list[Population]()

        def score(genes: Genes) -> Population:
            limits = self._limits(genes, ctx)
            found.extend(genes[_holding(limits)])
            excess = np.maximum(limits, 0).sum(axis=1) + np.minimum(limits.max(axis=1), 0)
            nearest.append(from_columns(genes, -excess[:, None], 1))
            return nearest[-1]

        if ctx.starts:
            score(np.stack(ctx.starts))
            wanted = max(wanted, len(found))
            ctx.starts.clear()
        while len(found) < wanted and len(nearest) < _DRAWS // 100:
            score(ctx.genome.sample(100, ctx.rng))
        if len(found) >= wanted:
            return np.stack(found[:wanted])
        tried, given = Population.join(*nearest), found.copy()
        if len(np.unique(tried.scores)) > 2:
            for _ in search_for_free(None, score, list(tried.best(5).genes), _SEARCH, ctx):
                if len(found) > 20 * wanted:
                    break
        for _ in range(_MOST_DRAWS // 1000):
            if found:
                later = ctx.rng.permutation(np.arange(len(given), len(found)))[:wanted]
                return np.stack([*given, *(found[row] for row in later)][:wanted])
            nearest.clear()
            score(ctx.genome.sample(1000, ctx.rng))
        raise ValueError(
            f"Prechecked's check allowed none of over {_MOST_DRAWS:,} points. Give an allowed one "
            "as start=, or let the check return by how much each limit is exceeded"
        )

    def _margins(self, genes: Genes, ctx: Context[Any]) -> Floats:
        """How far inside each limit the algorithm aims, so that its probes there are allowed."""
        limits = self._limits(genes, ctx)
        if not set(NUMBERS) & set(traits_of(ctx.genome)):
            return np.zeros(limits.shape[1])
        cube = UnitCube.of(ctx, integers=False)
        points = cube.points(genes[:1])
        moved = points + _MARGIN * ctx.rng.standard_normal((10, cube.size))
        with np.errstate(invalid="ignore"):
            changes = np.ptp(self._limits(cube.genes(moved, genes), ctx), axis=0)
        smooth = changes < -limits.min(axis=0) / 100  # Not a jump, and not most of the region.
        return np.where(smooth, changes, 0.0)


def _as_limits(answer: Any) -> Floats:
    parts = answer.values() if isinstance(answer, Mapping) else answer
    parts = parts if isinstance(answer, Mapping | list | tuple) else [answer]
    arrays = [np.ravel(part) for part in parts]
    if not sum(map(len, arrays)) or any(array.dtype.kind not in "biuf" for array in arrays):
        raise ValueError(
            f"Prechecked's check must return numbers, or True or False, got {answer!r:.200}"
        )
    arrays = [np.where(a, -1, np.inf) if a.dtype == bool else a for a in arrays]
    return np.concatenate(arrays, dtype=float)


def _holding(limits: Floats) -> Indices:
    return np.flatnonzero((limits <= 0).all(axis=1))


def _evaluated(extended: Population, count: int) -> Population:
    """Those that surely reached the objective, without the check's `count` columns."""
    columns, objectives = columns_of(extended), extended.scores.shape[1]
    rows = _holding(columns[:, (own := slice(objectives, objectives + count))])
    kept = extended.take(rows)
    bare = from_columns(kept.genes, np.delete(columns[rows], own, axis=1), objectives)
    return evolve(bare, extras=kept.extras)
