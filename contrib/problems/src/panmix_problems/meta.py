"""A GA that tunes another GA (Weinberg, 1970; Grefenstette, 1986)."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import GA
from panmix.fields import one_of, whole
from panmix_binary import BitFlip
from panmix_operators import Generational, OnePoint, Roulette, Window
from panmix_problems import Problem, dejong
from panmix_real import Float, Int, Space

SETTINGS = Space(
    size=Int(10, 160),
    crossover=Float(0, 1),
    mutation=Float(1e-4, 0.5, log=True),
    window=Int(1, 8),
    elites=Int(0, 1),
)
DE_JONG = {"size": 50, "crossover": 0.6, "mutation": 0.001, "window": 7, "elites": 1}


def tuned(size: int, crossover: float, mutation: float, window: int, elites: int) -> GA:
    """The simple GA with these settings.

    Args:
        size: Of the population.
        crossover: The chance of one-point crossover for each mating.
        mutation: The chance that each bit flips.
        window: The generations whose worst score is the baseline of fitness.
        elites: How many of the best live on.

    >>> tuned(**DE_JONG).replacement
    Generational(elites=1)
    """
    return GA(
        size=size,
        fitness=[Window(window)],
        selection=Roulette(),
        operators=[OnePoint(crossover), BitFlip(mutation)],
        replacement=Generational(elites),
    )


@frozen
class Trial:
    """Scores settings by running their GA on one of De Jong's functions, once for each seed.

    Args:
        function: "f1" to "f5".
        measure: "online", "offline" or "best".
        budget: The evaluations of each run.
        seeds: One for each run.
    """

    function: str = field(validator=one_of("f1", "f2", "f3", "f4", "f5"))
    measure: str = field(validator=one_of("online", "offline", "best"))
    budget: int = field(validator=whole())
    seeds: range

    def __call__(self, settings: dict[str, Any]) -> float:
        algorithm, scores = tuned(**settings), []
        for seed in self.seeds:
            problem = dejong.f4(seed) if self.function == "f4" else getattr(dejong, self.function)()
            result = problem.solve(algorithm, evaluations=self.budget, seed=seed)
            scores.append(getattr(result.history, self.measure)[-1])
        return float(np.mean(scores))


def meta_ga(function: str = "f1", measure: str = "online", budget: int = 1_000) -> Problem:
    """The settings under which a simple GA does best on one of De Jong's functions.

    An evaluation is the mean `measure` of three runs of `budget` evaluations, always from the same
    seeds. That flatters the winner, so it is also tried on 20 others, beside De Jong's settings.

    Args:
        function: "f1" to "f5".
        measure: "online", "offline" or "best".
        budget: The evaluations of each inner run.
    """
    fresh = Trial(function, measure, budget, range(3, 23))
    return Problem(
        objective=Trial(function, measure, budget, range(3)),
        genome=SETTINGS,
        evaluations=150,
        details=lambda x: {"on_fresh_seeds": fresh(x), "de_jong_on_fresh_seeds": fresh(DE_JONG)},
    )
