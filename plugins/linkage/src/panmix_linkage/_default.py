"""Defaults for strings of bits and letters."""

from __future__ import annotations

import math
from typing import Any

from panmix import GA, Algorithm, Operator
from panmix.defaults import Plan
from panmix_binary import BalancedFlip, BitFlip, LetterMutation
from panmix_linkage import IfNoisy, Pyramid, Relay
from panmix_operators import AdaptivePenalty, Generational, Tournament, Truncation, Uniform

_GENERATION = 48


def operators(genome: Any) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [Uniform(), BitFlip() if "bits" in genome.traits else LetterMutation()]


def algorithm(genome: Any, plan: Plan) -> Algorithm:
    """The default for this kind of genome."""
    evaluations = plan.evaluations
    return IfNoisy(_for_noise(genome, evaluations), otherwise=_for_exact_scores(genome))


def _for_noise(genome: Any, evaluations: int | None) -> Algorithm:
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


def _for_exact_scores(genome: Any) -> Algorithm:
    """Linkage learning, for deception, in a relay with a small GA, for constraints and plateaus.

    Neither has a setting that depends on the budget. While neither gains, four turns in five go
    to the pyramid, which alone can leave a deep local optimum.
    """
    ga = GA(
        size=12,
        fitness=[AdaptivePenalty()],
        selection=Tournament(size=2),
        operators=[Uniform(), BalancedFlip()] if "bits" in genome.traits else operators(genome),
        replacement=Truncation(children=_GENERATION),
    )
    return Relay([Pyramid(generation=_GENERATION), ga], weights=[2, 0.5])
