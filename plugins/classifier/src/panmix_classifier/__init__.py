"""Classifier systems, which learn rules from reward, and environments for them."""

from panmix_classifier._brigade import BucketBrigade
from panmix_classifier._entropy import EntropyControl, population_entropy
from panmix_classifier._environment import Detectors, Environment, Table, Tabular
from panmix_classifier._graded import match_scores
from panmix_classifier._gym import Gym
from panmix_classifier._messages import MessageSystem
from panmix_classifier._playing import Curve, Outcome
from panmix_classifier._production_sets import ProductionSets
from panmix_classifier._production_string import ProductionString
from panmix_classifier._production_system import ProductionSystem
from panmix_classifier._productions import Production
from panmix_classifier._rules import Rule
from panmix_classifier._scs import SCS
from panmix_classifier._sets import (
    AlignedCrossover,
    RuleInversion,
    RuleSet,
    RuleSetGenome,
    RuleSets,
    cross_aligned,
)
from panmix_classifier._strings import (
    PartialIntersection,
    RuleGenome,
    RuleMutation,
    RuleString,
    intersect,
)
from panmix_classifier._system import System
from panmix_classifier._tasks import Examples, Multiplexer
from panmix_classifier._wilson import ANIMAT, BOOLE
from panmix_classifier._worlds import InertialObject, Maze, Woods
from panmix_classifier._xcs import XCS

__all__ = [
    "ANIMAT", "BOOLE", "SCS", "XCS", "AlignedCrossover", "BucketBrigade", "Curve", "Detectors",
    "EntropyControl", "Environment", "Examples", "Gym", "InertialObject", "Maze", "MessageSystem",
    "Multiplexer", "Outcome", "PartialIntersection", "Production", "ProductionSets",
    "ProductionString", "ProductionSystem", "Rule", "RuleGenome", "RuleInversion", "RuleMutation",
    "RuleSet", "RuleSetGenome", "RuleSets", "RuleString", "System", "Table", "Tabular", "Woods",
    "cross_aligned", "intersect", "match_scores", "population_entropy",
]  # fmt: skip
