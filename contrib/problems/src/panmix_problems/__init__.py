"""Test functions and applications, each a module of its own, and the `panmix run` command."""

from panmix_problems._problem import Problem
from panmix_problems._protocols import HasCoordinates, Plotting, Searchable, Solvable

__all__ = ["HasCoordinates", "Plotting", "Problem", "Searchable", "Solvable"]
