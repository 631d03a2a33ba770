"""Mutations of real genes, which also serve the whole-numbered genes of a Space."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.arrays import Floats, Indices
from panmix.draws import below, hits
from panmix.fields import number, probability
from panmix_real._box import Box

_SHARE = number(1e-300, 1000)


@frozen
class _Mutation:
    arity = 1
    needs: ClassVar = ("reals", "mixed")
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Floats, ctx: Context) -> Floats:
        box, length, genes = Box.of(ctx), families.shape[2], families.reshape(-1)
        at = hits(ctx.rng, genes.size, 1 / max(length, 2) if self.rate is None else self.rate)
        columns = 0 if box.cube and not box.discrete else at % length
        old, low, high = genes.take(at), box.low[columns], box.high[columns]
        new = self._move(old, low, high, ctx)
        if box.discrete:
            new = _whole_moves(old, new, np.asarray(columns), box, ctx.rng)
        genes[at] = np.minimum(np.maximum(new, low, out=new), high, out=new)
        return families

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context) -> Floats:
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
    """Moves genes by steps that are mostly small (Deb and Goyal, 1996).

    The usual partner of `SBX`. The mean step is 1 / (`eta` + 2) of the bounds' width, and a gene
    that passes its bound is set on it. `rate` is for each gene, by default 1 / length.

    >>> from panmix_real import Real
    >>> Polynomial(rate=1).vary(np.array([[[5.0]]]), Context(Real([(0, 10)]), seed=1)).round(2)
    array([[[6.04]]])
    """

    eta: float = field(default=20.0, validator=number(0))

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context) -> Floats:
        u = ctx.rng.random(len(genes))
        u -= 0.5
        steps: Floats = (1 - 2 * np.abs(u)) ** (1 / (self.eta + 1))
        steps -= 1
        np.copysign(steps, u, out=steps)
        steps *= high - low
        steps += genes
        return steps


@frozen
class Gaussian(_Mutation):
    """Adds normal noise, with `sigma` as a share of the bounds' width (Rechenberg, 1973).

    Choose it when the right size of a step is known. `rate` is as for `Polynomial`.

    >>> from panmix_real import Real
    >>> Gaussian(rate=1).vary(np.array([[[5.0]]]), Context(Real([(0, 10)]), seed=1)).round(2)
    array([[[5.82]]])
    """

    sigma: float = field(default=0.1, validator=_SHARE)

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context) -> Floats:
        return genes + self.sigma * (high - low) * ctx.rng.standard_normal(len(genes))


@frozen
class MultiScale(_Mutation):
    """Adds normal noise of every scale at once (after Mühlenbein and Schlierkamp-Voosen, 1993).

    Each gene draws its sigma log-uniformly from `least` to `most` of the bounds' width, so
    some steps leap while others refine, and nothing needs tuning. `rate` is for each gene.

    >>> from panmix_real import Real
    >>> MultiScale(rate=1).vary(np.array([[[5.0]]]), Context(Real([(0, 10)]), seed=1)).round(3)
    array([[[5.531]]])
    """

    least: float = field(default=1e-6, validator=_SHARE)
    most: float = field(default=0.3, validator=_SHARE)

    def __attrs_post_init__(self) -> None:
        if self.least > self.most:
            raise ValueError(f"MultiScale needs least <= most, got {self.least} and {self.most}")

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context) -> Floats:
        sigmas = np.exp(ctx.rng.uniform(math.log(self.least), math.log(self.most), len(genes)))
        return genes + sigmas * (high - low) * ctx.rng.standard_normal(len(genes))


@frozen
class UniformMutation(_Mutation):
    """Draws genes afresh from anywhere within their bounds (Michalewicz, 1992).

    It keeps exploring and never refines. `rate` is as for `Polynomial`.

    >>> from panmix_real import Real
    >>> UniformMutation(rate=1).vary(np.array([[[5.0]]]), Context(Real([(0, 10)]), seed=1)).round(2)
    array([[[9.5]]])
    """

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context) -> Floats:
        return low + (high - low) * ctx.rng.random(len(genes))


@frozen
class NonUniformMutation(_Mutation):
    """Moves genes towards a bound, by less as the run goes on (Janikow and Michalewicz, 1991).

    The step is a random share of the distance, times (1 - progress) ** `power`. A run that only
    `patience` limits has no progress, so its steps stay wide. `rate` is as for `Polynomial`.

    >>> from panmix_real import Real
    >>> ctx = Context(Real([(0, 10)]))
    >>> ctx.progress = 1.0
    >>> NonUniformMutation(rate=1).vary(np.array([[[5.0]]]), ctx)
    array([[[5.]]])
    """

    power: float = field(default=2.0, validator=number(0))

    def _move(self, genes: Floats, low: Floats, high: Floats, ctx: Context) -> Floats:
        side, share = ctx.rng.random((2, len(genes)))
        share *= max(1 - ctx.progress, 0) ** self.power
        moved: Floats = genes + share * (np.where(side < 0.5, high, low) - genes)
        return moved
