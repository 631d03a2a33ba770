"""Selection, fitness scaling, penalties, crossovers, replacement and annealing, for any genome."""

from panmix_operators._adaptive import Adaptive
from panmix_operators._annealer import Annealer
from panmix_operators._annealing import Annealing
from panmix_operators._blocks import BlockCrossover, GridGenome, cross_blocks
from panmix_operators._cuts import MultiPoint, OnePoint, Uniform, cross_at, swap
from panmix_operators._default import discrete_default, plain_ga
from panmix_operators._filling import fill_workers
from panmix_operators._if_noisy import IfNoisy
from panmix_operators._move_sets import MoveSet, annealer_for, moves_for
from panmix_operators._moves import Creep, Exchange, Reassign
from panmix_operators._penalties import AdaptivePenalty, DiscontinuousPenalty, QuadraticPenalty
from panmix_operators._proportional import (
    DeterministicSampling,
    ExpectedValue,
    Roulette,
    StochasticRemainder,
    StochasticUniversal,
)
from panmix_operators._racing import Racing
from panmix_operators._ranked import Everyone, SigmaRule, Tournament, TruncationSelection, Wetzel
from panmix_operators._replacement import Generational, GenerationGap, SteadyState, Truncation
from panmix_operators._scaling import (
    FixedBound,
    LinearScaling,
    PowerLaw,
    Ranking,
    SigmaTruncation,
    Window,
)
from panmix_operators._switching import Segmented
from panmix_operators._unrepeated import Unrepeated
from panmix_operators._wheel import nonnegative, probabilities

__all__ = [
    "Adaptive", "AdaptivePenalty", "Annealer", "Annealing", "BlockCrossover", "Creep",
    "DeterministicSampling", "DiscontinuousPenalty", "Everyone", "Exchange", "ExpectedValue",
    "FixedBound", "GenerationGap", "Generational", "GridGenome", "IfNoisy", "LinearScaling",
    "MoveSet", "MultiPoint", "OnePoint", "PowerLaw", "QuadraticPenalty", "Racing", "Ranking",
    "Reassign", "Roulette", "Segmented", "SigmaRule", "SigmaTruncation", "SteadyState",
    "StochasticRemainder", "StochasticUniversal", "Tournament", "Truncation", "TruncationSelection",
    "Uniform", "Unrepeated", "Wetzel", "Window", "annealer_for", "cross_at", "cross_blocks",
    "discrete_default", "fill_workers", "moves_for", "nonnegative", "plain_ga", "probabilities",
    "swap",
]  # fmt: skip
