"""Mutations of diploid genes. They leave the sex locus alone."""

from __future__ import annotations

from typing import ClassVar, cast

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.draws import below, sites
from panmix.fields import probability
from panmix_diploid._genomes import Diploid


def _hits(families: Genes, rate: float | None, ctx: Context) -> Indices:
    """The flat places of the alleles that mutate: by default one for each individual."""
    alleles = cast("Diploid", ctx.genome).autosomes(families)
    at = sites(ctx.rng, alleles.size, 1 / np.prod(alleles.shape[1:]) if rate is None else rate)
    at += at // alleles.shape[-1] * (families.shape[-1] - alleles.shape[-1])
    return at


@frozen
class AlleleMutation:
    """Changes each allele, with the probability `rate`, to any other (Goldberg, 1989).

    Modifier genes and an evolving dominance map mutate too. By default an individual has one
    mutation on average.

    >>> from panmix_binary import Bits
    >>> from panmix_diploid import FixedDominance
    >>> ctx = Context(FixedDominance(Bits(1)))
    >>> AlleleMutation(rate=1).vary(np.array([[[[True], [False]]]]), ctx).tolist()
    [[[[False], [True]]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "diploid"
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context) -> Genes:
        genes, at = families.reshape(-1), _hits(families, self.rate, ctx)
        alleles = cast("Diploid", ctx.genome).alleles
        steps = 1 + below(ctx.rng, len(alleles) - 1, len(at))
        genes[at] = (steps + genes[at] - alleles.start) % len(alleles) + alleles.start
        return families


@frozen
class DominanceShift:
    """Makes a dominant one recessive, or a recessive one dominant (Holland, 1975).

    `rate` is for each allele, by default one in an individual's number of them.

    >>> from panmix_binary import Bits
    >>> from panmix_diploid import Triallelic
    >>> ctx = Context(Triallelic(Bits(2)))
    >>> DominanceShift(rate=1).vary(np.array([[[[1, 0], [-1, 1]]]]), ctx).tolist()
    [[[[-1, 0], [1, -1]]]]
    """

    arity: ClassVar = 1
    needs: ClassVar = "triallelic"
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context) -> Genes:
        families.reshape(-1)[_hits(families, self.rate, ctx)] *= -1
        return families
