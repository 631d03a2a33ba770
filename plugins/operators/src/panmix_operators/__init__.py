"""Selection, fitness scaling, penalties, cut crossovers and replacement, for any genome."""

from panmix_operators._adaptive import Adaptive
from panmix_operators._annealing import Annealing
from panmix_operators._cuts import MultiPoint, OnePoint, Uniform, cross_at, swap
from panmix_operators._default import plain_ga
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
from panmix_operators._unrepeated import Unrepeated
from panmix_operators._wheel import nonnegative, probabilities

__all__ = [
    "Adaptive", "AdaptivePenalty", "Annealing", "DeterministicSampling", "DiscontinuousPenalty",
    "Everyone", "ExpectedValue", "FixedBound", "GenerationGap", "Generational", "LinearScaling",
    "MultiPoint", "OnePoint", "PowerLaw", "QuadraticPenalty", "Racing", "Ranking", "Roulette",
    "SigmaRule", "SigmaTruncation", "SteadyState", "StochasticRemainder", "StochasticUniversal",
    "Tournament", "Truncation", "TruncationSelection", "Uniform", "Unrepeated", "Wetzel", "Window",
    "cross_at", "nonnegative", "plain_ga", "probabilities", "swap",
]  # fmt: skip
