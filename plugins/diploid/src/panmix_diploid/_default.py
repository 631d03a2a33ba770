"""Defaults for diploid genomes."""

from __future__ import annotations

from panmix import Algorithm, Operator, altered
from panmix.defaults import Plan
from panmix_diploid import AcrossSexes, AlleleMutation, Diploid, Meiosis
from panmix_operators import Generational, Uniform, plain_ga


def operators(genome: Diploid) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [Meiosis(Uniform()), AlleleMutation()]


def algorithm(genome: Diploid, plan: Plan) -> Algorithm:
    """Diploids serve objectives that change, so nobody lives on by an old score."""
    return altered(
        plain_ga(genome, plan.evaluations),
        mating=AcrossSexes() if genome.sexes else None,
        replacement=Generational(elites=1),
        reevaluate=True,
    )
