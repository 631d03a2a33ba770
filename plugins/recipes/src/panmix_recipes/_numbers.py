"""Defaults for numbers: reals, mixed spaces, and reals coded in bits."""

from __future__ import annotations

import math
from typing import Any

from panmix import GA, Algorithm, Operator
from panmix_binary import BitFlip
from panmix_hybrid import (
    CMA,
    AxisScan,
    Climber,
    PatternSearch,
    Polish,
    QuasiNewton,
    Restarts,
    Sample,
    Screened,
)
from panmix_niching import Preselection
from panmix_operators import Everyone, Tournament, Truncation, Uniform
from panmix_real import SBX, Differential, MultiScale, Polynomial

_MOST_FOR_GRADIENTS = 2000  # Variables.
_MOST_SCREENED = 3000  # Evaluations. A smaller budget suggests that they are dear.


def operators(genome: Any) -> list[Operator]:
    return [Uniform(), BitFlip()] if "bits" in genome.traits else [SBX(), Polynomial()]


def algorithm(genome: Any, evaluations: int | None) -> Algorithm:
    n = max(sum(low < high for low, high in genome.bounds), 1)
    budget = evaluations or 1000 * max(n, 5)
    stride = min(max(20 * n, 100), 2000, max(budget // 50, 1) if evaluations else 2000)
    mixed = getattr(genome, "integers", ()) or getattr(genome, "categories", ())
    return (_mixed if mixed else _continuous)(genome, n, budget, stride)


def _affords_gradients(n: int, budget: int) -> bool:
    return n <= _MOST_FOR_GRADIENTS and budget >= 4 * n


def _climbers(genome: Any, n: int, budget: int, reach: float) -> list[Climber]:
    """Gradients where a few can be afforded, and single steps where the numbers lie on a grid."""
    climbers: list[Climber] = []
    if _affords_gradients(n, budget):
        climbers.append(QuasiNewton(n * (600 + 10 * n), reach))
    if "reals" not in genome.traits:
        climbers.append(PatternSearch(50 * n, reach=0.01))
    return climbers


def _differential(size: int, operators: list[Operator]) -> GA:
    return GA(size=size, selection=Everyone(), operators=operators, replacement=Preselection())


def _continuous(genome: Any, n: int, budget: int, stride: int) -> Algorithm:
    """One quick climb; then, by turns, CMA-ES, climbs from anywhere, and a GA."""
    brood = min(max(round(math.sqrt(budget / n)), 4 + int(3 * math.log(n))), 10 * n + 10)
    cma = CMA(brood, sigma=min(0.2, 2 / math.sqrt(n)))
    if not _affords_gradients(n, budget):
        return Restarts(cma, stride=stride)
    scan = [AxisScan()] if budget >= 20 * n else []
    sample = Sample(max(min(2 * n + 4, budget // 10, 100), 1))
    opening = Polish(sample, scan + _climbers(genome, n, budget, reach=1000), share=0)
    climb = Polish(Sample(1), _climbers(genome, n, budget, reach=0.2), share=0)
    size = min(20 + 2 * n, 100)
    if "bits" in genome.traits:
        crossing = operators(genome)
        ga = GA(size=size, selection=Tournament(), operators=crossing, replacement=Truncation())
    else:
        ga = _differential(size, [Differential()])
    search = Restarts([opening, cma, climb, ga], shares=[0, 6, 1.5, 1], growth=2, stride=stride)
    if budget < 500 * n:
        return search
    return Polish(search, _climbers(genome, n, budget, reach=0.01), share=30 * n / budget)


def _mixed(genome: Any, n: int, budget: int, stride: int) -> Algorithm:
    """A GA, screened if the budget is small, whose results are polished."""
    breeding: list[Operator] = [Differential(), MultiScale(rate=min(0.5 / n, 0.2), least=1e-3)]
    if budget <= _MOST_SCREENED and n <= 100:
        breeding = [Screened(breeding, memory=100)]
    ga = _differential(min(max(round(0.7 * math.sqrt(budget)), 6), 30 + 3 * n, 150), breeding)
    polished = Polish(ga, _climbers(genome, n, budget, reach=0.2))
    if genome.categories:
        return Restarts(polished, stride=stride)
    return Restarts([polished, CMA()], shares=[2, 1], growth=2, stride=stride)
