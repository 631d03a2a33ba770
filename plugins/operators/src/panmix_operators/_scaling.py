"""Fitness transforms that set how hard a proportional selection presses."""

from __future__ import annotations

import sys

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats
from panmix.fields import number, positive, whole
from panmix_operators._wheel import nonnegative, tamed


def _above(fitness: Floats, floor: float) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip(fitness - floor, 0, sys.float_info.max)


@frozen
class FixedBound:
    """Measures fitness from a bound on the worst value, and is 0 beyond it (Goldberg, 1989).

    `bound` is in the objective's own sign: the book's C_max when minimising.

    >>> ctx = Context(None)
    >>> ctx.sign = -1
    >>> FixedBound(10).transform(-np.array([1.0, 9.0, 12.0]), None, ctx)
    array([9., 1., 0.])
    """

    bound: float = field(default=0.0, validator=number())

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return _above(fitness, self.bound * float(ctx.sign))


@frozen
class Window:
    """Measures fitness from the worst of the last few generations (Grefenstette, 1986).

    It turns costs into fitness where no bound is known.

    >>> Window(generations=5).transform(-np.array([1.0, 9.0, 12.0]), None, Context(None))
    array([11.,  3.,  0.])
    """

    generations: int = field(default=5, validator=whole())

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        now = ctx.generation
        worst = {g: w for g, w in ctx.state.get("worst", {}).items() if g > now - self.generations}
        worst.setdefault(now, float(fitness.min()))
        ctx.state["worst"] = worst
        return _above(fitness, min(*worst.values(), float(fitness.min())))


@frozen
class LinearScaling:
    """Keeps the mean and gives the best `multiple` times as much (Goldberg, 1989).

    Where that would make the worst negative, it gets 0 and the best gets less. This holds back
    early leaders and separates late equals. Negative fitness is first measured from the lowest.

    >>> LinearScaling(2.0).transform(np.array([169.0, 576, 64, 361]), None, None).round(2)
    array([165.08, 585.  ,  56.75, 363.17])
    """

    multiple: float = field(default=2.0, validator=number(1, 1e9))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        raw = nonnegative(fitness)
        lowest = float(raw.min())
        lead = raw - lowest  # Measured so, near-equal values keep their differences.
        mean_lead, best_lead = float(lead.mean()), float(lead.max())
        if not 0 < mean_lead < best_lead:
            return raw
        mean = lowest + mean_lead
        drop = min((self.multiple - 1) * mean_lead / (best_lead - mean_lead), 1.0)
        return mean * (1 - drop + drop * (lead / mean_lead))


@frozen
class SigmaTruncation:
    """Measures fitness from `c` standard deviations below the mean (Forrest, 1985).

    A few lethal individuals get 0 and no longer flatten the rest.

    >>> SigmaTruncation(c=2).transform(np.array([1.0, 3.0]), None, None)
    array([1., 3.])
    """

    c: float = field(default=2.0, validator=number(0, 1e9))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        fitness = tamed(fitness)
        return _above(fitness, float(fitness.mean() - self.c * fitness.std()))


@frozen
class PowerLaw:
    """Raises fitness to a power; above 1 it presses harder (Gillies, 1985).

    Negative fitness is first measured from the lowest.

    >>> PowerLaw(2).transform(np.array([1.0, 3.0]), None, None)
    array([1., 9.])
    """

    power: float = field(default=1.005, validator=positive)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        raw = nonnegative(fitness)
        if (best := float(raw.max())) and abs(self.power * np.log10(best)) > 300:
            raw = raw / best  # The same proportions, within the range of a float.
        return raw**self.power


@frozen
class Ranking:
    """Gives the best `most` expected copies and the others fewer, linearly by rank (Baker, 1985).

    Only the order of the values matters, and equals share their ranks.

    >>> Ranking(most=1.5).transform(np.array([1000.0, -7.0, 2.0]), None, None)
    array([1.5, 0.5, 1. ])
    """

    most: float = field(default=2.0, validator=number(1, 2))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        _, level, counts = np.unique(fitness, return_inverse=True, return_counts=True)
        from_middle = counts.cumsum() - (counts + len(fitness)) / 2
        copies: Floats = 1 + (self.most - 1) * (2 * from_middle / max(len(fitness) - 1, 1))
        return copies[level]
