"""A serial gas pipeline of ten compressors and ten pipes (Wong and Larson, 1968; Goldberg, 1983).

The equations and the grid are the book's. It prints no coefficients, so these are our own.
Pressures are in psia and flows in millions of cubic feet a day.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix import GA, Batch, Score, altered
from panmix.arrays import Floats
from panmix_binary import BitFlip, FixedPoint, Gray
from panmix_operators import (
    Generational,
    OnePoint,
    QuadraticPenalty,
    Ranking,
    StochasticRemainder,
)
from panmix_problems import Problem
from panmix_problems._options import check_flag

INLET, LEAST, DELIVERY = 600.0, 500.0, 650.0
MOST_BOOST = 7.5e5
FLOWS = 600 * 0.995 ** np.arange(11)  # Each station burns a share of the gas.
RESISTANCES = np.array([0.80, 0.92, 0.71, 1.04, 0.85, 0.66, 0.98, 0.77, 1.10, 0.88])
MOST_PRESSURES = np.array([1000.0, 1000, 950, 1000, 900, 1000, 1050, 950, 1000, 1000])
MOST_RATIOS = np.array([1.6, 1.5, 1.5, 1.4, 1.6, 1.5, 1.6, 1.4, 1.5, 1.6])
# A station takes flow × (A × ratio^C - B) horsepower.
A = np.array([215.0, 228, 209, 241, 218, 233, 206, 237, 212, 224])
B, C = A - 2, 0.217
_LIMITS = [f"{kind}_{at}" for kind in ("outlet", "discharge", "ratio") for at in range(1, 11)]


def pressures(boosts: Floats) -> tuple[Floats, Floats]:
    """The 11 suctions (the last is the delivery) and 10 discharges, for rows of boosts.

    A boost is the rise in squared pressure across a station. A pipe's loss in squared pressure is
    its resistance times the squared flow. Where that leaves nothing, the pressure is given as 1.

    Args:
        boosts: Rows of ten, in psia².
    """
    gains = (boosts - RESISTANCES * FLOWS[1:] ** 2).cumsum(axis=1)
    squares = INLET**2 + np.column_stack([np.zeros(len(boosts)), gains])
    return np.sqrt(squares.clip(1)), np.sqrt((squares[:, :-1] + boosts).clip(1))


def power(boosts: Floats) -> Score:
    """The horsepower of each row of boosts, and by what share it breaks each limit.

    Args:
        boosts: Rows of ten, as for `pressures`.
    """
    suction, discharge = pressures(boosts)
    ratios = discharge / suction[:, :-1]
    excesses = [
        1 - suction[:, 1:] / np.r_[[LEAST] * 9, DELIVERY],
        discharge / MOST_PRESSURES - 1,
        1 - MOST_RATIOS / ratios,
    ]
    return Score((FLOWS[:-1] * (A * ratios**C - B)).sum(axis=1), np.hstack(excesses))


def _named(boosts: Floats) -> Score:
    score = power(boosts)
    return Score({"power": score.objectives}, dict(zip(_LIMITS, score.constraints.T, strict=True)))


def pipeline_ga() -> GA:
    """The GA of the book's pipeline studies. The penalty's weight and the ranking are ours."""
    return GA(
        size=50,
        fitness=[QuadraticPenalty(1e7), Ranking()],
        selection=StochasticRemainder(),
        operators=[OnePoint(rate=1), BitFlip(rate=0.001)],
        replacement=Generational(elites=0),
    )


def pipeline(bits: int = 4, book: bool = False) -> Problem:
    """The least power that moves gas through ten compressor stations within pressure limits.

    Args:
        bits: For each station's boost.
        book: Use the book's plain binary coding and its GA, for 60 generations, in place of
            Gray code and the default algorithm.
    """
    check_flag("book", book)

    def details(x: Floats) -> dict[str, Any]:
        suction, discharge = pressures(x[None])
        return {"suction": suction[0], "discharge": discharge[0]}

    genome = (FixedPoint if book else Gray)([(0, MOST_BOOST)] * 10, bits=bits)
    problem = Problem(objective=Batch(_named), genome=genome, details=details)
    return altered(problem, evaluations=3_050, algorithm=pipeline_ga()) if book else problem
