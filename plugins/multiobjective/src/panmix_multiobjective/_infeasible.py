"""Letting useful infeasible individuals live beside the feasible."""

from __future__ import annotations

import numpy as np
from attrs import evolve, field, frozen

from panmix import Context, Fitness, Population
from panmix.arrays import Floats
from panmix.fields import component
from panmix_multiobjective._crowded import CrowdedRank
from panmix_multiobjective._dominance import MOST_OBJECTIVES


@frozen
class InfeasibilityDriven:
    """Infeasibility driven ranking: keeps useful violators of the constraints (Ray et al., 2009).

    Choose it when feasible regions are small or apart, where putting the feasible first traps a
    population at the first one that it finds. Three orders take turns to name the next best:

    1. The feasible first.
    2. With the violation as one more objective, which keeps those just beyond a boundary. From
       half of the run on, a growing share of the worst violators comes last.
    3. With no constraints, which crosses infeasible regions (Tian et al., 2021).

    The last has one turn in seven and stops at half of the run; the second stops at nine tenths.
    Each constraint is measured against its first violations, so their units do not matter.

    Args:
        rank: Orders individuals by several objectives.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> def f(x):  # The front has far = 0, behind a wall of violation that slopes the other way.
    ...     along, far = x[:4].sum(), x[4:].sum()
    ...     return panmix.Score([along + far, 4 - along + far], [(2 < far < 9) * (9 - far)])
    >>> ga = panmix.GA(size=50, fitness=[InfeasibilityDriven()])
    >>> result = panmix.minimize(f, Bits(40), ga, objectives=2, evaluations=5000, seed=1)
    >>> result.front.values.sum(axis=1).min().item()  # With the feasible first, it is 22.
    4.0
    """

    multiobjective = True
    raw = True
    rank: Fitness = field(factory=CrowdedRank, validator=component("transform"))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        if not (sound := population.violation < np.inf).any() or not population.violation.any():
            return self.rank.transform(fitness, population, ctx.child(0))
        violation = _scaled_violation(population, ctx)
        ignored = np.where(sound, 0, np.inf)
        views = [(evolve(population, violation=violation), 1)]
        if ctx.progress < 0.9 and population.scores.shape[1] < MOST_OBJECTIVES:
            # The root gives more of the room to those near the boundary.
            scores = np.column_stack([population.scores, -np.sqrt(violation)])
            views.append((evolve(population, scores=scores, violation=_far(violation, ctx)), 1))
        if ctx.progress < 0.5:
            views.append((evolve(population, violation=ignored), 3))
        turns = np.full(len(population), np.inf)
        for slot, (view, interval) in enumerate(views):
            rated = self.rank.transform(view.fitness(), view, ctx.child(slot))
            places = np.sort(-rated).searchsorted(-rated)
            np.minimum(turns, (places + 0.5) * interval + slot / 8, out=turns)
        return np.where(sound, 1 / turns, 0)


def _far(violation: Floats, ctx: Context) -> Floats:
    """The violation of the worst violators, whose share grows from half-time, or else 0."""
    levels = np.sort(violation[(violation > 0) & (violation < np.inf)])
    limit = levels[int(min(2 - 2 * ctx.progress, 1) * (len(levels) - 1))] if len(levels) else 0
    return np.where(violation > limit, violation, 0)


def _scaled_violation(population: Population, ctx: Context) -> Floats:
    """The violation, with each constraint in units of its mean excess when it was first broken."""
    if population.constraints is None or not population.constraints.shape[1]:
        return population.violation
    sound = population.violation < np.inf
    excess = np.maximum(population.constraints[sound], 0)
    units = ctx.state.get("units", np.zeros(excess.shape[1]))
    if not units.all():
        means = (excess / np.maximum(np.count_nonzero(excess, axis=0), 1)).sum(axis=0)
        units = ctx.state["units"] = np.where(units, units, means)
    violation = population.violation.copy()
    with np.errstate(over="ignore"):
        scaled = (excess / np.where(units, units, 1)).sum(axis=1)
    violation[sound] = np.where(violation[sound], scaled.clip(1e-300, 1e300), 0)
    return violation
