"""The default for several objectives, on any genome."""

from __future__ import annotations

import math

from panmix import GA, Algorithm, Chain, Genome, OneOf, Operator
from panmix.defaults import Plan, operators_for
from panmix.protocols import SuggestingOperators, provides
from panmix.traits import traits_of
from panmix_multiobjective._archive import Archived
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._directed import directions
from panmix_multiobjective._recipes import nsga2, nsga3
from panmix_operators import Tournament, Truncation
from panmix_real import SBX, Differential, MultiScale, Polynomial

_USUAL_BUDGET = 25_000


def _for_numbers() -> list[Operator]:
    """Mostly gene by gene, with steps both wide and fine, and in part along the population."""
    mutation = OneOf([Polynomial(), MultiScale(least=1e-3)])
    genewise = Chain([SBX(rate=1.0, eta=20.0), mutation])
    return [OneOf([genewise, Differential(rate=1.0, scale=0.5, greed=1.0)], weights=[3, 1])]


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """NSGA-III for four or more objectives; else a small NSGA-II, whose archive fills the front."""
    objectives, evaluations = plan.objectives, plan.evaluations
    numbers = {"reals", "mixed"} & set(traits_of(genome))
    own = provides(genome, SuggestingOperators)
    operators = _for_numbers() if numbers and not own else operators_for(genome)
    root = math.sqrt(evaluations or _USUAL_BUDGET)
    if objectives > 3:
        return nsga3(len(directions(objectives, min(max(round(root), 12), 500))), operators)
    size = min(max(round(root / (4 if numbers else 2.5)), 12), 200)
    return Archived(nsga2(size, operators), size=max(100, 2 * size))


def usual_parts(genome: Genome, plan: Plan) -> Algorithm:
    """What a GA with several objectives takes for the parts that were left out."""
    return GA(fitness=[CrowdedRank()], selection=Tournament(size=2), replacement=Truncation())
