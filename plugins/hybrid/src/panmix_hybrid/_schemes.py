"""Ways to join a GA, which finds the hills, with a climber, which climbs them."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import evolve, field, frozen

from panmix import Algorithm, Context, Improver, Nested, Population, Steps, populate, together
from panmix.arrays import Indices
from panmix.fields import as_tuple, component, flag, number, probability, rule, whole
from panmix_hybrid._chart import features
from panmix_hybrid._climber import Climber, fittest, relay

_MOST_DRAWS = 30


def _put(population: Population, rows: Indices, newcomers: Population) -> Population:
    """The population with some rows replaced."""
    keep = np.arange(len(population))
    keep[rows] = len(population) + np.arange(len(rows))
    return (population + newcomers).take(keep)


def _with_best_of(archives: list[Population], population: Population) -> Population:
    """The population, with the archives' best in place of its worst if that beats them all."""
    if not archives:
        return population
    best = Population.join(*archives).best()
    if fittest(best, population.best()) is not best:
        return population
    return _put(population, population.order()[-1:], best)


@frozen
class LocalSearch:
    """Lets an improver work on a `share` of each brood, inside a GA (Hinton and Nowlan, 1987).

    It takes the `best` of the brood, or else any. Lamarckian search writes the improved genes
    back. `baldwinian` search gives an individual only the improved score, which keeps diversity;
    the run's result is still the improved individual itself.

    >>> from panmix_hybrid import GBit
    >>> LocalSearch(GBit(evaluations=50), share=0.1).baldwinian
    False
    """

    multiobjective: ClassVar = False
    improver: Improver = field(validator=component("improve"))
    share: float = field(default=0.1, validator=probability)
    best: bool = field(default=True, validator=flag)
    baldwinian: bool = field(default=False, validator=flag)

    def improve(self, population: Population, ctx: Context) -> Steps:
        # The count is rounded at random, so that small broods also get their share.
        if not (count := int(self.share * len(population) + ctx.rng.random())):
            return population
        rows = (population.order() if self.best else ctx.rng.permutation(len(population)))[:count]
        improved = yield from self.improver.improve(population.take(rows), ctx.child("improver"))
        if self.baldwinian:
            improved = evolve(improved, genes=population.genes[rows])
        return _put(population, rows, improved)


@frozen
class Sample:
    """Draws `size` individuals at random in each generation: a baseline, and a start for `Polish`.

    It counts as finished once an individual has not failed, or after 30 draws (Brooks, 1958).

    >>> from panmix import maximize
    >>> from panmix_binary import Bits
    >>> maximize(sum, Bits(3), Sample(100), generations=0, seed=1).value
    3.0
    """

    size: int = field(default=100, validator=whole(1, 1_000_000))

    def start(self, ctx: Context) -> Steps:
        population = yield from populate(self.size, ctx)
        failed = population.violation.min() == np.inf
        ctx.state["failed"] = ctx.state.get("failed", 0) + 1 if failed else 0
        return population

    def step(self, population: Population, ctx: Context) -> Steps:
        return self.start(ctx)

    def finished(self, ctx: Context) -> bool:
        """Whether going on is of no use."""
        return not 0 < ctx.state["failed"] < _MOST_DRAWS


@frozen
class Polish:
    """The batch scheme: runs an algorithm, then climbs from its `best` points (Goldberg, 1989).

    Climbing begins when the algorithm has converged, or when only a `share` of the run is left.
    The points differ, and numbers by more than `apart` of the bounds' width on some axis.
    The `climbers` work in turn, one move in each generation. The algorithm then goes on with the
    polished points. A move may try an individual for each variable, so it is quadratic in them.

    >>> from panmix import maximize
    >>> from panmix_binary import Bits
    >>> from panmix_hybrid import GBit
    >>> maximize(sum, Bits(60), Polish(Sample(10), GBit(), best=2), evaluations=150).value
    60.0
    """

    multiobjective: ClassVar = False
    revision: ClassVar = 1
    algorithm: Algorithm = field(validator=component("start", "step"))
    climbers: tuple[Climber, ...] = field(
        converter=as_tuple, validator=[component("begin", "advance"), rule(len, "one or more")]
    )
    best: int = field(default=1, validator=whole())
    share: float = field(default=0.1, validator=probability)
    apart: float = field(default=0.01, validator=number(0, 1))

    def start(self, ctx: Context) -> Steps:
        ctx.state["polished"] = False
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context) -> Steps:
        state, inner = ctx.state, Nested(self.algorithm, ctx.child("algorithm"))
        if "climbs" not in state:
            late = ctx.progress >= 1 - self.share
            ripe = not state["polished"] and inner.finished(population)
            if not (ripe or (late and not state.get("late"))):
                return (yield from inner.step(population))
            population = _with_best_of(list(inner.ctx.archives()), population)
            rows = self._distinct(population, ctx)
            climbs = [[0, self.climbers[0].begin(population.take([row]))] for row in rows]
            state |= {"rows": rows, "climbs": climbs, "late": late, "polished": False}
        moves = [relay(self.climbers, climb, ctx) for climb in state["climbs"]]
        yield from moves[0] if len(moves) == 1 else together(moves)
        points = [memory["best"] for _, memory in state["climbs"]]
        if not any(memory["climbing"] for _, memory in state["climbs"]):
            state["polished"] = True
            del state["climbs"]
        return _put(population, state["rows"] % len(population), Population.join(*points))

    def finished(self, ctx: Context) -> bool:
        """Whether the best points have been polished."""
        return bool(ctx.state["polished"])

    def _distinct(self, population: Population, ctx: Context) -> Indices:
        """The rows of the best individuals that are not too near a better one."""
        left = population.order()
        chosen: list[int] = []
        places = features(population.genes, ctx.genome)
        while len(left) and len(chosen) < self.best:
            chosen.append(left[0])
            distances = np.abs(places[left] - places[left[0]]).max(axis=1)
            left = left[distances > self.apart]
        return np.array(chosen)
