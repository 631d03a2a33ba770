"""The travelling salesman, read from a file of TSPLIB (Reinelt, 1991)."""

from __future__ import annotations

import os
from typing import Any

from attrs import frozen

from panmix import Algorithm, Batch, Result
from panmix.arrays import Floats
from panmix_problems import Problem
from panmix_tsp import Cities, Tour, read_tsplib, solve


@frozen(kw_only=True)
class Salesman(Problem):
    """A problem that goes to `panmix_tsp.solve`, unless it is given an algorithm.

    Args:
        objective: As for `panmix.minimize`.
        genome: The search space.
        maximize: Whether higher is better.
        objectives: How many there are, or their names, as for `panmix.minimize`.
        evaluations: The budget, when no limit is given.
        algorithm: One that knows this problem, or None for the genome's default.
        details: Gives further facts about a solution, by name.
        cities: What is to be visited.
    """

    cities: Cities

    @property
    def coordinates(self) -> Floats | None:
        """Where to draw the cities, if the file says."""
        return self.cities.coordinates

    def solve(self, algorithm: Algorithm | None = None, **options: Any) -> Result:
        return super().solve(algorithm, **options) if algorithm else solve(self.cities, **options)


def tsp(path: str | os.PathLike[str]) -> Salesman:
    """The shortest round trip through the cities of a TSPLIB file, which x counts from 0.

    Args:
        path: The file, which may be packed by gzip.
    """
    cities = read_tsplib(path)
    return Salesman(objective=Batch(cities.lengths), genome=Tour(cities), cities=cities)
