"""Local searches by CMA-ES, side by side, which stop early where they can find nothing new."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from panmix import Asking, Context, Population, Steps
from panmix.arrays import Floats, Indices, Mask
from panmix.cube import UnitCube
from panmix_hybrid import QuasiNewton, SearchDistribution
from panmix_niching._bowls import bottoms
from panmix_niching._schedule import evaluations_left
from panmix_niching._valleys import active_axes, places, yardsticks

COARSE, _FINE = 1e-3, 1e-7  # Step sizes in the unit cube.
_LANDING = COARSE / 2
_RESTART = 1e-6  # The step size with which a doubtful optimum is checked.
_SETTLED = 1e-9  # Scores have settled when their spread is this share of that at the coarse step.
_CUSP = 1e4  # At a cusp, fine steps leave a spread of so many times that.
_CLOSING = 0.35  # A search stops at this share of its first distance from a better point.
_HOPELESS = 0.01  # It pauses when its spread is this share of its gap to the best score.
_ERROR = 1000  # An optimum's score is good to so many times its least lead over the second best.
_BLURRED = 6  # A search ends after so many checks at which noise explains the spread.
_WINDOW = 4  # So many iterations pass between two checks of these rules.
_SQP = QuasiNewton(reach=0.01)


class Ends(NamedTuple):
    """Where searches ended.

    Attributes:
        points: The individuals.
        steps: The step size with which to go on from each, or 0 at an optimum.
        errors: How much the scores next to each optimum differ from its own.
        rough: Which optima are cusps whose scores have not settled yet.
    """

    points: Population
    steps: Floats
    errors: Floats
    rough: Mask

    @staticmethod
    def join(*parts: Ends) -> Ends:
        points, *arrays = zip(*parts, strict=True)
        return Ends(Population.join(*points), *map(np.concatenate, arrays))

    def where(self, wanted: Mask) -> Ends:
        rows = np.flatnonzero(wanted)
        return Ends(self.points.take(rows), self.steps[rows], self.errors[rows], self.rough[rows])


def replaced(some: Population, rows: Indices, others: Population, which: Indices) -> Population:
    """`some`, with its `rows` taken from the rows `which` of `others`."""
    sources = np.arange(len(some))
    sources[rows] = len(some) + np.arange(len(rows))
    return (some + others.take(which)).take(sources)


class Searches:
    """A search from each of the `starts`, with its own first step size. Categories do not move.

    A search is dropped when it comes close to a better one, or to a better `known` point. In a
    `hurry`, one that has located a cusp ends there: the last digits would cost as much again.
    """

    def __init__(
        self,
        starts: Population,
        steps: Floats,
        known: Population,
        ctx: Context[Any],
        hurry: bool = False,
    ) -> None:
        self._starts, self._steps, self._known, self._ctx = starts, steps, known, ctx
        self._cube = cube = UnitCube.of(ctx, categories=True)
        self._axes = np.flatnonzero(~cube.box.unordered[cube.axes])
        self._finest = np.maximum(cube.steps / 10, cube.resolution)[self._axes]
        self._origins = places((starts + known).genes, ctx)
        self._active = active_axes(starts.genes, ctx)[:, self._axes]
        self._places = self._origins.copy()
        self._best, self._last, self._best_steps = starts, starts, steps.copy()
        self._hurry = hurry and not (ctx.noise or cube.steps.any())
        self._dropped, self._paused, self._sure, self._rough = np.zeros((4, len(starts)), bool)
        self._blurred = np.zeros(len(starts), int)
        self._tolerances, self._errors = np.full(len(starts), np.nan), np.zeros(len(starts))

    def run(self, size: int | None, pause: bool, reserve: float) -> Asking[Ends]:
        """Search with populations of this `size`, and give the ends of those not dropped.

        With `pause`, those that will stay far below the best score end unfinished. All do so when
        only `reserve` evaluations are left.
        """
        rows = np.arange(len(self._starts))
        if not len(self._axes):
            return Ends(self._starts, 0 * self._steps, self._errors, self._rough)
        means = self._origins[rows][:, self._axes]
        normal = SearchDistribution.around(means, self._steps[:, None], size)
        while len(rows):
            (spreads, leads), blocked = np.empty((2, _WINDOW, len(rows))), np.zeros(len(rows), bool)
            drawn, costs = [], []
            for turn in range(_WINDOW):
                drawn.append(normal.ask(self._ctx.rng))
                scored = yield from self._evaluate(drawn[-1], rows)
                costs.append(-scored.scores.reshape(len(rows), -1))
                normal.tell(scored)
                leaders, (leads[turn], spreads[turn]) = _leaders(scored, normal.size)
                blocked |= scored.violation.reshape(len(rows), -1).any(axis=1)
                won = scored.take(leaders).beats(self._best.take(rows)) | bool(self._ctx.noise)
                if won.any():
                    self._best = replaced(self._best, rows[won], scored, leaders[won])
                    self._best_steps[rows[won]] = normal.deviations[won].max(axis=1)
            self._last = replaced(self._last, rows, scored, leaders)
            self._places[np.ix_(rows, self._axes)] = np.where(self._active[rows], normal.mean, 0.5)
            self._errors[rows] = _ERROR * np.nan_to_num(leads.min(axis=0), posinf=0)
            ended = self._have_converged(rows, normal, spreads, blocked)
            self._dropped[rows] = self._are_closing_in(rows)
            late = evaluations_left(self._ctx) < reserve
            self._paused[rows] = ~ended & (late | (pause & self._are_hopeless(rows, spreads)))
            going = ~(ended | self._dropped[rows] | self._paused[rows])
            self._leap(normal, rows, going & ~blocked, np.hstack(drawn), np.hstack(costs))
            if not going.all():
                rows, normal = rows[going], normal.take(going)
        return (yield from self._ends())

    def _evaluate(self, ordered: Floats, rows: Indices) -> Steps:
        points = ordered.reshape(-1, len(self._axes))
        if len(self._axes) < self._cube.size:
            points, moved = self._origins[rows].repeat(ordered.shape[1], axis=0), points
            points[:, self._axes] = moved
        return (yield self._cube.genes(points))

    def _leap(
        self, normal: SearchDistribution, rows: Indices, free: Mask, drawn: Floats, costs: Floats
    ) -> None:
        """In a smooth bowl, go straight to the bottom, and on with much smaller steps.

        It lands first at the coarse step, whose scores set the tolerance of the search.
        """
        if self._ctx.noise or self._cube.steps.any() or not len(own := np.flatnonzero(free)):
            return
        least, factors = bottoms(drawn[own], costs[own])
        lengths = yardsticks(self._places[rows[own]], self._cube)[:, self._axes]
        coarse = (_LANDING * lengths / normal.deviations[own]).min(axis=1)
        factors = np.maximum(factors, coarse * np.isnan(self._tolerances[rows[own]]))
        leaps = (factors < 1) & ((least >= 0) & (least <= 1)).all(axis=1)
        normal.narrow(own[leaps], least[leaps], factors[leaps])

    def _have_converged(
        self, rows: Indices, normal: SearchDistribution, spreads: Floats, blocked: Mask
    ) -> Mask:
        """Both the steps and the scores must be fine, since a cusp needs finer steps than a bowl.

        CMA-ES can also stall, or shrink too early at a constraint: then it is not sure.
        """
        deviations, least = normal.deviations * self._active[rows], spreads.min(axis=0)
        lengths = yardsticks(self._places[rows], self._cube)[:, self._axes]
        coarse = (deviations < COARSE * lengths).all(axis=1)
        first = np.isnan(self._tolerances[rows]) & coarse
        self._tolerances[rows[first]] = _SETTLED * least[first]
        fine = np.asarray((deviations < np.maximum(_FINE * lengths, self._finest)).all(axis=1))
        self._sure[rows] = fine & ~blocked
        ended = normal.converged | (fine & (least <= self._tolerances[rows]))
        if self._hurry:
            rough = self._sure[rows] & ~ended & (least > _CUSP * self._tolerances[rows])
            self._rough[rows], self._errors[rows[rough]] = rough, 2 * least[rough]
            ended |= rough
        if self._last.constraints is not None and not self._ctx.noise:  # Gradients do better now.
            ended |= coarse & blocked & (self._steps[rows] > _RESTART)
        if noise := self._ctx.noise:
            self._blurred[rows] += spreads.mean(axis=0) < 2 * noise
            ended |= self._blurred[rows] >= _BLURRED
        return np.asarray(ended)

    def _scores(self) -> Floats:
        """The best of each search and of the known points, or -inf if it is not feasible."""
        everyone = self._best + self._known
        return np.where(everyone.violation > 0, -np.inf, everyone.scores[:, 0])

    def _are_closing_in(self, rows: Indices) -> Mask:
        from scipy.spatial.distance import cdist

        scores = self._scores()
        scores[: len(self._starts)] -= 3 * (self._ctx.noise or 0.0)  # Their best is partly luck.
        now, then = (cdist(points[rows], points) for points in (self._places, self._origins))
        return np.asarray(((now < _CLOSING * then) & (scores > scores[rows, None])).any(axis=1))

    def _are_hopeless(self, rows: Indices, spreads: Floats) -> Mask:
        with np.errstate(invalid="ignore", over="ignore"):
            gaps = self._scores().max() - self._last.scores[rows, 0]
        hopeless: Mask = spreads.max(axis=0) < _HOPELESS * gaps
        return hopeless

    def _follow_constraints(self, last: Population) -> Steps:
        """CMA-ES stalls along a constraint, above all an equality, where SQP goes on."""
        rows = np.flatnonzero(~(self._sure | self._paused | self._dropped))
        improved = yield from _SQP.improve(last.take(rows), self._ctx.child("gradients"))
        return replaced(last, rows, improved, np.arange(len(rows)))

    def _ends(self) -> Asking[Ends]:
        """A search that passed a better point than it converged to has both as its ends."""
        best, last, paused = self._best, self._last, self._paused
        if self._ctx.noise:
            centres = yield self._cube.genes(self._places[: len(best)])
            sound = np.flatnonzero(centres.violation <= best.violation)
            points = replaced(best, sound, centres, sound)
            ends = Ends(points, paused * self._best_steps, 0 * self._errors, self._rough)
            return ends.where(~self._dropped)
        here, there = places(last.genes, self._ctx), places(best.genes, self._ctx)
        restart = _RESTART * yardsticks(here, self._cube).min(axis=1)
        passed = best.beats(last) & (np.abs(here - there).max(axis=1) > 10 * restart)
        last = replaced(last, same := np.flatnonzero(~passed), best, same)
        if last.constraints is not None:
            last = yield from self._follow_constraints(last)
        moved = np.abs(places(last.genes, self._ctx) - self._origins[: len(best)]).max(axis=1)
        confirmed = self._sure | ((self._steps <= _RESTART) & (moved < 100 * restart))
        converged = Ends(last, np.where(confirmed, 0.0, restart), self._errors, self._rough)
        steps = np.where(paused, self._best_steps, np.minimum(self._best_steps, self._steps) / 10)
        unfinished = converged._replace(points=best, steps=steps).where(
            (passed | paused) & ~self._dropped
        )
        return Ends.join(converged.where(~paused & ~self._dropped), unfinished)


def converge(one: Population, ctx: Context[Any]) -> Steps:
    """Search from one individual, and again from where that ends, until it is at an optimum."""
    steps = np.array([10 * COARSE])
    while steps.item():
        ends = yield from Searches(one, steps, one.take([]), ctx).run(None, False, -np.inf)
        one, steps = ends.points.take(row := ends.points.order()[:1]), ends.steps[row]
    return one


def settle(cusps: Population, size: int, reserve: float, ctx: Context[Any]) -> Asking[Ends]:
    """Go on from rough optima to full precision. They stay optima if the budget ends first."""
    lengths = yardsticks(places(cusps.genes, ctx), UnitCube.of(ctx, categories=True)).min(axis=1)
    searches = Searches(cusps, _FINE * lengths, cusps.take([]), ctx)
    yield from searches.run(size, False, reserve)
    return Ends(searches._best, 0 * lengths, searches._errors, searches._rough)


def _leaders(scored: Population, size: int) -> tuple[Indices, Floats]:
    """The row of each search's best, and its leads over the second and the median, if feasible."""
    scores, violation = scored.scores[:, 0], scored.violation
    order = np.lexsort((-scores.reshape(-1, size), violation.reshape(-1, size)))
    rows = order[:, [0, 1, size // 2]].T + np.arange(0, len(scores), size)
    with np.errstate(invalid="ignore", over="ignore"):
        return rows[0], np.where(
            violation[rows[1:]] > 0, np.inf, scores[rows[0]] - scores[rows[1:]]
        )
