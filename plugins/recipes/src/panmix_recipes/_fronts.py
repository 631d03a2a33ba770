"""The default for several objectives, on any genome."""

from __future__ import annotations

from panmix import Algorithm, Genome
from panmix_multiobjective import nsga2, nsga3
from panmix_recipes._default import operators_for


def algorithm(genome: Genome, objectives: int, evaluations: int | None) -> Algorithm:
    return (nsga2 if objectives < 4 else nsga3)(100, operators_for(genome))
