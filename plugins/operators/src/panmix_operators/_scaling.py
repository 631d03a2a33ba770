"""Fitness transforms that set how hard a proportional selection presses."""

from __future__ import annotations

import sys

import numpy as np
from attrs import field, frozen

from panmix import Context, Population
from panmix.arrays import Floats
from panmix.fields import number, positive, whole
from panmix_operators._wheel import nonnegative, rescaled


def _above(fitness: Floats, floor: float) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip(fitness - floor, 0, sys.float_info.max)


@frozen
class FixedBound:
    """Cost-to-fitness mapping by a fixed bound: the distance from it, or 0 (Goldberg, 1989).

    Args:
        bound: The worst value that counts, in the objective's own sign: the book's C_max when
            minimising.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational, Roulette
    >>> parts = {"selection": Roulette(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=FixedBound(1008), **parts)
    >>> result = panmix.maximize(lambda x: 1000 + x.sum(), Bits(20), ga, generations=40, seed=1)
    >>> bool(result.population.x.mean() > 0.7)  # Unscaled, it stays near a half.
    True
    """

    bound: float = field(default=0.0, validator=number())

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return _above(fitness, self.bound * float(ctx.sign))


@frozen
class Window:
    """Scaling window: measures fitness from the worst of recent generations (Grefenstette, 1986).

    It turns costs into fitness where no bound is known.

    Args:
        generations: How many the window spans, the present one included.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational, Roulette
    >>> parts = {"selection": Roulette(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=Window(generations=2), **parts)
    >>> result = panmix.maximize(lambda x: 1000 + x.sum(), Bits(20), ga, generations=40, seed=1)
    >>> bool(result.population.x.mean() > 0.7)  # Unscaled, it stays near a half.
    True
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
    """Linear scaling: keeps the mean fitness, and gives the best a multiple of it (Goldberg, 1989).

    This holds back early leaders and separates late equals. Negative fitness is first measured from
    the lowest.

    Args:
        multiple: The expected copies of the best, C_mult. Where that would make the worst negative,
            the worst gets 0 and the best gets less.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational, Roulette
    >>> parts = {"selection": Roulette(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=LinearScaling(2.0), **parts)
    >>> result = panmix.maximize(lambda x: 1000 + x.sum(), Bits(20), ga, generations=40, seed=1)
    >>> bool(result.population.x.mean() > 0.7)  # Unscaled, it stays near a half.
    True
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
    """Sigma truncation: measures fitness from a level below the mean (Forrest, 1985).

    A few very poor individuals get 0, and no longer flatten the differences among the rest.

    Args:
        c: How many standard deviations below the mean that level is. Fewer select harder.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational, Roulette
    >>> parts = {"selection": Roulette(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=SigmaTruncation(c=1.5), **parts)
    >>> result = panmix.maximize(lambda x: 1000 + x.sum(), Bits(20), ga, generations=40, seed=1)
    >>> bool(result.population.x.mean() > 0.7)  # Unscaled, it stays near a half.
    True
    """

    c: float = field(default=2.0, validator=number(0, 1e9))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        fitness = rescaled(fitness)
        return _above(fitness, float(fitness.mean() - self.c * fitness.std()))


@frozen
class PowerLaw:
    """Power-law scaling: raises fitness to a power (Gillies, 1985).

    Negative fitness is first measured from the lowest.

    Args:
        power: Above 1 it selects harder.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational, Roulette
    >>> parts = {"selection": Roulette(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=PowerLaw(300), **parts)
    >>> result = panmix.maximize(lambda x: 1000 + x.sum(), Bits(20), ga, generations=40, seed=1)
    >>> bool(result.population.x.mean() > 0.7)  # Unscaled, it stays near a half.
    True
    """

    power: float = field(default=1.005, validator=positive)

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        raw = nonnegative(fitness)
        if (best := float(raw.max())) and abs(self.power * np.log10(best)) > 300:
            raw = raw / best  # The same proportions, within the range of a float.
        return raw**self.power


@frozen
class Ranking:
    """Linear ranking: expected copies fall in a straight line with rank (Baker, 1985).

    Only the order of the values matters, and equals share their ranks.

    Args:
        most: The expected copies of the best, from 1 to 2. The worst gets 2 - `most`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Generational, Roulette
    >>> parts = {"selection": Roulette(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(fitness=Ranking(most=2), **parts)
    >>> result = panmix.maximize(lambda x: 1000 + x.sum(), Bits(20), ga, generations=40, seed=1)
    >>> bool(result.population.x.mean() > 0.7)  # Unscaled, it stays near a half.
    True
    """

    most: float = field(default=2.0, validator=number(1, 2))

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        _, level, counts = np.unique(fitness, return_inverse=True, return_counts=True)
        from_middle = counts.cumsum() - (counts + len(fitness)) / 2
        copies: Floats = 1 + (self.most - 1) * (2 * from_middle / max(len(fitness) - 1, 1))
        return copies[level]
