"""Ways to join a GA, which finds the hills, with a climber, which climbs them."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Improver, Nested, Population, Steps, populate, together
from panmix.arrays import Indices
from panmix.fields import component, flag, number, probability, rule, whole
from panmix_hybrid._climber import Climber, advance_in_turn, as_climbers, fittest, replaced
from panmix_hybrid._features import features

_MOST_DRAWS = 30


def _with_best_of(archives: list[Population], population: Population) -> Population:
    """The population, with the archives' best in place of its worst if that beats them all."""
    if not archives:
        return population
    best = Population.join(*archives).best()
    if fittest(best, population.best()) is not best:
        return population
    return replaced(population, population.order()[-1:], best)


@frozen
class LocalSearch:
    """Memetic local search: improves some of a GA's offspring (Hinton and Nowlan, 1987).

    Choose it where children land near optima that mutation is slow to reach. A whole climb happens
    within one generation, so limit its `evaluations`.

    Args:
        improver: The local optimiser, such as a `Climber`.
        share: The share of each generation's offspring that it works on.
        best: Whether to take the best of them, or any.
        baldwinian: True gives an individual only the improved score, which keeps diversity; the
            run's result is still the improved individual. False (Lamarckian) writes the genes back.

    >>> from panmix import GA, maximize
    >>> from panmix_binary import Bits
    >>> from panmix_hybrid import GBit
    >>> memetic = GA(size=10, improver=LocalSearch(GBit(), share=0.1))
    >>> maximize(sum, Bits(60), memetic, generations=0).value
    60.0
    """

    multiobjective: ClassVar = False
    improver: Improver = field(validator=component("improve"))
    share: float = field(default=0.1, validator=probability)
    best: bool = field(default=True, validator=flag)
    baldwinian: bool = field(default=False, validator=flag)

    def improve(self, population: Population, ctx: Context) -> Steps:
        # The count is rounded at random, so that few offspring also get their share.
        if not (count := int(self.share * len(population) + ctx.rng.random())):
            return population
        rows = (population.order() if self.best else ctx.rng.permutation(len(population)))[:count]
        improved = yield from self.improver.improve(population.take(rows), ctx.child("improver"))
        if self.baldwinian:
            improved = improved.with_genes(population.genes[rows])
        return replaced(population, rows, improved)


@frozen
class Sample:
    """Random search: draws new individuals in each generation (Brooks, 1958).

    Choose it as a baseline, or as a start for `Polish`. It counts as finished once an individual
    has not failed, or after 30 draws.

    Args:
        size: How many individuals are drawn at once.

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
        return not 0 < ctx.state["failed"] < _MOST_DRAWS


@frozen
class Polish:
    """A batch hybrid: runs an algorithm, then local optimisers from its best (Goldberg, 1989).

    Choose it where the algorithm finds the right hill but is slow to reach its top. Climbing begins
    when the algorithm has converged, and again near the end of the run. It makes one move in each
    generation, and the algorithm then goes on with the polished points.

    Args:
        algorithm: The global search.
        climbers: The local optimisers. Each goes on from where the one before it ended.
        best: From how many distinct points to climb, side by side.
        share: The last climb begins when this share of the run is left.
        apart: Numbers are distinct if they differ by this share of the bounds' width on some axis.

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
        converter=as_climbers, validator=[component("begin", "advance"), rule(len, "one or more")]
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
            converged = not state["polished"] and inner.finished(population)
            if not (converged or (late and not state.get("late"))):
                return (yield from inner.step(population))
            population = _with_best_of(list(inner.ctx.archives()), population)
            rows = self._distinct(population, ctx)
            climbs = [[0, self.climbers[0].begin(population.take([row]))] for row in rows]
            state |= {"rows": rows, "climbs": climbs, "late": late, "polished": False}
        moves = [advance_in_turn(self.climbers, climb, ctx) for climb in state["climbs"]]
        yield from moves[0] if len(moves) == 1 else together(moves)
        points = [memory["best"] for _, memory in state["climbs"]]
        if not any(memory["climbing"] for _, memory in state["climbs"]):
            state["polished"] = True
            del state["climbs"]
        return replaced(population, state["rows"] % len(population), Population.join(*points))

    def finished(self, ctx: Context) -> bool:
        return bool(ctx.state["polished"])

    def _distinct(self, population: Population, ctx: Context) -> Indices:
        """The rows of the best individuals that are not too near a better one."""
        left = population.order()
        chosen: list[int] = []
        points = features(population.genes, ctx)
        while len(left) and len(chosen) < self.best:
            chosen.append(left[0])
            distances = np.abs(points[left] - points[left[0]]).max(axis=1)
            left = left[distances > self.apart]
        return np.array(chosen)
