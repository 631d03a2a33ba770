"""Defaults for strings of bits and letters."""

from __future__ import annotations

import math

import numpy as np

from panmix import GA, Algorithm, Genome, Operator
from panmix.defaults import Plan
from panmix.traits import traits_of
from panmix_binary import BalancedFlip, BitFlip, LetterMutation
from panmix_hybrid import Relay
from panmix_linkage import Pyramid
from panmix_operators import (
    AdaptivePenalty,
    Generational,
    IfNoisy,
    Tournament,
    Truncation,
    Uniform,
    annealer_for,
    fill_workers,
    moves_for,
)

_GENERATION = 48
_BATCH = 16
_LEAST_PASSES = 30  # Over the loci. With fewer, the pyramid has too few strings to learn from.


def operators(genome: Genome) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [Uniform(), BitFlip() if "bits" in traits_of(genome) else LetterMutation()]


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """Linkage learning, for deception, in a relay with a search for constraints and plateaus."""
    either = IfNoisy(_for_noise(genome, plan), otherwise=_for_exact_scores(genome, plan))
    return fill_workers(either, moves_for(genome).moves, plan)


def _for_noise(genome: Genome, plan: Plan) -> Algorithm:
    """A GA in which no lucky score lives on, and linkage learning if the budget allows."""
    size = min(max(round(math.sqrt(plan.evaluations or 10_000) / 2), 16), _GENERATION)
    size = _whole_rounds(size, plan)
    ga = GA(
        size=size,
        fitness=[AdaptivePenalty()],
        selection=Tournament(size=4),
        operators=[Uniform(rate=1.0), operators(genome)[1]],
        replacement=Generational(elites=0),
    )
    loci = genome.sample(1, np.random.default_rng(0)).size
    if plan.evaluations and plan.evaluations < _LEAST_PASSES * loci:
        return ga
    return Relay([ga, _pyramid(size, plan)])


def _for_exact_scores(genome: Genome, plan: Plan) -> Algorithm:
    """Bits favour the pyramid, which alone can leave a deep local optimum, over a small GA.

    Letters are more often assignments under constraints, where annealing needs most of the turns.
    """
    generation = _whole_rounds(_GENERATION, plan)
    if "bits" not in traits_of(genome):
        return Relay([_pyramid(generation, plan), annealer_for(genome, plan)], weights=[2, 6])
    ga = GA(
        size=12,
        fitness=[AdaptivePenalty()],
        selection=Tournament(size=2),
        operators=[Uniform(), BalancedFlip()],
        replacement=Truncation(children=generation),
    )
    return Relay([_pyramid(generation, plan), ga], weights=[2, 0.5])


def _pyramid(generation: int, plan: Plan) -> Pyramid:
    return Pyramid(batch=min(_whole_rounds(_BATCH, plan), 10_000), generation=generation)


def _whole_rounds(evaluations: int, plan: Plan) -> int:
    """At least so many, and as many for each worker."""
    return evaluations + -evaluations % plan.workers
