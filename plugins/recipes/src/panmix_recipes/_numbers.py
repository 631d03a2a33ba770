"""Defaults for numbers."""

from __future__ import annotations

from typing import Any

from panmix import Algorithm, Operator
from panmix_binary import BitFlip
from panmix_operators import Uniform
from panmix_real import SBX, Polynomial
from panmix_recipes._classics import plain_ga


def operators(genome: Any) -> list[Operator]:
    return [Uniform(), BitFlip()] if "bits" in genome.traits else [SBX(), Polynomial()]


def algorithm(genome: Any, evaluations: int | None) -> Algorithm:
    return plain_ga(genome, evaluations)
