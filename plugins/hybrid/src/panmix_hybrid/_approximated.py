"""A cheap approximation of the objective."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import (
    Algorithm,
    Asking,
    Chain,
    Context,
    Failure,
    Nested,
    Population,
    Score,
    Steps,
    individuals,
    populate,
)
from panmix.arrays import Floats, Genes
from panmix.cube import UnitCube
from panmix.defaults import operators_for
from panmix.fields import component, function, whole
from panmix.traits import traits_of
from panmix_hybrid._assisted import Assisted, Check, or_default, search_for_free
from panmix_hybrid._corrected import climb_corrected
from panmix_hybrid._estimates import columns_of, from_columns

_SAMPLE, _MOST_FLOATS = 6, 200
_AGREEMENT = 0.5  # The correlation with the objective that an approximation needs.
_SHARE = 0.1  # Of the evaluations, beyond which the approximation gets no further turn.
_NEIGHBOURS, _PATIENCE = 500, 20


@frozen
class Approximated(Assisted):
    """Multi-fidelity search: a cheap approximation proposes, and the objective verifies.

    Choose it when you have a coarse mesh, a simplified model or a sample of the data. It searches
    the approximation, and evaluates its optimum and a few random points. If the two agree on these,
    it goes on from the best: floats by a model corrected to first order (Alexandrov et al., 1998),
    and other variables by trying neighbours in the approximation's order. Then the algorithm takes
    over, with a further such turn when it has improved. Every reported score is the objective's.

    Args:
        approximation: Takes an individual, and returns a number, a `Failure`, or a `Score` with
            the objective's constraints in the same order. Its scale and offset do not matter.
        algorithm: The search on the objective itself, or None for the default.
        evaluations: The calls of the approximation in the first search of it.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> weights = np.random.default_rng(1).normal(size=60)
    >>> rough = Approximated(lambda x: x @ weights.round(1))
    >>> result = panmix.maximize(lambda x: x @ weights, Bits(60), rough, evaluations=40, seed=1)
    >>> bool((result.x == (weights > 0)).all())
    True
    """

    multiobjective: ClassVar = False
    approximation: Callable[[Any], Any] = field(validator=function)
    algorithm: Algorithm | None = field(
        default=None, validator=optional(component("start", "step"))
    )
    evaluations: int = field(default=5000, validator=whole())

    def _try_out(self, ctx: Context[Any]) -> None:
        self._columns(ctx.genome.sample(1, ctx.rng), ctx)
        super()._try_out(ctx)

    def _begin(self, ctx: Context[Any]) -> Steps:
        ctx.state.update(starts=list(ctx.starts), scale=None, spent=0, origin=None, top=False)
        return (yield from populate(max(_SAMPLE, self._workers(ctx), len(ctx.starts)), ctx))

    def _advance(self, population: Population, ctx: Context[Any]) -> Steps:
        state, best = ctx.state, population.best()
        if state["scale"] is None:
            return (yield from self._try_optimum(population, ctx))
        fresh = state["origin"] is None or best.beats(state["origin"]).item()
        if state["scale"] and fresh and state["spent"] <= _SHARE * ctx.evaluations:
            before = ctx.evaluations
            state["origin"] = found = yield from self._improve(best, ctx)
            state["spent"] += ctx.evaluations - before + 1
            return population if found is best else found + population.best(len(population) - 1)
        nested = Nested(or_default(self.algorithm, ctx), ctx.child("algorithm"))
        if (starts := state.pop("starts", None)) is None:
            return (yield from nested.step(population))
        # At a top of floats, the algorithm would only get stuck.
        if state["scale"] and not (state["top"] and _all_floats(ctx)):
            starts.extend(best.genes)
        ctx.starts.extend(starts)
        ctx.archive = best
        return (yield from nested.start())

    def _try_optimum(self, sample: Population, ctx: Context[Any]) -> Steps:
        """Evaluate the approximation's optimum, and judge the approximation."""
        best, score, check = None, partial(self._score, ctx), Check.of(ctx)
        # A check may allow so little that a search from random points would never get there.
        starts = list(sample.best().genes) if len(check.margins) else []
        for batch in search_for_free(None, score, starts, self.evaluations, ctx):
            best = (batch if best is None else best + batch).best()
        if best is not None and best.violation.item() < np.inf:
            sample += yield best.genes
        cheap, dear = self._score(ctx, sample.genes).scores[:, 0], sample.scores[:, 0]
        sound = np.isfinite(cheap) & np.isfinite(dear) & ~check.refuses(sample.genes)
        cheap, dear, scale = cheap[sound], dear[sound], 0.0
        if len(dear) > 1 and np.ptp(cheap) and np.ptp(dear):
            leads = sample.constraints is not None or sample.order()[0] == len(sample) - 1
            if np.corrcoef(cheap, dear)[0, 1] > (_AGREEMENT if leads else 0.9):
                scale = float(dear.std() / cheap.std())
        ctx.state["scale"] = scale
        return sample

    def _improve(self, best: Population, ctx: Context[Any]) -> Asking[Population]:
        if ctx.noise:
            return best
        if _has_numbers(ctx) and 0 < UnitCube.of(ctx, integers=False).size <= _MOST_FLOATS:
            cheap = partial(self._scaled, ctx)
            best, ctx.state["top"] = yield from climb_corrected(best, cheap, ctx)
        return best if _all_floats(ctx) else (yield from self._try_neighbours(best, ctx))

    def _try_neighbours(self, best: Population, ctx: Context[Any]) -> Asking[Population]:
        """Evaluate mutants in the approximation's order, until many in a row are no better."""
        mutation, slot = Chain(operators_for(ctx.genome)), ctx.child("operators")
        tried, misses = {best.genes[0].tobytes()}, 0
        while True:
            slot.population = best
            families = np.stack([best.genes.repeat(mutation.arity, 0)] * _NEIGHBOURS)
            mutants = {genes.tobytes(): genes for genes in mutation.vary(families, slot)[:, 0]}
            if not (new := [genes for key, genes in mutants.items() if key not in tried]):
                return best
            ranked = self._score(ctx, np.stack(new)).best(len(new)).genes
            for start in range(0, len(ranked), batch := self._workers(ctx)):
                scored = yield ranked[start : start + batch]
                tried.update(genes.tobytes() for genes in scored.genes)
                if scored.best().beats(best).item():
                    best, misses = scored.best(), 0
                    break
                if (misses := misses + len(scored)) >= _PATIENCE:
                    return best

    def _scaled(self, ctx: Context[Any], genes: Genes) -> Floats:
        """Constraints that the approximation lacks are 0, and left wholly to the correction."""
        columns, limits = self._columns(genes, ctx), Check.of(ctx).constraints(genes)
        own = columns[:, 1:]
        if own.shape[1] != (width := ctx.layout.width - limits.shape[1]):
            own = np.zeros((len(genes), width))
        table = np.hstack([columns[:, :1] * ctx.state["scale"], limits, own])
        return columns_of(from_columns(genes, table, 1))

    def _score(self, ctx: Context[Any], genes: Genes) -> Population:
        scores, own = np.hsplit(self._columns(genes, ctx), [1])
        return from_columns(genes, np.hstack([scores, Check.of(ctx).constraints(genes), own]), 1)

    def _columns(self, genes: Genes, ctx: Context[Any]) -> Floats:
        """The approximate score and constraints of each, in the columns that a run has."""
        rows = [_read(self.approximation(x)) for x in individuals(ctx.genome.decode(genes.copy()))]
        columns = np.full((len(rows), max(map(len, rows), default=1)), np.nan)
        for row, numbers in zip(columns, rows, strict=True):
            row[: len(numbers)] = numbers
        columns[:, 0] *= ctx.sign
        return columns


def _has_numbers(ctx: Context[Any]) -> bool:
    return bool({"reals", "mixed"} & set(traits_of(ctx.genome)))


def _all_floats(ctx: Context[Any]) -> bool:
    return _has_numbers(ctx) and not UnitCube.of(ctx).box.whole.any()


def _read(answer: Any) -> list[float]:
    if isinstance(answer, Failure):
        return [np.nan]
    score = answer if isinstance(answer, Score) else Score(answer)
    try:
        (value,), limits, gaps = map(_flat, (score.objectives, score.constraints, score.equalities))
    except (TypeError, ValueError):
        raise ValueError(
            "Approximated's approximation must return a number, a Score or a Failure, "
            f"got {answer!r:.200}"
        ) from None
    return [value, *limits, *(side * gap - score.tolerance for gap in gaps for side in (1, -1))]


def _flat(part: Any) -> list[float]:
    if isinstance(part, dict | list | tuple):
        return [
            x for own in (part.values() if isinstance(part, dict) else part) for x in _flat(own)
        ]
    return [float(x) for x in np.ravel(part)]
