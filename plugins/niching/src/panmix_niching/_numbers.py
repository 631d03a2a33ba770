"""One generation of the search for optima among numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from panmix import Asking, Context, Population, Steps, together
from panmix.arrays import Floats
from panmix.cube import UnitCube
from panmix_niching._funnels import Bottoms, is_isolated, nearest_better, ties
from panmix_niching._grid import climb_grid, grid_error
from panmix_niching._local import Ends, Searches, settle
from panmix_niching._resampling import REPEATS, SIGNIFICANT, clearly_beats, resample
from panmix_niching._schedule import MOST_SEARCHES, evaluations_left, parallel_searches
from panmix_niching._starts import choose_starts, sample
from panmix_niching._valleys import PROBES, on_own_hills, places

SAMPLES = 16  # For each search and variable, of up to 8.
_SEARCH_COST = 150  # About what a search costs for each variable.
_REMEMBERED = 1000  # The most ends, and places of restarts, by which new searches are steered.
_RUGGED = 8  # With so many local optima below the best, funnels are searched again.
_SURVEY = 10_000  # The first evaluations go to new hills, of which there may be only a few dozen.
_CUSP_SURVEY = 30_000  # So many do among cusps, which cost more, while they give new optima.
_ROUGH_TIE = 10  # A rough optimum may yet gain so many times its margin.
_CREDIT = 1.5  # Polishing and restarts get so much for each evaluation that found no top optimum.
_FREE_POLISH, _POLISH_SHARE = 10_000, 0.1  # Polishing takes at most these, and this share of all.
_REMOTE = {True: 0.15, False: 0.7}  # The share of remote starts, by the last generation's success.


def explore(optima: Population, samples: Population | None, ctx: Context[Any]) -> Steps:
    """The distinct optima, known and new. The first generation brings its `samples`."""
    generation = _Generation(optima, ctx)
    if not generation.cube.size:
        return (yield optima.genes) if samples is None else samples.best()
    if samples is not None:
        ctx.state |= {
            "paused": samples.take([]), "steps": np.zeros(0), "polishing": 0, "credit": 0.0,
            "restarts": np.zeros((0, generation.cube.size)), "success": True,
            "typical": samples.scores.item(samples.order()[len(samples) // 4]),
        }  # fmt: skip
    yield from generation.search_new_hills(samples)
    yield from generation.polish()
    surveying = len(generation.optima) > len(optima) and ctx.evaluations < _CUSP_SURVEY
    yield from generation.settle_cusps(only_best=surveying)
    if not len(ctx.state["rough"]):
        yield from generation.restart_in_funnels()
        yield from generation.polish()
        yield from generation.settle_cusps(only_best=surveying)
    return generation.optima


class _Generation:
    """The state holds the ends of paused searches, best first, each with a step size to go on.

    It also holds the genes of the optima that are still rough.
    """

    def __init__(self, optima: Population, ctx: Context[Any]) -> None:
        self.optima, self.ctx, self.state = optima, ctx, ctx.state
        self.cube = UnitCube.of(ctx, categories=True)
        self.size = 4 + int(3 * math.log(self.cube.size or 1))
        self.cost = _SEARCH_COST * self.cube.size
        self.state.setdefault("rough", optima.genes[:0])

    @property
    def ends(self) -> Population:
        ends: Population = self.optima + self.state["paused"]
        return ends.best(_REMEMBERED)

    def search_new_hills(self, samples: Population | None) -> Asking[None]:
        """While this adds to the best optima, it keeps the whole budget."""
        ctx, state, ends, known = self.ctx, self.state, self.ends, self.optima
        count, spent = parallel_searches(self.cost, ctx), ctx.evaluations
        if samples is None:
            wanted = min(SAMPLES * min(self.cube.size, 8) * count, evaluations_left(ctx) / 10 + 1)
            parents = Bottoms.among(ends, state["typical"], ctx).points
            samples = yield sample(parents, int(wanted), ctx)
        starts, steps = yield from choose_starts(
            ends, samples, count, _REMOTE[state["success"]], ctx
        )
        may_tie = yield from self._enter((yield from self._search(starts, steps, self.size)))
        if len(known):
            now, before = (ties(o, known.best(), state["typical"]) for o in (self.optima, known))
            state["success"] = may_tie or bool(now.sum() > before.sum())
        state["credit"] += 0 if state["success"] else _CREDIT * (ctx.evaluations - spent)

    def restart_in_funnels(self) -> Asking[None]:
        """Larger populations see through the ripples around a funnel's bottom."""
        ctx, state, ends, spent = self.ctx, self.state, self.ends, self.ctx.evaluations
        allowance = min(state["credit"], evaluations_left(ctx) / 2)
        if allowance <= 0 or ctx.noise or len(ends) <= _RUGGED or spent < _SURVEY:
            return
        bottoms = Bottoms.among(ends, state["typical"], ctx)
        rows, factors = bottoms.to_restart(state["restarts"], ctx)
        if not len(rows) or len(ends) - bottoms.tied.sum() < _RUGGED:
            return
        count = np.cumsum(factors * self.cost / 2).searchsorted(allowance).clip(1, MOST_SEARCHES)
        starts, factors = bottoms.points.take(rows[:count]), factors[:count]
        steps = bottoms.radii[rows[:count]] * 2 ** ctx.rng.uniform(-4, -1, len(starts))
        searches = [
            self._search(
                starts.take(own := np.flatnonzero(factors == f)), steps[own], f * self.size
            )
            for f in np.unique(factors).tolist()
        ]
        found = Ends.join(*(yield from together(searches)))
        state["credit"] -= ctx.evaluations - spent
        state["restarts"] = np.vstack([state["restarts"], places(starts.genes, ctx)])[-_REMEMBERED:]
        unmoved = (found.points.genes[:, None] == starts.genes).all(axis=2).any(axis=1)
        yield from self._enter(found.where(~unmoved))

    def polish(self) -> Asking[None]:
        """Finish paused searches: the best always, and then the isolated, within an allowance.

        Those that tie with the best optimum get one turn beyond the allowance.
        """
        ctx, state, first = self.ctx, self.state, True
        while len(paused := state["paused"]):
            allowance = _FREE_POLISH + _POLISH_SHARE * ctx.evaluations - state["polishing"]
            count = math.ceil(min(allowance, state["credit"]) / self.cost)
            if not len(self.optima) or paused.best().beats(self.optima.best()).item():
                count = max(count, 1)
            tied = np.zeros(len(paused), bool)
            if first and len(self.optima):
                tied = ties(paused, self.optima.best(), state["typical"])
            count, first = min(max(count, tied.sum()), parallel_searches(self.cost, ctx)), False
            if count < 1 or evaluations_left(ctx) < self._reserve(count, self.size):
                return
            distances = nearest_better(paused + self.optima.best(_REMEMBERED), ctx)[: len(paused)]
            order = np.argsort(~(tied | is_isolated(distances)), kind="stable")
            now, later, steps = order[:count], np.sort(order[count:]), state["steps"]
            state["paused"], state["steps"] = paused.take(later), steps[later]
            spent = ctx.evaluations
            ends = yield from self._search(paused.take(now), steps[now], self.size, pause=False)
            state["polishing"] += ctx.evaluations - spent
            state["credit"] -= ctx.evaluations - spent
            yield from self._enter(ends)

    def settle_cusps(self, only_best: bool) -> Asking[None]:
        """Finish rough optima, best first: the best always, and the others once there is credit."""
        ctx, state = self.ctx, self.state
        while len(state["rough"]):
            rough, order = {genes.tobytes() for genes in state["rough"]}, self.optima.order()
            rows = order[[genes.tobytes() in rough for genes in self.optima.genes[order]]]
            count = min(math.ceil(state["credit"] / self.cost), parallel_searches(self.cost, ctx))
            now = rows[: max(0 if only_best else count, int(order[0] in rows))]
            state["rough"] = self.optima.genes[rows]
            if not len(now) or evaluations_left(ctx) < (
                reserve := self._reserve(len(now), self.size)
            ):
                return
            state["rough"], spent = state["rough"][len(now) :], ctx.evaluations
            ends = yield from settle(self.optima.take(now), self.size, reserve, ctx)
            state["credit"] -= ctx.evaluations - spent
            self.optima = self.optima.take(np.setdiff1d(order, now))
            yield from self._enter(ends)

    def _reserve(self, count: int, size: int) -> float:
        """What it takes to stop so many searches and tell their ends apart.

        Until there is an optimum, they may use the whole budget.
        """
        tests = 3 * len(PROBES) + 4 * np.count_nonzero(self.cube.steps)
        each = 4 * size + tests + REPEATS * bool(self.ctx.noise)
        return float(each * (count + 1)) if len(self.optima) else -math.inf

    def _search(
        self, starts: Population, steps: Floats, size: int, pause: bool = True
    ) -> Asking[Ends]:
        known, hurry = self.ends if pause else self.optima, size == self.size
        searches = Searches(starts, steps, known, self.ctx, hurry)
        reserve = self._reserve(len(starts), size)
        ends = yield from searches.run(size, pause and not self.ctx.noise, reserve)
        return (yield from climb_grid(ends, self.cube))

    def _enter(self, ends: Ends) -> Asking[bool]:
        """Keep the unfinished ends for later. Of optima on one hill, only the best stays.

        Say whether there are now more optima, among them a rough one that may tie with the best.
        """
        state, unfinished = self.state, ends.where(ends.steps > 0)
        paused, steps = state["paused"] + unfinished.points, np.r_[state["steps"], unfinished.steps]
        order = paused.order()[:_REMEMBERED]
        state["paused"], state["steps"] = paused.take(order), steps[order]
        found, _, errors, rough = ends.where(ends.steps == 0)
        if not len(found):
            return False
        margins = errors + (yield from grid_error(found, self.cube))
        if self.ctx.noise:  # It may differ from hill to hill.
            found, deviations = yield from resample(found)
            margins += SIGNIFICANT * deviations
        if not len(self.optima) or found.best().beats(self.optima.best()).item():
            state["margin"] = margins.item(found.order()[0])
        pool, old = self.optima + found, len(self.optima)
        apart = yield from on_own_hills(pool, old, margins, self.ctx, 3, len(PROBES))
        self.optima = pool.take(np.flatnonzero(apart))
        rough = rough & apart[old:]
        state["rough"] = np.concatenate([state["rough"], found.genes[rough]])
        may_tie = rough & ~clearly_beats(self.optima.best(), found, _ROUGH_TIE * margins)
        return len(self.optima) > old and bool(may_tie.any())
