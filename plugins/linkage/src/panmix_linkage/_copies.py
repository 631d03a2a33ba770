"""Operators that add and remove copies of genes."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Genes
from panmix.draws import below, sites
from panmix.fields import probability
from panmix_linkage._tagged import loci, rearranged
from panmix_linkage._traits import RedundantString


@frozen
class Duplication:
    """Gene duplication: puts a copy of a gene beside it, if there is room (Holland, 1975).

    The phenotype stays as it is, and the locus mutates more often.

    Args:
        rate: The probability that an individual is changed.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Redundant
    >>> ga = panmix.GA(size=1, operators=Duplication(rate=1))
    >>> genome = Redundant(Bits(4))
    >>> result = panmix.maximize(sum, genome, ga, start="0110", generations=3, seed=1)
    >>> genome.lengths(result.population.genes)
    array([7])
    """

    arity = 1
    needs: ClassVar = "redundant"
    rate: float = field(default=0.1, validator=probability)

    def vary(self, families: Genes, ctx: Context[RedundantString]) -> Genes:
        rows, places = sites(ctx.rng, len(families), self.rate), np.arange(families.shape[2])
        lengths = ctx.genome.lengths(families[rows, 0])
        site = np.where(lengths < len(places), below(ctx.rng, lengths, len(rows)), lengths)
        families[rows, 0] = rearranged(families[rows, 0], places - (places > site[:, None]))
        return families


@frozen
class Deletion:
    """Gene deletion: removes a gene that has another copy, which may then show (Holland, 1975).

    Args:
        rate: The probability that an individual is changed.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Duplication, Redundant
    >>> ga = panmix.GA(size=1, operators=[Duplication(1), Duplication(1), Deletion(1)])
    >>> genome = Redundant(Bits(4))
    >>> result = panmix.maximize(sum, genome, ga, start="0110", generations=2, seed=1)
    >>> genome.lengths(result.population.genes)
    array([6])
    """

    arity = 1
    needs: ClassVar = "redundant"
    rate: float = field(default=0.1, validator=probability)

    def vary(self, families: Genes, ctx: Context[RedundantString]) -> Genes:
        genome, places = ctx.genome, np.arange(families.shape[2])
        rows = sites(ctx.rng, len(families), self.rate)
        rows = rows[genome.lengths(families[rows, 0]) > genome.length]
        names = loci(genes := families[rows, 0])
        distinct = names + (genome.length + 1) * np.arange(len(rows))[:, None]
        spare = (np.bincount(distinct.ravel())[distinct] > 1) & (names < genome.length)
        site = (spare * (1 + ctx.rng.random(spare.shape))).argmax(axis=1)
        genes = rearranged(genes, (places + (places >= site[:, None])) % len(places))
        genes[:, -1] = genome.padding
        families[rows, 0] = genes
        return families
