"""Defaults for numbers: reals, mixed spaces, and reals coded in bits."""

from __future__ import annotations

import math
from typing import Any

from attrs import evolve

from panmix import GA, Algorithm, Operator
from panmix.cube import Box
from panmix.defaults import Plan
from panmix_binary import BitFlip
from panmix_hybrid import (
    CMA,
    AxisScan,
    Climber,
    Magnified,
    PatternSearch,
    Polish,
    QuasiNewton,
    Restarts,
    Sample,
    Screened,
    Switch,
)
from panmix_operators import Annealing, Everyone, Tournament, Truncation, Uniform
from panmix_real import SBX, Differential, MultiScale, Polynomial

_MOST_FOR_GRADIENTS = 2000  # Variables.
_MOST_SCREENED = 3000  # Evaluations. A smaller budget suggests that they are dear.
_MOST_SCREENED_OPTIONS = 500  # Each is a column for the surrogate.


def operators(genome: Any) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return [Uniform(), BitFlip()] if "bits" in genome.traits else [SBX(), Polynomial()]


def algorithm(genome: Any, plan: Plan) -> Algorithm:
    """The default for this kind of genome."""
    evaluations = plan.evaluations
    n = max(sum(low < high for low, high in genome.bounds), 1)
    budget = evaluations or 1000 * max(n, 5)
    stride = min(max(20 * n, 100), 2000, max(budget // 50, 1) if evaluations else 2000)
    mixed = Box(genome).whole.any()
    return (_mixed if mixed else _continuous)(genome, n, budget, stride)


def _affords_gradients(n: int, budget: int) -> bool:
    return n <= _MOST_FOR_GRADIENTS and budget >= 4 * n


def _climbers(
    genome: Any, n: int, budget: int, reach: float, most: int | None = None
) -> list[Climber]:
    """Gradients where a few can be afforded, and single steps where the numbers lie on a grid.

    Each climber may spend `most` evaluations, by default enough to reach the top.
    """
    climbers: list[Climber] = []
    if _affords_gradients(n, budget):
        climbers.append(QuasiNewton(most or n * (600 + 10 * n), reach))
    if "reals" not in genome.traits:
        climbers.append(PatternSearch(most or 50 * n, reach=0.01))
    return climbers


def _differential(size: int, operators: list[Operator]) -> GA:
    return GA(size=size, selection=Everyone(), operators=operators, replacement=Annealing(heat=0))


def _brood(size: float) -> int:
    """The nearest size that 2, 4 or 8 workers can share evenly."""
    return 8 * max(round(size / 8), 1)


def _is_wide(genome: Any) -> bool:
    return "bits" not in genome.traits and bool(Magnified.wide(genome).any())


def _continuous(genome: Any, n: int, budget: int, stride: int) -> Algorithm:
    """One quick climb; then, by turns, CMA-ES, climbs from anywhere, and a GA."""
    brood = _brood(min(max(math.sqrt(budget / n), 4 + 3 * math.log(n)), 10 * n + 10))
    cma = CMA(brood, sigma=min(0.2, 2 / math.sqrt(n)))
    if not _affords_gradients(n, budget):
        return Restarts(Magnified(cma) if _is_wide(genome) else cma, stride=stride)
    scan = [AxisScan()] if budget >= 20 * n else []
    sample = Sample(max(min(2 * n + 4, budget // 10, 100), 1))
    opening = Polish(sample, scan + _climbers(genome, n, budget, reach=1000), share=0)
    climb = Polish(Sample(1), _climbers(genome, n, budget, reach=0.2), share=0)
    size = min(20 + 2 * n, 100)
    if "bits" in genome.traits:
        crossing = operators(genome)
        ga = GA(size=size, selection=Tournament(), operators=crossing, replacement=Truncation())
    else:
        ga = _differential(_brood(size), [Differential()])
    turns: list[tuple[Algorithm, float]] = [(opening, 0), (cma, 6), (climb, 1.5), (ga, 1)]
    if _is_wide(genome):
        # The answer may be of any size, so the first climb leaves time for the magnified ones.
        first = scan + _climbers(genome, n, budget, reach=1000, most=budget // 2)
        turns[:1] = [
            (Polish(Magnified(sample), first, share=0), 0),
            (Magnified(evolve(climb, algorithm=sample)), 2),
            (Magnified(cma), 3),
        ]
    members, shares = zip(*turns, strict=True)
    search = Restarts(members, shares, growth=2, stride=stride)
    if budget < 500 * n:
        return search
    return Polish(search, _climbers(genome, n, budget, reach=0.01), share=30 * n / budget)


def _mixed(genome: Any, n: int, budget: int, stride: int) -> Algorithm:
    """A GA, screened if the budget is small, whose results are polished."""
    switches = sum(int(genome.bounds[i][1]) for i in genome.categories)
    numbers = n - sum(genome.bounds[i][1] > 0 for i in genome.categories)
    breeding: list[Operator] = [Differential(), MultiScale(rate=min(0.5 / n, 0.2), least=1e-3)]
    if budget <= _MOST_SCREENED and n <= 100 and switches <= _MOST_SCREENED_OPTIONS:
        breeding = [Screened(breeding, memory=100)]
    ga = _differential(_brood(min(0.7 * math.sqrt(budget), 30 + 3 * n, 150)), breeding)
    climbers, share = _climbers(genome, n, budget, reach=0.2), 0.1
    if switches:
        brief = _climbers(genome, n, budget, reach=0.2, most=4 * numbers + 4)
        climbers = [*brief, Switch(brief), *climbers]
        # Time for a few rounds of switches, as far as the GA can spare it.
        share = min(max(40 * numbers * switches / budget, 0.1), math.sqrt(budget) / 60, 0.6)
    polished = Polish(ga, climbers, share=share)
    turns: list[tuple[Algorithm, float]] = [(polished, 2)]
    if not genome.categories:
        turns.append((CMA(), 1))
    if _is_wide(genome):
        turns.insert(0, (Magnified(polished), 2))
    members, shares = zip(*turns, strict=True)
    return Restarts(members, shares, growth=1 if switches else 2, stride=stride)
