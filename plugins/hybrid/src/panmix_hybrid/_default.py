"""Defaults for numbers: reals, mixed spaces, and reals coded in bits."""

from __future__ import annotations

import math
from typing import NamedTuple

from panmix import GA, Algorithm, Operator, altered
from panmix.cube import Box
from panmix.defaults import Plan
from panmix.protocols import provides
from panmix.traits import Bounded, traits_of
from panmix_binary import BitFlip
from panmix_hybrid import (
    CMA,
    AxisScan,
    Climber,
    Interleaved,
    Magnified,
    PatternSearch,
    QuasiNewton,
    Relay,
    Restarts,
    Screened,
    SurrogateCMA,
    Switch,
    UncertaintyHandling,
    VariableDepth,
)
from panmix_hybrid._covariance import MOST_CORRELATED
from panmix_hybrid._default_composite import algorithm as composite_default
from panmix_hybrid._model import terms
from panmix_hybrid._newton import MOST_VARIABLES
from panmix_operators import Annealing, Everyone, Uniform, discrete_default, fill_workers
from panmix_real import Composite, Differential, MultiScale

_MODEL_WORK = 2e10  # For all the fits of a run, each counted as the cube of its points.
_MOST_SCREENED = 3000  # Evaluations. A smaller budget suggests that they are dear.
_MOST_SCREENED_OPTIONS = 500  # Each is a column for the surrogate.
_MOST_DISCRETE = 20  # Integers, with a category counted twice. With more, annealing does better.
_SMALL, _MODEST, _AMPLE = 50, 200, 1500  # Evaluations for each variable.


class _Problem(NamedTuple):
    box: Box
    n: int  # The variables that are not constants.
    budget: int
    workers: int
    coded: bool  # In bits.
    gradients: bool  # Whether there are floats, and a few gradients can be afforded.


def operators(genome: Bounded) -> list[Operator]:
    """The usual operators for reals that are coded in bits."""
    return [Uniform(), BitFlip()]


def algorithm(genome: Bounded, plan: Plan) -> Algorithm:
    """CMA-ES or a GA, interleaved with climbs; or annealing, for many discrete variables."""
    box, coded = Box(genome), "bits" in traits_of(genome)
    n, wide = max(int((box.width > 0).sum()), 1), not coded and Magnified.wide(genome).any()
    if (box.whole * (1 + box.unordered))[box.width > 0].sum() > _MOST_DISCRETE and not wide:
        if provides(genome, Composite):
            return composite_default(genome, plan)
        return discrete_default(genome, plan)
    budget = plan.evaluations or 1000 * max(n, 5)
    stride = min(max(20 * n, 100), 2000, max(budget // 50, 1) if plan.evaluations else 2000)
    gradients = 0 < (box.width[~box.whole] > 0).sum() <= min(MOST_VARIABLES, budget / 4)
    make = _mixed if box.whole.any() else _continuous
    hybrid = make(_Problem(box, n, budget, plan.workers, coded, bool(gradients)))
    search: Algorithm = altered(hybrid, workers=plan.workers, stride=stride)
    if wide:
        search = Relay([Magnified(search), search])
    return fill_workers(search, [BitFlip() if coded else MultiScale()], plan)


def _continuous(problem: _Problem) -> Interleaved:
    n, budget, cma = problem.n, problem.budget, _cma(problem)
    search = Restarts(cma, growth=2)
    if budget >= _AMPLE * n and not problem.coded:  # For variables that are nearly separable.
        search = Restarts([cma, _differential(problem)], shares=[4, 1], growth=2)
    # Unless all is smooth, a model makes more of few evaluations than a climb does.
    wary = isinstance(cma, SurrogateCMA) and budget < (_SMALL if problem.coded else _MODEST) * n
    first: list[Climber] = [AxisScan()] * (budget >= _SMALL * n)
    later: list[Climber] = []
    if problem.gradients:
        first.append(_quasi_newton(problem, reach=1000, ripples=wary, rough=not wary))
        later.append(_quasi_newton(problem, reach=0.2))
    if problem.coded:
        first.append(PatternSearch(50 * n, reach=0.01))
        later.append(first[-1])
    opening = 30 if n > MOST_CORRELATED and budget < _MODEST * n else 9  # Few gradients in all.
    if wary:  # A grid of bits is too coarse to tell.
        opening = 30 if problem.gradients and not problem.coded else 0
    shares = opening, 1, 0.025, 0.025
    return Interleaved(UncertaintyHandling(search), later, first, shares)


def _mixed(problem: _Problem) -> Interleaved:
    box, n = problem.box, problem.n
    categories = bool((box.width[box.unordered] > 0).any())
    integers = bool((box.width[box.whole & ~box.unordered] > 0).any())
    brief = 6 * (int((~box.whole).sum()) + 2)
    refit: list[Climber] = [QuasiNewton(brief, reach=0.2)] * problem.gradients
    climbers = refit + [PatternSearch(50 * n, 0.1, 1e-3), VariableDepth()] * integers
    if categories:
        refit = refit + [PatternSearch(4 * n)] * (integers or not refit)
        climbers.append(Switch(refit))
    if integers and refit:
        climbers.append(Switch(refit, integers=True))
    if problem.gradients:
        climbers.append(_quasi_newton(problem, reach=0.2))
    if categories:
        return Interleaved(Restarts(_differential(problem)), climbers, shares=(0, 1, 0.1, 0.3))
    search = Restarts([_cma(problem), _differential(problem)], growth=2)
    return Interleaved(UncertaintyHandling(search), climbers, shares=(2, 1, 0.1, 0.3))


def _cma(problem: _Problem) -> Algorithm:
    """With a model as large as the budget can pay for, if that is large enough to be of use."""
    n, budget = problem.n, problem.budget
    size = min(max(round(math.sqrt(budget / n)), 4), 10 * n + 10)
    memory = min(round((_MODEL_WORK * size / budget) ** (1 / 3)), 400)
    if small := budget < _SMALL * n:  # The search shrinks so fast that older points mislead.
        memory = min(memory, 2 * terms(n))
    if n <= MOST_CORRELATED and (small or memory > 1.2 * terms(n)):
        generations = budget / max(size, problem.workers)
        return SurrogateCMA(size, memory=memory, cooling=min(4 / generations, 0.1))
    return CMA(max(size, 4 + int(3 * math.log(n))), min(0.2, 1.5 / math.sqrt(n)), mirrored=True)


def _differential(problem: _Problem) -> Algorithm:
    """Differential evolution, screened by a surrogate if the budget is small."""
    box, n, budget = problem.box, problem.n, problem.budget
    breeding: list[Operator] = [Differential()]
    if box.whole.any():
        breeding.append(MultiScale(rate=min(0.5 / n, 0.2), least=1e-3))
        options = box.width[box.unordered].sum()
        if budget <= _MOST_SCREENED and n <= 100 and options <= _MOST_SCREENED_OPTIONS:
            breeding = [Screened(breeding, memory=100)]
    size = max(round(min(0.7 * math.sqrt(budget), 30 + 3 * n, 150)), 8)
    size += -size % problem.workers
    return GA(size=size, selection=Everyone(), operators=breeding, replacement=Annealing(heat=0))


def _quasi_newton(
    problem: _Problem, reach: float, ripples: bool = True, rough: bool = True
) -> Climber:
    abreast = min(max(problem.workers // 5, 1), 8)
    return QuasiNewton(reach=reach, abreast=abreast, ripples=ripples, rough=rough)
