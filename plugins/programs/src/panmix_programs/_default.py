"""The default search for trees."""

from __future__ import annotations

from panmix import GA, Algorithm, Genome, OneOf, Operator
from panmix.defaults import Plan, operators_for
from panmix_operators import Tournament
from panmix_programs._operators import (
    HoistMutation,
    InsertionMutation,
    PointMutation,
    SubtreeCrossover,
    SubtreeMutation,
)
from panmix_programs._size import ParetoSurvival


def operators(genome: Genome) -> list[Operator]:
    """Subtree crossover, or one of four mutations."""
    mutations = SubtreeMutation(), PointMutation(), HoistMutation(), InsertionMutation()
    return [OneOf([SubtreeCrossover(join=0.3), *mutations], [30, 10, 10, 15, 35])]


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """A GA in which the fittest trees of every size survive."""
    size = max(min((plan.evaluations or 10_000) // 20, 100), 10, 2 * plan.workers)
    return GA(
        size=size,
        selection=Tournament(size=3),
        operators=operators_for(genome),
        replacement=ParetoSurvival(children=size, rivals=60, ties=60),
    )
