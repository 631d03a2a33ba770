"""Defaults for strings whose genes carry their names."""

from __future__ import annotations

from panmix import Algorithm, Chain, Operator
from panmix.defaults import Plan, operators_for
from panmix.protocols import provides
from panmix_linkage import (
    Deletion,
    Duplication,
    Inversion,
    MarkMutation,
    OnAlleles,
    RedundantString,
    Reorderable,
    TaggedCrossover,
    TaggedString,
    Translocation,
)
from panmix_operators import plain_ga


def operators(genome: TaggedString) -> list[Operator]:
    """Those of the wrapped genome, and those that move or copy genes."""
    usual = operators_for(genome.genome)
    if provides(genome, RedundantString):
        marks = [MarkMutation()] * (genome.shows == "dominant")
        return [OnAlleles(Chain(usual)), Duplication(), Deletion(rate=0.2), *marks]
    if not provides(genome, Reorderable):
        return [OnAlleles(Chain(usual))]
    # Only a crossover that follows the evolved order gives inversion a purpose.
    mutations = [operator for operator in usual if operator.arity == 1] or usual
    moves = [Translocation()] * (len(genome.edges) > 2)
    return [TaggedCrossover(), Inversion(ends=0.25), *moves, OnAlleles(Chain(mutations))]


def algorithm(genome: TaggedString, plan: Plan) -> Algorithm:
    """A plain GA, in which the order of the genes can evolve."""
    return plain_ga(genome, plan.evaluations)
