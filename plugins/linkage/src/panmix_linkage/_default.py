"""Defaults for strings of bits and letters."""

from __future__ import annotations

import math

from panmix import GA, Algorithm, Genome, Operator
from panmix.defaults import Plan
from panmix.traits import traits_of
from panmix_binary import BalancedFlip, BitFlip, LetterMutation
from panmix_hybrid import Relay
from panmix_linkage import IfNoisy, Pyramid
from panmix_operators import AdaptivePenalty, Generational, Tournament, Truncation, Uniform

_GENERATION = 48


def operators(genome: Genome) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [Uniform(), BitFlip() if "bits" in traits_of(genome) else LetterMutation()]


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """The default for this kind of genome."""
    evaluations = plan.evaluations
    return IfNoisy(_for_noise(genome, evaluations), otherwise=_for_exact_scores(genome))


def _for_noise(genome: Genome, evaluations: int | None) -> Algorithm:
    """A GA in which no lucky score lives on, with half the turns left for linkage learning."""
    size = min(max(round(math.sqrt(evaluations or 10_000) / 2), 16), _GENERATION)
    ga = GA(
        size=size,
        fitness=[AdaptivePenalty()],
        selection=Tournament(size=4),
        operators=[Uniform(rate=1.0), operators(genome)[1]],
        replacement=Generational(elites=0),
    )
    return Relay([ga, Pyramid(generation=size)])


def _for_exact_scores(genome: Genome) -> Algorithm:
    """Linkage learning, for deception, in a relay with a small GA, for constraints and plateaus.

    Neither has a setting that depends on the budget. While neither gains, four turns in five go
    to the pyramid, which alone can leave a deep local optimum.
    """
    ga = GA(
        size=12,
        fitness=[AdaptivePenalty()],
        selection=Tournament(size=2),
        operators=[Uniform(), BalancedFlip()] if "bits" in traits_of(genome) else operators(genome),
        replacement=Truncation(children=_GENERATION),
    )
    return Relay([Pyramid(generation=_GENERATION), ga], weights=[2, 0.5])
