"""Crossovers that exchange genes position for position."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context
from panmix.arrays import Genes, Indices, Mask
from panmix.draws import below, blocks, coins
from panmix.fields import flag, probability, whole
from panmix.protocols import provides
from panmix.traits import HasWidths
from panmix_operators._ahead import drawn_ahead

_MATES = np.array([1, 0])
_SECOND_TWICE = np.array([1, 1])


def swap(families: Genes, mask: Mask) -> Genes:
    """Exchange genes, in place, between the two members of each pair.

    Args:
        families: The pairs' genes (pairs, 2, length, ...).
        mask: For each pair, the places that are exchanged.

    >>> swap(np.array([[[0, 0, 0], [1, 1, 1]]]), np.array([[True, False, True]])).tolist()
    [[[1, 0, 1], [0, 1, 0]]]
    """
    # XOR with the masked difference exchanges without a branch, on the bits of any dtype.
    bits = families.view(f"u{families.itemsize}") if families.dtype.kind == "f" else families
    for rows in blocks(len(bits), bits.strides[0]):
        pairs = bits[rows]
        difference = pairs.take(_MATES, 1)
        difference ^= pairs
        difference *= mask[(rows, None, slice(None), *[None] * (bits.ndim - 3))]
        pairs ^= difference
    return families


def cross_at(families: Genes, cuts: ArrayLike) -> Genes:
    """One-point crossover at given places: exchange, in place, what follows each pair's cut.

    Args:
        families: The pairs' genes (pairs, 2, length, ...).
        cuts: For each pair, the first place that is exchanged.

    >>> cross_at(np.array([[[0, 1, 1, 0, 1], [1, 1, 0, 0, 0]]]), [4]).tolist()
    [[[0, 1, 1, 0, 0], [1, 1, 0, 0, 1]]]
    """
    # A pair lies in memory as [a A b B], heads and tails, and must become [a B b A]. That is
    # [a A a A] with one string's length, from the cut on, copied from [b B b B].
    shape, dtype, step, firsts, seconds, starts = _windows(families.shape, families.itemsize)
    offsets = starts + cuts
    source: Genes = np.ndarray(shape, dtype, families.take(_SECOND_TWICE, 1), 0, step)
    target: Genes = np.ndarray(shape, dtype, families, 0, step)
    target[seconds] = target[firsts]
    target[offsets] = source[offsets]
    return families


@lru_cache(maxsize=16)
def _windows(shape: tuple[int, ...], itemsize: int) -> tuple[Any, ...]:
    """The shape, dtype and stride that see each string-long stretch of these genes as one item.

    Then the items that are the pairs' first strings, those that are their second, and the
    place of each pair's first gene.
    """
    pairs, _, length, *gene = shape
    step = itemsize * math.prod(gene)
    strings = slice(0, None, 2 * length), slice(length, None, 2 * length)
    window = ((2 * pairs - 1) * length + 1,), np.dtype((np.void, step * length)), (step,)
    return *window, *strings, 2 * length * np.arange(pairs)


@frozen
class _Exchange:
    arity = 2
    needs: ClassVar = "string"
    rate: float = field(default=0.9, validator=probability)
    aligned: bool = field(default=False, validator=flag, kw_only=True)

    def _widths(self, ctx: Context) -> tuple[int, ...]:
        """The lengths of the runs of genes that must stay whole, if there are any."""
        if self.aligned and provides(ctx.genome, HasWidths):
            return tuple(map(int, ctx.genome.widths))
        return ()


@frozen
class OnePoint(_Exchange):
    """One-point crossover: cuts both parents at one place, and swaps the tails (Holland, 1975).

    It keeps neighbouring genes together.

    Args:
        rate: The probability that a pair is crossed.
        aligned: Cut only between the parameters of a genome that has `widths`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=2, operators=OnePoint(rate=1), **parts)
    >>> result = panmix.maximize(sum, Bits(2), ga, start=["01", "10"], generations=1)
    >>> result.x.astype(int)
    array([1, 1])
    """

    def vary(self, families: Genes, ctx: Context) -> Genes:
        settings = len(families), families.shape[2], self._widths(ctx), self.rate
        return cross_at(families, drawn_ahead(ctx, _cuts, settings))


def _cuts(
    rng: np.random.Generator,
    rows: int,
    pairs: int,
    length: int,
    widths: tuple[int, ...],
    rate: float,
) -> Indices:
    """For each pair a cut between two genes or fields; or at the end, unless `rate` comes up."""
    gaps = below(rng, (len(widths) or length) - 1, (rows, pairs))
    cuts = np.cumsum(widths)[gaps] if widths else gaps + 1
    return np.where(rng.random(cuts.shape) < rate, cuts, length)


@frozen
class _Masked(_Exchange):
    def vary(self, families: Genes, ctx: Context) -> Genes:
        widths = self._widths(ctx)
        crossing = ctx.rng.random(len(families)) < self.rate
        mask = self._masks(ctx.rng, crossing, len(widths) or families.shape[2])
        return swap(families, mask.repeat(widths, axis=1) if widths else mask)

    def _masks(self, rng: np.random.Generator, crossing: Mask, length: int) -> Mask:
        """The genes that each pair exchanges: none unless it is `crossing`."""
        raise NotImplementedError


@frozen
class MultiPoint(_Masked):
    """Multi-point crossover: swaps every other arc between several cuts (De Jong, 1975).

    Two points treat the ends like any other place. Many break up building blocks.

    Args:
        rate: The probability that a pair is crossed.
        aligned: Cut only between the parameters of a genome that has `widths`.
        points: The number of cuts. An odd number has one more at the string's start.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=2, operators=MultiPoint(rate=1, points=3), **parts)
    >>> result = panmix.maximize(sum, Bits(4), ga, start=["0101", "1010"], generations=1)
    >>> result.x.astype(int)
    array([1, 1, 1, 1])
    """

    points: int = field(default=2, validator=whole())

    def _masks(self, rng: np.random.Generator, crossing: Mask, length: int) -> Mask:
        cuts = np.zeros((len(crossing), length), bool)
        rows, first = np.flatnonzero(crossing), self.points % 2
        # Floyd's sampling: distinct places, in one draw for each point.
        for last in range(max(length - self.points, first), length):
            place = first + below(rng, last + 1 - first, len(rows))
            cuts[rows, np.where(cuts[rows, place], last, place)] = True
        return np.logical_xor.accumulate(cuts, axis=1)


@frozen
class Uniform(_Masked):
    """Uniform crossover: exchanges each gene on the toss of a coin (Syswerda, 1989).

    Choose it when the order of the genes means nothing.

    Args:
        rate: The probability that a pair is crossed.
        aligned: Cut only between the parameters of a genome that has `widths`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_operators import Everyone, Generational
    >>> parts = {"selection": Everyone(), "replacement": Generational(elites=0)}
    >>> ga = panmix.GA(size=2, operators=Uniform(rate=1), **parts)
    >>> panmix.maximize(sum, Bits(4), ga, start=["0101", "1010"], generations=200, seed=1).value
    4.0
    """

    def _masks(self, rng: np.random.Generator, crossing: Mask, length: int) -> Mask:
        return coins(rng, len(crossing), length) & crossing[:, None]
