"""Real vectors, named mixed spaces and control schedules, with their operators."""

from panmix_real._crossovers import SBX, Arithmetical, Blend, mix
from panmix_real._differential import Differential
from panmix_real._mutations import (
    Gaussian,
    MultiScale,
    NonUniformMutation,
    Polynomial,
    UniformMutation,
)
from panmix_real._schedule import Control, Schedule
from panmix_real._space import Choice, Float, Int, Space
from panmix_real._vector import Real

__all__ = [
    "SBX", "Arithmetical", "Blend", "Choice", "Control", "Differential", "Float", "Gaussian", "Int",
    "MultiScale", "NonUniformMutation", "Polynomial", "Real", "Schedule", "Space",
    "UniformMutation", "mix",
]  # fmt: skip
