"""The core of panmix: protocols, the genetic algorithm, and the runs that drive it."""

from panmix._composition import check_fit, describe
from panmix._context import Context
from panmix._evaluators import Batch, Each, ObjectiveError, individuals
from panmix._ga import GA
from panmix._history import History
from panmix._hooks import hookimpl
from panmix._optimize import maximize, minimize
from panmix._population import Population, demote
from panmix._protocols import (
    Algorithm,
    Evaluator,
    Fitness,
    Genome,
    Improver,
    Mating,
    Operator,
    Replacement,
    Selection,
    Steps,
)
from panmix._result import Result, Solutions
from panmix._run import Run
from panmix._scores import Failure, Score
from panmix._search import Search
from panmix._snapshot import Snapshot
from panmix._steps import populate, together
from panmix._succession import Succession
from panmix._trials import Trials
from panmix._variation import Chain, Crossover, Mutation, OneOf, teach, vary

__all__ = [
    "GA", "Algorithm", "Batch", "Chain", "Context", "Crossover", "Each", "Evaluator", "Failure",
    "Fitness", "Genome", "History", "Improver", "Mating", "Mutation", "ObjectiveError", "OneOf",
    "Operator", "Population", "Replacement", "Result", "Run", "Score", "Search", "Selection",
    "Snapshot", "Solutions", "Steps", "Succession", "Trials", "check_fit", "demote", "describe",
    "hookimpl", "individuals", "maximize", "minimize", "populate", "teach", "together", "vary",
]  # fmt: skip
