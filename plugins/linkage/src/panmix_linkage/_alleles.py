"""Operators that change what tagged genes carry and leave them where they are."""

from __future__ import annotations

from typing import Any, ClassVar

from attrs import field, frozen

from panmix import Context, Operator, Population, check_fit, vary
from panmix.arrays import Genes, Indices
from panmix.draws import below, sites
from panmix.fields import component, probability
from panmix.protocols import Learning, provides
from panmix.traits import Padded
from panmix_linkage._tagged import MARK, MARKS
from panmix_linkage._traits import TaggedString


@frozen
class OnAlleles:
    """An operator of the wrapped genome, applied to the alleles of a tagged one, locus by locus.

    It sees them in the coded order. Where genes have copies, it is applied to those that show,
    then to the second copies, and so on, so that each copy mutates at the full rate.

    Args:
        operator: One that suits the wrapped genome.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=1, operators=OnAlleles(BitFlip(rate=1)))
    >>> genome = Tagged(Bits(4))
    >>> result = panmix.maximize(sum, genome, ga, start="0100", generations=1, seed=1)
    >>> result.x.astype(int)
    array([1, 0, 1, 1])
    """

    needs: ClassVar = "tagged"
    operator: Operator = field(validator=component("arity", "vary"))

    @property
    def arity(self) -> int:
        return self.operator.arity

    def check(self, ctx: Context[TaggedString]) -> None:
        check_fit(self.operator, _slot(0, ctx))

    def vary(self, families: Genes, ctx: Context[TaggedString]) -> Genes:
        genome, genes = ctx.genome, families.reshape(-1, *families.shape[2:])
        for copy, (plain, here) in enumerate(genome.layers(genes)):
            grouped = plain.reshape(len(families), self.arity, -1)
            varied = vary(self.operator, grouped, _slot(copy, ctx))
            genome.inscribe(genes, varied.reshape(plain.shape), here)
        return families

    def learn(
        self,
        population: Population,
        children: Population,
        parents: Indices,
        ctx: Context[TaggedString],
    ) -> None:
        if provides(self.operator, Learning):
            old, new = (p.with_genes(ctx.genome.express(p.genes)) for p in (population, children))
            self.operator.learn(old, new, parents, _slot(0, ctx))


def _slot(copy: int, ctx: Context[TaggedString]) -> Context[Any]:
    return ctx.child(copy, ctx.genome.genome, ctx.genome.express)


@frozen
class MarkMutation:
    """Mutation of the marks that `AdaptiveCut` and dominant copies go by (Rosenberg, 1967).

    Args:
        rate: The probability that a gene's mark is drawn anew, from 0 to 7.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=1, operators=MarkMutation(rate=1))
    >>> genome = Tagged(Bits(200))
    >>> result = panmix.maximize(sum, genome, ga, start=[0] * 200, generations=1, seed=1)
    >>> sorted(set(result.population.genes[0, :, 2].tolist()))
    [0, 1, 2, 3, 4, 5, 6, 7]
    """

    arity = 1
    needs: ClassVar = "tagged"
    rate: float = field(default=0.01, validator=probability)

    def vary(self, families: Genes, ctx: Context[TaggedString]) -> Genes:
        genes = families.reshape(-1, 3)
        at = sites(ctx.rng, len(genes), self.rate)
        if provides(ctx.genome, Padded):
            at = at[(genes[at] != ctx.genome.padding).any(axis=1)]
        genes[at, MARK] = below(ctx.rng, MARKS, len(at))
        return families
