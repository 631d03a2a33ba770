"""The travelling salesman: operators that know the distances, a solver, and TSPLIB files."""

from panmix_tsp._cities import Cities
from panmix_tsp._eax import EAX
from panmix_tsp._greedy import GreedyCrossover, ModifiedGreedyCrossover
from panmix_tsp._local import OrOpt, TwoOpt
from panmix_tsp._solve import eax_ga, solve
from panmix_tsp._tour import HasCities, Tour
from panmix_tsp._tsplib import read_tour, read_tsplib, write_tour

__all__ = [
    "EAX", "Cities", "GreedyCrossover", "HasCities", "ModifiedGreedyCrossover", "OrOpt", "Tour",
    "TwoOpt", "eax_ga", "read_tour", "read_tsplib", "solve", "write_tour",
]  # fmt: skip
