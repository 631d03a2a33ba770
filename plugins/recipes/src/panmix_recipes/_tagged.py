"""Defaults for strings whose genes carry their names."""

from __future__ import annotations

from typing import Any

from panmix import Algorithm, Chain, Operator
from panmix_linkage import (
    Deletion,
    Duplication,
    Inversion,
    MarkMutation,
    OnAlleles,
    TaggedCrossover,
    Translocation,
)
from panmix_recipes._classics import plain_ga
from panmix_recipes._default import operators_for


def operators(genome: Any) -> list[Operator]:
    usual = operators_for(genome.genome)
    if "redundant" in genome.traits:
        marks = [MarkMutation()] * (genome.shows == "dominant")
        return [OnAlleles(Chain(usual)), Duplication(), Deletion(rate=0.2), *marks]
    # Only a crossover that follows the evolved order gives inversion a purpose.
    mutations = [operator for operator in usual if operator.arity == 1] or usual
    moves = [Translocation()] * (genome.chromosomes > 1)
    return [TaggedCrossover(), Inversion(ends=0.25), *moves, OnAlleles(Chain(mutations))]


def algorithm(genome: Any, evaluations: int | None) -> Algorithm:
    return plain_ga(genome, evaluations)
