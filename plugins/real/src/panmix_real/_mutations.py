"""Mutations of real genes, which also serve the whole-numbered genes of a Space."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.arrays import Floats, Indices
from panmix.cube import Box
from panmix.draws import below, hits
from panmix.fields import number, probability
from panmix.traits import Bounded

_SHARE = number(1e-300, 1000)


@frozen
class _Mutation:
    arity = 1
    needs: ClassVar = ("reals", "mixed")
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Floats, ctx: Context[Bounded]) -> Floats:
        box, length, genes = Box.of(ctx), families.shape[2], families.reshape(-1)
        at = hits(ctx.rng, genes.size, 1 / max(length, 2) if self.rate is None else self.rate)
        columns = at % length
        old, low, high = genes.take(at), box.low.take(columns), box.high.take(columns)
        new = self._move(old, low, high, ctx)
        if box.rounds:
            new = _whole_moves(old, new, columns, box, ctx.rng)
        genes[at] = np.minimum(np.maximum(new, low, out=new), high, out=new)
        return families

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context[Bounded]) -> Floats:
        """New values for the genes that mutate. They may pass the bounds."""
        raise NotImplementedError


def _whole_moves(
    old: Floats, new: Floats, columns: Indices, box: Box, rng: np.random.Generator
) -> Floats:
    """An integer moves at least one step, inwards from a bound; a category becomes any other."""
    low, high, width = box.low[columns], box.high[columns], box.width[columns]
    upwards = (old == low) | ((new > old) & (old < high))
    stepped = old + np.where(upwards, 1, -1) * np.maximum(np.rint(np.abs(new - old)), 1)
    other = (old + 1 + below(rng, np.minimum(width, 2.0**53), len(old))) % (width + 1)
    return np.where(box.unordered[columns], other, np.where(box.whole[columns], stepped, new))


@frozen
class Polynomial(_Mutation):
    """Polynomial mutation (Deb and Goyal, 1996): the usual partner of `SBX`.

    Most steps are small. A gene that passes its bound is set on it.

    Args:
        rate: The probability that a gene mutates. By default 1 / length, and at most 1 / 2.
        eta: The distribution index. The mean step is 1 / (`eta` + 2) of the bounds' width.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, f = panmix.GA(size=1, operators=Polynomial()), lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=[9], target=0.04, seed=1).x.round(1)
    array([3.])
    """

    eta: float = field(default=20.0, validator=number(0))

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context[Bounded]) -> Floats:
        u = ctx.rng.random(len(genes))
        u += u - 1  # Its sign is the step's, and its size is uniform too.
        steps: Floats = np.abs(u) ** (1 / (self.eta + 1))
        steps -= 1
        np.copysign(steps, u, out=steps)
        steps *= high - low
        steps += genes
        return steps


@frozen
class Gaussian(_Mutation):
    """Gaussian mutation: adds normal noise (Rechenberg, 1973).

    Choose it when the right step size is known.

    Args:
        rate: The probability that a gene mutates. By default 1 / length, and at most 1 / 2.
        sigma: The standard deviation, as a share of the bounds' width.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, f = panmix.GA(size=1, operators=Gaussian()), lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=[9], target=0.04, seed=1).x.round(1)
    array([3.])
    """

    sigma: float = field(default=0.1, validator=_SHARE)

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context[Bounded]) -> Floats:
        return genes + self.sigma * (high - low) * ctx.rng.standard_normal(len(genes))


@frozen
class MultiScale(_Mutation):
    """Gaussian mutation at log-uniform scales (after Mühlenbein and Schlierkamp-Voosen, 1993).

    Some steps leap while others refine, so choose it when the right step size is not known.

    Args:
        rate: The probability that a gene mutates. By default 1 / length, and at most 1 / 2.
        least: The smallest standard deviation, as a share of the bounds' width.
        most: The largest.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, f = panmix.GA(size=1, operators=MultiScale()), lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=[9], target=0.04, seed=1).x.round(1)
    array([3.])
    """

    least: float = field(default=1e-6, validator=_SHARE)
    most: float = field(default=0.3, validator=_SHARE)

    def __attrs_post_init__(self) -> None:
        if self.least > self.most:
            raise ValueError(f"MultiScale needs least <= most, got {self.least} and {self.most}")

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context[Bounded]) -> Floats:
        sigmas = np.exp(ctx.rng.uniform(math.log(self.least), math.log(self.most), len(genes)))
        return genes + sigmas * (high - low) * ctx.rng.standard_normal(len(genes))


@frozen
class UniformMutation(_Mutation):
    """Uniform mutation: draws genes afresh from within their bounds (Michalewicz, 1992).

    It keeps exploring and never refines.

    Args:
        rate: The probability that a gene mutates. By default 1 / length, and at most 1 / 2.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, f = panmix.GA(size=1, operators=UniformMutation()), lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=[9], target=0.4, seed=1).x.round(0)
    array([3.])
    """

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context[Bounded]) -> Floats:
        return low + (high - low) * ctx.rng.random(len(genes))


@frozen
class NonUniformMutation(_Mutation):
    """Non-uniform mutation: steps shrink as the run goes on (Janikow and Michalewicz, 1991).

    Choose it to explore early and refine late. A gene moves a random share of the way to one of
    its bounds. A run that only `patience` limits has no progress, so its steps stay wide.

    Args:
        rate: The probability that a gene mutates. By default 1 / length, and at most 1 / 2.
        power: Steps are multiplied by (1 - progress) to this power.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, f = panmix.GA(size=1, operators=NonUniformMutation()), lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=[9], target=0.04, seed=1).x.round(1)
    array([3.])
    """

    power: float = field(default=2.0, validator=number(0))

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context[Bounded]) -> Floats:
        side, share = ctx.rng.random((2, len(genes)))
        share *= max(1 - ctx.progress, 0) ** self.power
        moved: Floats = genes + share * (np.where(side < 0.5, high, low) - genes)
        return moved
