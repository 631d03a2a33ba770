"""Defaults for genomes that carry their own operator rates."""

from __future__ import annotations

from typing import Any

from panmix import Algorithm, Operator
from panmix_hybrid import SelfAdaptive
from panmix_recipes._classics import plain_ga
from panmix_recipes._default import operators_for


def operators(genome: Any) -> list[Operator]:
    return [SelfAdaptive(operators_for(genome.genome))]


def algorithm(genome: Any, evaluations: int | None) -> Algorithm:
    return plain_ga(genome, evaluations)
