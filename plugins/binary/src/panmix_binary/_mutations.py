"""Mutations of bits and letters."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.arrays import Genes, Mask
from panmix.draws import below, hits, sites
from panmix.fields import probability

_LAST_MOVE = 0.75  # The chance that a move is an individual's last.


@frozen
class BitFlip:
    """Flips each bit with the probability `rate`, by default 1 / length (Holland, 1975).

    The book's mutation clock draws only the sites, so a low rate costs little.

    >>> BitFlip(rate=1).vary(np.array([[[True, False]]]), Context(None)).tolist()
    [[[False, True]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "bits"
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Mask, ctx: Context) -> Mask:
        rate = _usual_rate(families) if self.rate is None else self.rate
        bits = families.reshape(-1)
        at = hits(ctx.rng, bits.size, rate)
        bits[at] = ~bits[at]
        return families


@frozen
class LetterMutation:
    """Changes each letter, with the probability `rate`, to any other (Holland, 1975).

    The default rate is 1 / length.

    >>> from panmix_binary import Letters
    >>> LetterMutation(rate=1).vary(np.array([[[0, 1]]]), Context(Letters(2, "ab"))).tolist()
    [[[1, 0]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = ("letters", "bits")
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context) -> Genes:
        rate = _usual_rate(families) if self.rate is None else self.rate
        letters: int = ctx.genome.letters  # type: ignore[attr-defined]
        genes = families.reshape(-1)
        at = sites(ctx.rng, genes.size, rate)
        genes[at] = (genes[at] + (1 + below(ctx.rng, letters - 1, len(at)))) % letters
        return families


def _usual_rate(families: Genes) -> float:
    """One gene for each individual; a string of one gene must sometimes keep it."""
    return 1 / max(int(families.shape[2]), 2)


@frozen
class PartialComplement:
    """Makes immigrants by flipping about a `share` of an individual's bits (Frantz, 1972).

    `rate` is for each individual. It restores diversity, at a high price in good strings.

    >>> PartialComplement(rate=1, share=1).vary(np.array([[[True, False]]]), Context(None)).tolist()
    [[[False, True]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "bits"
    rate: float = field(default=0.05, validator=probability)
    share: float = field(default=1 / 3, validator=probability)

    def vary(self, families: Mask, ctx: Context) -> Mask:
        rows = sites(ctx.rng, len(families), self.rate)
        families[rows] ^= ctx.rng.random((len(rows), *families.shape[1:]), np.float32) < self.share
        return families


@frozen
class BalancedFlip:
    """Clears a one and sets a zero, however rare either is (after Jansen and Sudholt, 2010).

    Choose it where the number of ones matters, as for subsets under a limit: `BitFlip` pulls
    towards half ones and seldom exchanges two. Each individual makes one move or a few. A share,
    `swaps`, of the moves do both; the others only clear or only set.

    >>> BalancedFlip(swaps=1).vary(np.array([[[True, False]]]), Context(None, seed=0)).tolist()
    [[[False, True]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "bits"
    swaps: float = field(default=0.6, validator=probability)

    def vary(self, families: Mask, ctx: Context) -> Mask:
        count, _, length = families.shape
        rows = np.arange(count).repeat(ctx.rng.geometric(_LAST_MOVE, count))
        kind, single = ctx.rng.random(len(rows)), (1 - self.swaps) / 2
        bits, edges, chosen = families.reshape(-1), np.arange(count + 1) * length, []
        for value, movers in (True, rows[kind >= single]), (False, rows[kind < 1 - single]):
            places = (bits == value).nonzero()[0]
            bounds = places.searchsorted(edges)
            choices = bounds[movers + 1] - bounds[movers]
            picks = bounds[movers] + below(ctx.rng, choices, len(movers))
            chosen.append(places[picks[choices > 0]])
        bits[np.concatenate(chosen)] ^= True
        return families
