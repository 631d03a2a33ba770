"""Defaults for genomes that carry their own operator rates."""

from __future__ import annotations

from typing import Any

from panmix import Algorithm, Operator
from panmix.defaults import Plan, operators_for
from panmix_hybrid import SelfAdaptive
from panmix_operators import plain_ga


def operators(genome: Any) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [SelfAdaptive(operators_for(genome.genome))]


def algorithm(genome: Any, plan: Plan) -> Algorithm:
    """The default for this kind of genome."""
    evaluations = plan.evaluations
    return plain_ga(genome, evaluations)
