"""Vectors of numbers, named and composite spaces, lists and schedules, with their operators."""

from panmix_real._branch import Branch
from panmix_real._choice import Choice
from panmix_real._crossovers import SBX, Arithmetical, Blend, mix
from panmix_real._differential import Differential
from panmix_real._list_operators import ItemList, ListCrossover, ListMutation, OnItems
from panmix_real._mutations import (
    Gaussian,
    MultiScale,
    NonUniformMutation,
    Polynomial,
    UniformMutation,
)
from panmix_real._part_operators import OnPart, PartCrossover, SomeParts
from panmix_real._parts import Composite, Conditional, Part, WithOperators
from panmix_real._repeated import Repeated
from panmix_real._schedule import Control, Schedule
from panmix_real._space import Space, numeric_part
from panmix_real._variables import Float, Int
from panmix_real._vector import Integers, Real, Simplex

__all__ = [
    "SBX", "Arithmetical", "Blend", "Branch", "Choice", "Composite", "Conditional", "Control",
    "Differential", "Float", "Gaussian", "Int", "Integers", "ItemList", "ListCrossover",
    "ListMutation", "MultiScale", "NonUniformMutation", "OnItems", "OnPart", "Part",
    "PartCrossover", "Polynomial", "Real", "Repeated", "Schedule", "Simplex", "SomeParts", "Space",
    "UniformMutation", "WithOperators", "mix", "numeric_part",
]  # fmt: skip
