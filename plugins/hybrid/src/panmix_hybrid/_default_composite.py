"""The default for composite genomes: annealing of all parts, and climbs of the real numbers."""

from __future__ import annotations

import math
from typing import ClassVar

from attrs import evolve, frozen

from panmix import Algorithm, Context, Nested, Operator, Population, Steps, check_fit, intercept
from panmix.arrays import Genes
from panmix.cube import UnitCube
from panmix.defaults import Plan
from panmix.protocols import provides
from panmix.traits import Bounded
from panmix_hybrid._climber import Climber, fittest
from panmix_hybrid._newton import QuasiNewton
from panmix_operators import MoveSet, annealer_for, moves_for
from panmix_real import Composite, OnPart, Part, numeric_part

_LEAST_SHARE, _MOST_SHARE = 0.03, 0.5  # Of the evaluations, for climbs that do not and do pay.
_LATE = 0.95  # From this progress on, a climb has every turn that it can use.
_LEAST_MOVES = 4  # A climb is judged on this many moves.


def algorithm(genome: Composite, plan: Plan) -> Algorithm:
    """Each part keeps its own moves, and a larger part gets more tries at first."""
    moves: list[Operator] = []
    weights: list[float] = []
    sets = [moves_for(part.genome, part.given) for part in genome.parts]
    for part, own in zip(genome.parts, sets, strict=True):
        moves += (OnPart(part.path, move) for move in own.moves)
        weights += (weight * math.sqrt(len(part.columns)) for weight in own.weights)
    annealer = annealer_for(genome, plan, MoveSet(moves, weights, all(s.combine for s in sets)))
    numbers = numeric_part(genome)
    if numbers and provides(numbers.genome, Bounded) and UnitCube(numbers.genome, False).size:
        return ClimbingReals(annealer, QuasiNewton())
    return annealer


@frozen
class ClimbingReals:
    """Runs an algorithm on a composite genome, and climbs the real numbers of its best.

    The two take turns. The climber has up to half of the evaluations while it gains more for each
    than the algorithm does, and few otherwise. Under noise it has none.
    """

    multiobjective: ClassVar = False
    algorithm: Algorithm
    climber: Climber

    def check(self, ctx: Context[Composite]) -> None:
        check_fit(self.algorithm, ctx)
        check_fit(self.climber, Context(_numbers(ctx).genome))

    def start(self, ctx: Context[Composite]) -> Steps:
        ctx.state.update(climb=None, base=None, credit=0.0, share=_LEAST_SHARE)
        ctx.state.update(since=ctx.evaluations, score=None)
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context[Composite]) -> Steps:
        state, best, before = ctx.state, population.best(), ctx.evaluations
        fresh = state["base"] is None or fittest(best, state["base"]) is best
        due = state["credit"] > 0 or ctx.progress >= _LATE
        if ctx.noise or not due or not (fresh or state["climb"]["climbing"]):
            population = yield from Nested(self.algorithm, ctx.child("algorithm")).step(population)
            earned = (ctx.evaluations - before) * state["share"] / (1 - state["share"])
            state["credit"] = min(state["credit"], 0) + earned
            return population
        found = yield from self._climb(best, fresh, ctx)
        state["credit"] -= ctx.evaluations - before
        if (old := state["score"]) is not None:
            rival = _gain(old, best) / max(before - state["since"], 1)
            pays = _gain(best, found) > rival * (ctx.evaluations - before)
            share = state["share"] * (2 if pays else 1 / 4)
            state["share"] = min(max(share, _LEAST_SHARE), _MOST_SHARE)
        state.update(base=found, score=found, since=ctx.evaluations)
        return found + population.best(len(population) - 1) if found is not best else population

    def _climb(self, best: Population, fresh: bool, ctx: Context[Composite]) -> Steps:
        """A few moves from the best, which start a new climb if the last one did not find it."""
        part, found = _numbers(ctx), best
        if fresh:
            ctx.state["climb"] = self.climber.begin(evolve(best, genes=part.take(best.genes)))

        def in_the_whole(numbers: Genes) -> Steps:
            nonlocal found
            part.put(genes := best.genes.repeat(len(numbers), 0), numbers)
            scored = yield genes
            found = fittest(scored, found)
            return evolve(scored, genes=numbers)

        for _ in range(_LEAST_MOVES):
            move = self.climber.advance(ctx.state["climb"], ctx.child("climber", part.genome))
            yield from intercept(move, in_the_whole)
        return found


def _numbers(ctx: Context[Composite]) -> Part:
    if Part not in ctx.scratch:
        ctx.scratch[Part] = numeric_part(ctx.genome)
    part: Part = ctx.scratch[Part]
    return part


def _gain(old: Population, new: Population) -> float:
    """How much better the second is. Less violation outweighs any score."""
    if new.violation.item() < old.violation.item():
        return math.inf
    return max(float(new.scores.item() - old.scores.item()), 0.0)
