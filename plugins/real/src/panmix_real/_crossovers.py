"""Crossovers that place children on the lines through their parents' genes."""

from __future__ import annotations

from functools import lru_cache
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context
from panmix.arrays import Floats
from panmix.cube import Box
from panmix.draws import blocks
from panmix.fields import flag, number, probability, whole
from panmix.traits import Bounded

_QUANTILES = 1 << 14
_MATES = np.array([1, 0])


def mix(families: Floats, shares: ArrayLike) -> Floats:
    """Linear recombination: moves each of two mates, in place, a share of the way to the other.

    Args:
        families: The genes, (pairs, 2, length).
        shares: For each pair or each of its genes. 0 leaves the mates, and 1 exchanges them.

    >>> mix(np.array([[[0.0, 0.0], [4.0, 8.0]]]), [[0.25, 1]]).tolist()
    [[[1.0, 8.0], [3.0, 0.0]]]
    """
    move = families.take(_MATES, 1)  # Whole arrays are quicker than every other row.
    move -= families
    move *= np.atleast_2d(np.asarray(shares, float))[:, None].repeat(2, 1)
    families += move
    return families


@frozen
class _Crossover:
    arity = 2
    needs: ClassVar = ("reals", "mixed")
    rate: float = field(default=0.9, validator=probability)

    def _crossing(self, rng: np.random.Generator, pairs: int) -> Floats:
        return (rng.random((pairs, 1)) < self.rate).astype(float)


@lru_cache(maxsize=8)
def _sbx_shares(eta: float) -> Floats:
    """Equally likely shares: half leave the gene, a quarter spread it, a quarter also exchange."""
    u = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    spread = np.where(u < 0.5, 2 * u, 0.5 / (1 - u)) ** (1 / (eta + 1))
    return np.concatenate([np.zeros(2 * _QUANTILES), (1 - spread) / 2, (1 + spread) / 2])


@frozen
class SBX(_Crossover):
    """Simulated binary crossover, SBX (Deb and Agrawal, 1995): the usual one for reals.

    Half of the genes cross, and spread around the parents' as they would under a one-point
    crossover of bits. A gene that passes its bound is set on it.

    Args:
        rate: The probability that a pair is crossed.
        eta: The distribution index. A larger one keeps children nearer to their parents.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, start = panmix.GA(size=400, operators=SBX(eta=2)), [[2], [6]] * 200
    >>> f = lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=start, generations=20, seed=1).x.round(1)
    array([3.])
    """

    eta: float = field(default=15.0, validator=number(0))

    def vary(self, families: Floats, ctx: Context[Bounded]) -> Floats:
        box, (pairs, _, length) = Box.of(ctx), families.shape
        for rows in blocks(pairs, families.strides[0]):
            block = families[rows]
            box.fit(mix(block, self._shares(ctx.rng, len(block), length)))
        return families

    def _shares(self, rng: np.random.Generator, pairs: int, length: int) -> Floats:
        # Sixteen random bits pick a share from a table of quantiles, in place of a power.
        size = pairs * length
        words = rng.bit_generator.random_raw(-(-size // 4)).astype("<u8", copy=False)
        picks = words.view("<u2")[:size].reshape(pairs, length)
        picks[rng.random(pairs) >= self.rate] = 0
        return _sbx_shares(self.eta).take(picks, mode="wrap")


@frozen
class Blend(_Crossover):
    """Blend crossover, BLX-α (Eshelman and Schaffer, 1993).

    Each gene is drawn uniformly from the parents' interval, widened. It explores more than `SBX`.

    Args:
        rate: The probability that a pair is crossed.
        alpha: Each end of the interval moves out by this share of its length.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, start = panmix.GA(size=400, operators=Blend()), [[2], [6]] * 200
    >>> f = lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=start, generations=20, seed=1).x.round(1)
    array([3.])
    """

    alpha: float = field(default=0.5, validator=number(0, 100))

    def vary(self, families: Floats, ctx: Context[Bounded]) -> Floats:
        for rows in blocks(len(families), families.strides[0]):
            block = families[rows]
            shares = ctx.rng.uniform(-self.alpha, 1 + self.alpha, block[:, 0].shape)
            Box.of(ctx).fit(mix(block, shares * self._crossing(ctx.rng, len(block))))
        return families


@frozen
class Arithmetical(_Crossover):
    """Arithmetical crossover: children are weighted means of their parents (Michalewicz, 1992).

    Choose it for convex constraints: children stay in any convex region that holds the parents.

    Args:
        rate: The probability that a pair is crossed.
        points: Above 0, the string is cut this often, and every other segment is mixed.
        narrowing: Whether the weight of the mate falls to 0 as the run goes on.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga, start = panmix.GA(size=400, operators=Arithmetical()), [[0], [6]] * 200
    >>> f = lambda x: abs(x[0] - 3)
    >>> panmix.minimize(f, Real([(0, 10)]), ga, start=start, generations=20, seed=1).x.round(1)
    array([3.])
    """

    points: int = field(default=0, validator=whole(0))
    narrowing: bool = field(default=False, validator=flag)

    def vary(self, families: Floats, ctx: Context[Bounded]) -> Floats:
        pairs, _, length = families.shape
        shares = self._crossing(ctx.rng, pairs) * ctx.rng.random((pairs, 1))
        if self.narrowing:
            shares *= 1 - ctx.progress
        if self.points and length > 1:
            keys = ctx.rng.random((pairs, length))
            keys[:, 0] = 1  # The cuts are the places with the least keys, and never the start.
            count = min(self.points, length - 1)
            cuts = keys <= np.partition(keys, count - 1)[:, count - 1, None]
            shares = shares * np.logical_xor.accumulate(cuts, axis=1)
        return Box.of(ctx).fit(mix(families, shares))
