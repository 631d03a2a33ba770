"""Defaults for diploid genomes."""

from __future__ import annotations

from typing import Any

from attrs import evolve

from panmix import Algorithm, Operator
from panmix.defaults import Plan
from panmix_diploid import AcrossSexes, AlleleMutation, Meiosis
from panmix_operators import Generational, Uniform, plain_ga


def operators(genome: Any) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [Meiosis(Uniform()), AlleleMutation()]


def algorithm(genome: Any, plan: Plan) -> Algorithm:
    """Diploids serve objectives that change, so nobody lives on by an old score."""
    evaluations = plan.evaluations
    return evolve(
        plain_ga(genome, evaluations),
        mating=AcrossSexes() if getattr(genome, "sexes", False) else None,
        replacement=Generational(elites=1),
        reevaluate=True,
    )
