"""The default for composite genomes: annealing of all parts, and climbs of the real numbers."""

from __future__ import annotations

import math
from typing import ClassVar

from attrs import frozen

from panmix import (
    Algorithm,
    Context,
    Genome,
    Nested,
    Operator,
    Population,
    Steps,
    check_fit,
    intercept,
    vary,
)
from panmix.arrays import Genes
from panmix.cube import UnitCube
from panmix.defaults import Plan
from panmix.protocols import provides
from panmix.traits import Bounded
from panmix_hybrid._climber import Climber, fittest
from panmix_hybrid._nested_moves import moves_of_parts, nested_moves
from panmix_hybrid._newton import MOST_VARIABLES, QuasiNewton
from panmix_operators import Creep, discrete_default, fill_workers
from panmix_real import Composite, OnPart, Part, numeric_part

_LEAST_SHARE, _MOST_SHARE = 0.05, 0.5  # Of the evaluations, for climbs that do not and do pay.
_LATE = 0.95  # From this progress on, a climb has every turn that it can use.
_MOVES = 4  # Of a climb, in one generation.
_KICKS = 3


def algorithm(genome: Composite, plan: Plan) -> Algorithm:
    """Annealing by the moves of each part, and climbs if there are real numbers."""
    moves = moves_of_parts(genome)
    search = discrete_default(genome, plan, moves)
    numbers = numeric_part(genome)
    reals = numbers and provides(numbers.genome, Bounded) and UnitCube(numbers.genome, False).size
    if reals and reals <= MOST_VARIABLES:
        kicks = tuple(m for m in moves.moves if m.arity == 1 and not _is_real_step(m))
        return fill_workers(ClimbingReals(search, QuasiNewton(), kicks), moves.moves, plan)
    return search


def for_lists(genome: Genome, plan: Plan) -> Algorithm:
    """Annealing by the moves of the items, and by those of the list."""
    return discrete_default(genome, plan, nested_moves(genome))


def _is_real_step(move: Operator) -> bool:
    if isinstance(move, OnPart):
        return _is_real_step(move.operators[0])
    return isinstance(move, Creep) and not move.integers


@frozen
class ClimbingReals:
    """Runs an algorithm on a composite genome, and climbs the real numbers of its best.

    Once that is climbed, it climbs from neighbours that one of the `kicks` makes, since a discrete
    change often pays only after the reals have followed. The climber has up to half of the
    evaluations while it gains more for each than the algorithm does. Under noise it has none.
    """

    multiobjective: ClassVar = False
    algorithm: Algorithm
    climber: Climber
    kicks: tuple[Operator, ...]

    def check(self, ctx: Context[Composite]) -> None:
        check_fit(self.algorithm, ctx)
        check_fit(self.climber, Context(_numbers(ctx).genome))

    def start(self, ctx: Context[Composite]) -> Steps:
        ctx.state.update(record=None, since=0, credit=0.0, share=_MOST_SHARE / 4)
        return Nested(self.algorithm, ctx.child("algorithm")).start()

    def step(self, population: Population, ctx: Context[Composite]) -> Steps:
        state, best, before = ctx.state, population.best(), ctx.evaluations
        fresh = fittest(best, state["record"]) is best
        unfinished = fresh or state["climb"]["climbing"]
        earned = state["credit"] > 0 and (unfinished or self.kicks)
        late = ctx.progress >= _LATE and (fresh or (unfinished and not state["kicked"]))
        if ctx.noise or not (earned or late):
            population = yield from Nested(self.algorithm, ctx.child("algorithm")).step(population)
            income = (ctx.evaluations - before) * state["share"] / (1 - state["share"])
            state["credit"] = min(state["credit"], 0) + income
            return population
        if fresh or not unfinished:
            ctx.population = population
            self._begin(best if fresh else (yield from self._kick(best, ctx)), not fresh, ctx)
        found = fittest((yield from self._climb(ctx)), best)
        spent = max(ctx.evaluations - before, 1)
        ended = spent > _KICKS and not state["climb"]["climbing"]
        if state["record"] is not None and (found is not best or ended):
            rival = _gain(state["record"], best) / max(before - state["since"], 1)
            share = state["share"] * (2 if _gain(best, found) > rival * spent else 0.8)
            state["share"] = min(max(share, _LEAST_SHARE), _MOST_SHARE)
        state.update(record=found, since=ctx.evaluations, credit=state["credit"] - spent)
        return population if found is best else found + population.best(len(population) - 1)

    def _kick(self, best: Population, ctx: Context[Composite]) -> Steps:
        """A neighbour, if possible one that scores differently."""
        which = int(ctx.rng.integers(len(self.kicks)))
        genes = best.genes.repeat(_KICKS, 0)[:, None]
        tried = yield vary(self.kicks[which], genes, ctx.child(which))[:, 0]
        differs = (tried.scores != best.scores)[:, 0] | (tried.violation != best.violation)
        return tried.take([int(differs.argmax())])

    def _begin(self, base: Population, kicked: bool, ctx: Context[Composite]) -> None:
        climb = self.climber.begin(base.with_genes(_numbers(ctx).take(base.genes)))
        if kicked and base.standing() == ctx.state["record"].standing():
            climb["climbing"] = False
        ctx.state.update(base=base, climb=climb, kicked=kicked)

    def _climb(self, ctx: Context[Composite]) -> Steps:
        """A few moves of the climb under way. Gives the best individual that they saw."""
        part, base = _numbers(ctx), ctx.state["base"]
        found: Population = base

        def in_the_whole(numbers: Genes) -> Steps:
            nonlocal found
            part.put(genes := base.genes.repeat(len(numbers), 0), numbers)
            scored = yield genes
            found = fittest(scored, found)
            return scored.with_genes(numbers)

        for _ in range(_MOVES):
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
