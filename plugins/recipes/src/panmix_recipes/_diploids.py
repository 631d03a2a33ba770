"""Defaults for diploid genomes."""

from __future__ import annotations

from typing import Any

from attrs import evolve

from panmix import Algorithm, Operator
from panmix_diploid import AcrossSexes, AlleleMutation, Meiosis
from panmix_operators import Generational, Uniform
from panmix_recipes._classics import plain_ga


def operators(genome: Any) -> list[Operator]:
    return [Meiosis(Uniform()), AlleleMutation()]


def algorithm(genome: Any, evaluations: int | None) -> Algorithm:
    """Diploids serve objectives that change, so nobody lives on by an old score."""
    return evolve(
        plain_ga(genome, evaluations),
        mating=AcrossSexes() if getattr(genome, "sexes", False) else None,
        replacement=Generational(elites=1),
        reevaluate=True,
    )
