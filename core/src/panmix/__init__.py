"""The core of panmix: protocols, the genetic algorithm, and the runs that drive it."""

from panmix._batches import individuals
from panmix._components import (
    Algorithm,
    Asking,
    Evaluator,
    Fitness,
    Improver,
    Mating,
    Operator,
    Replacement,
    Selection,
    Steps,
)
from panmix._composition import altered, arguments, check_fit, walk
from panmix._context import Context
from panmix._description import describe
from panmix._driving import score_aside
from panmix._evaluators import Batch, Each, as_evaluator
from panmix._ga import GA
from panmix._genome import Genome
from panmix._history import History
from panmix._hooks import hookimpl
from panmix._layout import Layout
from panmix._limits import Limits
from panmix._nesting import Nested
from panmix._optimize import maximize, minimize
from panmix._population import Population, demote
from panmix._replay import Evaluation
from panmix._result import Result
from panmix._run import Run
from panmix._scores import Failure, ObjectiveError, Score
from panmix._snapshot import Snapshot
from panmix._solutions import Solution, Solutions
from panmix._steps import intercept, measure_noise, populate, together
from panmix._succession import Succession
from panmix._trials import Trials
from panmix._variation import Chain, Crossover, Mutation, OneOf, teach, vary

__all__ = [
    "GA", "Algorithm", "Asking", "Batch", "Chain", "Context", "Crossover", "Each", "Evaluation",
    "Evaluator", "Failure", "Fitness", "Genome", "History", "Improver", "Layout", "Limits",
    "Mating", "Mutation", "Nested", "ObjectiveError", "OneOf", "Operator", "Population",
    "Replacement", "Result", "Run", "Score", "Selection", "Snapshot", "Solution", "Solutions",
    "Steps", "Succession", "Trials", "altered", "arguments", "as_evaluator", "check_fit", "demote",
    "describe", "hookimpl", "individuals", "intercept", "maximize", "measure_noise", "minimize",
    "populate", "score_aside", "teach", "together", "vary", "walk",
]  # fmt: skip
