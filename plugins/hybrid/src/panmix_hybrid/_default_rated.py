"""Defaults for genomes that carry their own operator rates."""

from __future__ import annotations

from panmix import Algorithm, Operator
from panmix.defaults import Plan, operators_for
from panmix_hybrid import CarriesRates, SelfAdaptive
from panmix_operators import plain_ga


def operators(genome: CarriesRates) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [SelfAdaptive(operators_for(genome.genome))]


def algorithm(genome: CarriesRates, plan: Plan) -> Algorithm:
    """The default for this kind of genome."""
    return plain_ga(genome, plan.evaluations)
