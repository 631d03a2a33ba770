"""Crossovers that exchange genes position for position."""

from __future__ import annotations

from functools import lru_cache
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from panmix import Context
from panmix.arrays import Genes, Mask
from panmix.draws import below, blocks, coins
from panmix.fields import flag, probability, whole

_OTHER = np.array([1, 0])
_SHORT = 256


def swap(families: Genes, mask: Mask) -> Genes:
    """Where the mask (pairs, 2, length) is true, give a child its mate's gene, in place."""
    # XOR with the masked difference exchanges without a branch, on the bits of any dtype.
    bits = families.view(f"u{families.itemsize}") if families.dtype.kind == "f" else families
    difference = bits.take(_OTHER, 1)
    difference ^= bits
    difference *= mask if families.ndim == 3 else mask[(..., *[None] * (families.ndim - 3))]
    bits ^= difference
    return families


def cross_at(families: Genes, cuts: ArrayLike) -> Genes:
    """Exchange, in place, what follows each pair's cut.

    >>> cross_at(np.array([[[0, 1, 1, 0, 1], [1, 1, 0, 0, 0]]]), [4]).tolist()
    [[[0, 1, 1, 0, 0], [1, 1, 0, 0, 1]]]
    """
    return swap(families, _tails(families.shape[2])[np.asarray(cuts)[:, None]])


@lru_cache(maxsize=8)
def _tails(length: int) -> Mask:
    """Row c is true from position c on. Long rows are windows on one array of 2 × length."""
    windows = sliding_window_view(np.arange(2 * length) >= length, length)[::-1]
    return windows.copy() if length <= _SHORT else windows


@frozen
class _Exchange:
    arity: ClassVar = 2
    needs: ClassVar = "string"
    rate: float = field(default=0.9, validator=probability)
    aligned: bool = field(default=False, validator=flag, kw_only=True)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        widths = getattr(ctx.genome, "widths", None) if self.aligned else None
        length = families.shape[2] if widths is None else len(widths)
        plans = ctx.draw_ahead(self._plans, len(families), length)
        for rows in blocks(len(families), families.strides[0]):
            mask = self._mask(plans[rows], length)
            swap(families[rows], mask if widths is None else mask.repeat(widths, axis=2))
        return families

    def _plans(self, rng: np.random.Generator, count: int, pairs: int, length: int) -> Genes:
        plans = self._draw(rng, rng.random(count * pairs) < self.rate, length)
        return plans.reshape(count, pairs, 1, *plans.shape[1:]).repeat(2, axis=2)

    def _draw(self, rng: np.random.Generator, crossing: Mask, length: int) -> Genes:
        """A plan for each pair, which leaves it alone unless it is `crossing`."""
        raise NotImplementedError

    def _mask(self, plans: Genes, length: int) -> Mask:
        """The genes that these plans exchange."""
        return plans


@frozen
class OnePoint(_Exchange):
    """Cuts both parents at one place and exchanges the tails (Holland, 1975).

    It keeps neighbouring genes together. `rate` is for each mating. With `aligned`, cuts fall only
    between the parameters of a genome that has `widths`.

    >>> OnePoint(rate=1).vary(np.array([[[0, 0], [1, 1]]]), Context(None)).tolist()
    [[[0, 1], [1, 0]]]
    """

    def _draw(self, rng: np.random.Generator, crossing: Mask, length: int) -> Genes:
        return np.where(crossing, 1 + below(rng, length - 1, len(crossing)), length)

    def _mask(self, plans: Genes, length: int) -> Mask:
        return _tails(length).take(plans, 0) if length <= _SHORT else _tails(length)[plans]


@frozen
class MultiPoint(_Exchange):
    """Cuts the string, as a ring, at several places and exchanges every other arc (De Jong, 1975).

    An odd number of `points` has one more at the string's start. Two treat the ends like any
    other place; many break up building blocks. `rate` and `aligned` are as for `OnePoint`.

    >>> MultiPoint(rate=1, points=3).vary(np.array([[[0] * 4, [1] * 4]]), Context(None)).tolist()
    [[[0, 1, 0, 1], [1, 0, 1, 0]]]
    """

    points: int = field(default=2, validator=whole())

    def _draw(self, rng: np.random.Generator, crossing: Mask, length: int) -> Mask:
        cuts = np.zeros((len(crossing), length), bool)
        rows, first = np.flatnonzero(crossing), self.points % 2
        # Floyd's sampling: distinct places, in one draw for each point.
        for last in range(max(length - self.points, first), length):
            place = first + below(rng, last + 1 - first, len(rows))
            cuts[rows, np.where(cuts[rows, place], last, place)] = True
        return np.logical_xor.accumulate(cuts, axis=1)


@frozen
class Uniform(_Exchange):
    """Exchanges each gene on the toss of a coin (Syswerda, 1989).

    Choose it when the order of the genes means nothing. `rate` and `aligned` are as for `OnePoint`.

    >>> Uniform(rate=1).vary(np.array([[[0] * 4, [1] * 4]]), Context(None)).sum(axis=1).tolist()
    [[1, 1, 1, 1]]
    """

    def _draw(self, rng: np.random.Generator, crossing: Mask, length: int) -> Mask:
        return coins(rng, len(crossing), length) & crossing[:, None]
