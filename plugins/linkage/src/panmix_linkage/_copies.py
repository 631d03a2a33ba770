"""Operators that add and remove copies of genes."""

from __future__ import annotations

from typing import ClassVar, cast

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Genes
from panmix.draws import below, sites
from panmix.fields import probability
from panmix_linkage._tagged import Redundant, loci, rearranged


@frozen
class Duplication:
    """Puts a copy of a gene beside it, if there is room (Holland, 1975).

    The phenotype stays as it is, and the locus mutates more often. `rate` is for each individual.

    >>> from panmix_binary import Bits
    >>> ctx = Context(Redundant(Bits(1)))
    >>> Duplication(rate=1).vary(ctx.genome.encode(["1"])[None], ctx)[0, 0, :, :2].tolist()
    [[0, 1], [0, 1]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "redundant"
    rate: float = field(default=0.1, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        rows, places = sites(ctx.rng, len(families), self.rate), np.arange(families.shape[2])
        lengths = cast("Redundant", ctx.genome).lengths(families[rows, 0])
        site = np.where(lengths < len(places), below(ctx.rng, lengths, len(rows)), lengths)
        families[rows, 0] = rearranged(families[rows, 0], places - (places > site[:, None]))
        return families


@frozen
class Deletion:
    """Removes a gene that has another copy, which may then show (Holland, 1975).

    `rate` is for each individual.

    >>> from panmix_binary import Bits
    >>> ctx = Context(Redundant(Bits(1)))
    >>> ctx.genome.lengths(Deletion(rate=1).vary(np.array([[[(0, 1, 0), (0, 1, 0)]]]), ctx)[0])
    array([1])
    """

    arity: ClassVar = 1
    needs: ClassVar = "redundant"
    rate: float = field(default=0.1, validator=probability)

    def vary(self, families: Genes, ctx: Context) -> Genes:
        genome, places = cast("Redundant", ctx.genome), np.arange(families.shape[2])
        rows = sites(ctx.rng, len(families), self.rate)
        rows = rows[genome.lengths(families[rows, 0]) > genome.length]
        names = loci(genes := families[rows, 0])
        distinct = names + (genome.length + 1) * np.arange(len(rows))[:, None]
        spare = (np.bincount(distinct.ravel())[distinct] > 1) & (names < genome.length)
        site = (spare * (1 + ctx.rng.random(spare.shape))).argmax(axis=1)
        genes = rearranged(genes, (places + (places >= site[:, None])) % len(places))
        genes[:, -1] = genome.length, 0, 0
        families[rows, 0] = genes
        return families
