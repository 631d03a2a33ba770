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
    """A problem that goes to `panmix_tsp.solve`, unless it is given an algorithm."""

    cities: Cities

    @property
    def coordinates(self) -> Floats | None:
        """Where to draw the cities, if the file says."""
        return self.cities.coordinates

    def solve(self, algorithm: Algorithm | None = None, **options: Any) -> Result:
        return super().solve(algorithm, **options) if algorithm else solve(self.cities, **options)


def tsp(path: str | os.PathLike[str]) -> Salesman:
    """The shortest round trip through the cities of a TSPLIB file, which x counts from 0."""
    cities = read_tsplib(path)
    return Salesman(objective=Batch(cities.lengths), genome=Tour(cities), cities=cities)
