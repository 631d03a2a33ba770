"""Mutations of diploid genes. They leave the sex locus alone."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.draws import below, sites
from panmix.fields import flag, probability
from panmix.protocols import provides
from panmix_diploid._traits import Diploid, HasDominanceValues


def _hits(families: Genes, rate: float | None, ctx: Context[Diploid]) -> Indices:
    """The flat places of the alleles that mutate: by default one for each individual."""
    alleles = ctx.genome.autosomes(families)
    at = sites(ctx.rng, alleles.size, 1 / np.prod(alleles.shape[1:]) if rate is None else rate)
    at += at // alleles.shape[-1] * (families.shape[-1] - alleles.shape[-1])
    return at


@frozen
class AlleleMutation:
    """Point mutation for diploid genomes: changes an allele to any other (Goldberg, 1989).

    Modifier genes and an evolving dominance map mutate too.

    Args:
        rate: The probability for each allele. None gives an individual one mutation on average.
        dominance: False changes only the letters of `DominanceValues`, as Bagley (1967) did.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_diploid import FixedDominance
    >>> ga, genome = panmix.GA(size=2, operators=AlleleMutation(rate=1)), FixedDominance(Bits(4))
    >>> panmix.maximize(sum, genome, ga, start=["0000"] * 2, generations=1).value
    4.0
    """

    arity = 1
    rate: float | None = field(default=None, validator=optional(probability))
    dominance: bool = field(default=True, validator=flag, kw_only=True)

    @property
    def needs(self) -> str:
        """The trait that the genome must have."""
        return "diploid" if self.dominance else "dominance-values"

    def vary(self, families: Genes, ctx: Context[Diploid]) -> Genes:
        genes, at = families.reshape(-1), _hits(families, self.rate, ctx)
        alleles = ctx.genome.alleles
        first, count = np.full(len(at), alleles.start), len(alleles)
        if not self.dominance and provides(ctx.genome, HasDominanceValues):
            count = ctx.genome.letters
            first = genes[at] - genes[at] % count
        steps = 1 + below(ctx.rng, count - 1, len(at))
        genes[at] = (steps + genes[at] - first) % count + first
        return families


@frozen
class DominanceShift:
    """Dominance shift: makes a dominant one recessive, or a recessive one dominant (Holland, 1975).

    Choose it with `Triallelic`, to bring hidden alleles back sooner than mutation would.

    Args:
        rate: The probability for each allele. None is one in an individual's number of them.

    >>> from panmix_binary import Bits
    >>> from panmix_diploid import Triallelic
    >>> ctx = Context(Triallelic(Bits(2)))
    >>> DominanceShift(rate=1).vary(np.array([[[[1, 0], [-1, 1]]]]), ctx).tolist()
    [[[[-1, 0], [1, -1]]]]
    """

    arity = 1
    needs: ClassVar = "triallelic"
    rate: float | None = field(default=None, validator=optional(probability))

    def vary(self, families: Genes, ctx: Context[Diploid]) -> Genes:
        families.reshape(-1)[_hits(families, self.rate, ctx)] *= -1
        return families
