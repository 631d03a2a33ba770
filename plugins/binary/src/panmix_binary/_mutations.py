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
from panmix.protocols import provides
from panmix.traits import LetterString

_LAST_MOVE = 0.75  # The chance that a move is an individual's last.


@frozen
class BitFlip:
    """Bit-flip mutation: flips each bit with a small probability (Holland, 1975).

    The book's mutation clock draws only the sites, so a low rate costs little.

    Args:
        rate: The probability for each bit. None is 1 / length.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=1, operators=BitFlip())
    >>> panmix.maximize(sum, Bits(8), ga, start=[0] * 8, generations=300, seed=1).value
    8.0
    """

    arity = 1
    needs: ClassVar = "bits"
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Mask, ctx: Context) -> Mask:
        rate = _usual_rate(families) if self.rate is None else self.rate
        bits = families.ravel()
        at = hits(ctx.rng, bits.size, rate)
        bits[at] = ~bits[at]
        return families


@frozen
class LetterMutation:
    """Random resetting: changes a letter to any other of the alphabet (Holland, 1975).

    Args:
        rate: The probability for each letter. None is 1 / length.

    >>> import panmix
    >>> from panmix_binary import Letters
    >>> ga = panmix.GA(size=1, operators=LetterMutation())
    >>> panmix.maximize(sum, Letters(4, 3), ga, start=[0] * 4, generations=300, seed=1).value
    8.0
    """

    arity = 1
    needs: ClassVar = ("letters", "bits")
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context) -> Genes:
        rate = _usual_rate(families) if self.rate is None else self.rate
        letters = ctx.genome.letters if provides(ctx.genome, LetterString) else 2
        genes = families.reshape(-1)
        at = sites(ctx.rng, genes.size, rate)
        genes[at] = (genes[at] + (1 + below(ctx.rng, letters - 1, len(at)))) % letters
        return families


def _usual_rate(families: Genes) -> float:
    """One gene for each individual; a string of one gene must sometimes keep it."""
    return 1 / max(int(families.shape[2]), 2)


@frozen
class PartialComplement:
    """Partial complement: makes immigrants by flipping many of a string's bits (Frantz, 1972).

    It restores diversity, at a high price in good strings.

    Args:
        rate: The probability that an individual is changed.
        share: The probability, in such an individual, that a bit is flipped.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=1, operators=PartialComplement(rate=1, share=1))
    >>> panmix.maximize(sum, Bits(8), ga, start=[0] * 8, generations=1, seed=1).value
    8.0
    """

    arity = 1
    needs: ClassVar = "bits"
    rate: float = field(default=0.05, validator=probability)
    share: float = field(default=1 / 3, validator=probability)

    def vary(self, families: Mask, ctx: Context) -> Mask:
        rows = sites(ctx.rng, len(families), self.rate)
        families[rows] ^= ctx.rng.random((len(rows), *families.shape[1:]), np.float32) < self.share
        return families


@frozen
class BalancedFlip:
    """Asymmetric mutation: clears a one and sets a zero, however rare (Jansen and Sudholt, 2010).

    Choose it where the number of ones matters, as for subsets under a limit: `BitFlip` pulls
    towards half ones and seldom exchanges two. Each individual makes one move or a few.

    Args:
        swaps: The fraction of the moves that do both. The others only clear or only set.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=1, operators=BalancedFlip(swaps=1))
    >>> f = lambda x: panmix.Score(x @ np.arange(5), [x.sum() - 1])
    >>> panmix.maximize(f, Bits(5), ga, start="10000", generations=99, seed=1).x.astype(int)
    array([0, 0, 0, 0, 1])
    """

    arity = 1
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
