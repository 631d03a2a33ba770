"""Searching for the trade-offs among several objectives, and judging what was found."""

from panmix_multiobjective._crowded import CrowdedRank, crowding_distances
from panmix_multiobjective._directed import DirectedRank, directions
from panmix_multiobjective._dominance import ParetoRank, pareto_ranks
from panmix_multiobjective._recipes import nsga2, nsga3, vega
from panmix_multiobjective._scalar import GoalDistance, VectorSelection, WeightedSum

__all__ = [
    "CrowdedRank", "DirectedRank", "GoalDistance", "ParetoRank", "VectorSelection", "WeightedSum",
    "crowding_distances", "directions", "nsga2", "nsga3", "pareto_ranks", "vega",
]  # fmt: skip
