"""Searching for the trade-offs among several objectives, and judging what was found."""

from panmix_multiobjective._archive import Archived
from panmix_multiobjective._crowded import CrowdedRank, crowding_distances
from panmix_multiobjective._directed import DirectedRank, directions
from panmix_multiobjective._dominance import ParetoRank, pareto_ranks
from panmix_multiobjective._ends import PolishedEnds
from panmix_multiobjective._infeasible import InfeasibilityDriven
from panmix_multiobjective._mating import NeighbourMating
from panmix_multiobjective._measures import compromise, hypervolume, igd, thin
from panmix_multiobjective._recipes import nsga2, nsga3, vega
from panmix_multiobjective._repair import EqualityRepair
from panmix_multiobjective._scalar import GoalDistance, VectorSelection, WeightedSum
from panmix_multiobjective._surrogate import SurrogateAssisted

__all__ = [
    "Archived", "CrowdedRank", "DirectedRank", "EqualityRepair", "GoalDistance",
    "InfeasibilityDriven", "NeighbourMating", "ParetoRank", "PolishedEnds", "SurrogateAssisted",
    "VectorSelection", "WeightedSum", "compromise", "crowding_distances", "directions",
    "hypervolume", "igd", "nsga2", "nsga3", "pareto_ranks", "thin", "vega",
]  # fmt: skip
