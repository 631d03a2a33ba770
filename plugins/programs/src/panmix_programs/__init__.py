"""Genetic programming: expression trees, symbolic regression and finite-state machines."""

from panmix_programs._automaton import Automaton, AutomatonGenome, Machine
from panmix_programs._automaton_mutation import AutomatonMutation
from panmix_programs._grammar import Expression
from panmix_programs._lexicase import Lexicase
from panmix_programs._operators import (
    HoistMutation,
    InsertionMutation,
    PointMutation,
    SubtreeCrossover,
    SubtreeMutation,
)
from panmix_programs._primitives import Constant, Primitive
from panmix_programs._program import Program, StepLimitError
from panmix_programs._regression import FitConstants, Regression
from panmix_programs._size import ParetoSurvival, Parsimony
from panmix_programs._tree import Tree, TreeGenome

__all__ = [
    "Automaton", "AutomatonGenome", "AutomatonMutation", "Constant", "Expression", "FitConstants",
    "HoistMutation", "InsertionMutation", "Lexicase", "Machine", "ParetoSurvival", "Parsimony",
    "PointMutation", "Primitive", "Program", "Regression", "StepLimitError", "SubtreeCrossover",
    "SubtreeMutation", "Tree", "TreeGenome",
]  # fmt: skip
