"""Defaults for strings whose genes carry their names."""

from __future__ import annotations

from typing import Any

from panmix import Algorithm, Chain, Operator
from panmix.defaults import Plan, operators_for
from panmix_linkage import (
    Deletion,
    Duplication,
    Inversion,
    MarkMutation,
    OnAlleles,
    TaggedCrossover,
    Translocation,
)
from panmix_operators import plain_ga


def operators(genome: Any) -> list[Operator]:
    """The usual operators for this kind of genome."""
    usual = operators_for(genome.genome)
    if "redundant" in genome.traits:
        marks = [MarkMutation()] * (genome.shows == "dominant")
        return [OnAlleles(Chain(usual)), Duplication(), Deletion(rate=0.2), *marks]
    # Only a crossover that follows the evolved order gives inversion a purpose.
    mutations = [operator for operator in usual if operator.arity == 1] or usual
    moves = [Translocation()] * (genome.chromosomes > 1)
    return [TaggedCrossover(), Inversion(ends=0.25), *moves, OnAlleles(Chain(mutations))]


def algorithm(genome: Any, plan: Plan) -> Algorithm:
    """The default for this kind of genome."""
    evaluations = plan.evaluations
    return plain_ga(genome, evaluations)
