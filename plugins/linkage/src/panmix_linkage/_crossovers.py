"""Crossing tagged strings whose genes may lie in different orders."""

from __future__ import annotations

from importlib.util import find_spec
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import below, sites
from panmix.fields import one_of, probability
from panmix_linkage._reordering import draw_sections
from panmix_linkage._tagged import MARK, loci, rearranged
from panmix_linkage._traits import Reorderable
from panmix_operators import swap


def _in_order(genes: Genes, order: Indices) -> Genes:
    """Each individual with its loci in the given order."""
    return rearranged(
        genes, np.take_along_axis(_by_locus(genes, np.arange(order.shape[1])), order, 1)
    )


def _by_locus(genes: Genes, values: Genes) -> Genes:
    """Values that are given for each position, for each locus."""
    moved = np.empty(genes.shape[:2], values.dtype)
    np.put_along_axis(moved, loci(genes), values, 1)
    return moved


@frozen
class TaggedCrossover:
    """One-point crossover of tagged strings, under one of the mating rules of Frantz (1972).

    Each chromosome is cut once, and several segregate independently. Matching the parents' loci
    costs many times what a plain cut does.

    Args:
        rate: The probability that a pair is crossed.
        rule: What parents whose orders differ do. With "strict" they do not cross. With "viability"
            they cross if both children get every locus. With "any-pattern" one, at random, is first
            put in the other's order. With "best-pattern" the fitter sets the order: put it first
            among the operators, since a parent that another has changed counts as the less fit.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=40, operators=TaggedCrossover())
    >>> genome = Tagged(Bits(4))
    >>> parents = ["0011", "1100"] * 20
    >>> result = panmix.maximize(sum, genome, ga, start=parents, generations=9, seed=1)
    >>> result.value
    4.0
    """

    arity = 2
    needs: ClassVar = "reorderable"
    rate: float = field(default=0.9, validator=probability)
    rule: str = field(
        default="any-pattern",
        validator=one_of("strict", "viability", "any-pattern", "best-pattern"),
    )

    def vary(self, families: Genes, ctx: Context[Reorderable]) -> Genes:
        rows = sites(ctx.rng, len(families), self.rate)
        pairs, edges = families[rows], ctx.genome.edges
        if self.rule.endswith("pattern"):
            each, leader = np.arange(len(rows)), self._leaders(pairs, ctx)
            pairs[each, 1 - leader] = _in_order(pairs[each, 1 - leader], loci(pairs[each, leader]))
        a, b, sizes = pairs[:, 0], pairs[:, 1], np.diff(edges)
        mask: Mask = np.arange(edges[-1]) >= self._cuts(pairs, edges, ctx.rng).repeat(sizes, axis=1)
        if len(sizes) > 1:
            mask ^= (ctx.rng.random((len(rows), len(sizes))) < 0.5).repeat(sizes, axis=1)
        if self.rule == "strict":
            mask &= (loci(a) == loci(b)).all(axis=1, keepdims=True)
        elif self.rule == "viability":
            mask &= (_by_locus(a, mask) == _by_locus(b, mask)).all(axis=1, keepdims=True)
        families[rows] = swap(pairs, mask)
        return families

    def _leaders(self, pairs: Genes, ctx: Context[Reorderable]) -> Indices:
        """Which parent of each pair sets the order."""
        coins = below(ctx.rng, 2, len(pairs))
        if self.rule == "any-pattern":
            return coins
        rated = zip(ctx.population.genes, ctx.fitness(ctx.population).tolist(), strict=True)
        known = {genes.tobytes(): fitness for genes, fitness in rated}
        a, b = (np.array([known.get(x.tobytes(), -np.inf) for x in pairs[:, i]]) for i in (0, 1))
        return np.where(a == b, coins, b > a)

    def _cuts(self, pairs: Genes, edges: Indices, rng: np.random.Generator) -> Indices:
        """For each pair and chromosome, the first position that is exchanged."""
        return edges[:-1] + 1 + below(rng, np.diff(edges) - 1, (len(pairs), len(edges) - 1))


@frozen
class AdaptiveCut(TaggedCrossover):
    """Adaptive crossover: cuts after a gene in proportion to its mark (Rosenberg, 1967).

    The marks of both parents count, and go to the children with their genes, so that linkage
    evolves. A chromosome whose marks are all 0 is not cut.

    Args:
        rate: The probability that a pair is crossed.
        rule: As for `TaggedCrossover`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=40, operators=AdaptiveCut())
    >>> genome = Tagged(Bits(4))
    >>> parents = ["0011", "1100"] * 20
    >>> result = panmix.maximize(sum, genome, ga, start=parents, generations=9, seed=1)
    >>> result.value
    4.0
    """

    def _cuts(self, pairs: Genes, edges: Indices, rng: np.random.Generator) -> Indices:
        # In each chromosome the first of these exponential clocks to ring sets the cut.
        rates: Floats = pairs[..., MARK].sum(axis=1, dtype=float)
        rates[:, edges[1:] - 1] = 1e-100
        speeds = rates / (rng.standard_exponential(rates.shape) + 1e-100)
        fastest = np.maximum.reduceat(speeds, edges[:-1], axis=1).repeat(np.diff(edges), axis=1)
        after = np.where(speeds == fastest, np.arange(1, edges[-1] + 1), 0)
        cuts: Indices = np.maximum.reduceat(after, edges[:-1], axis=1)
        return cuts


@frozen
class TaggedPMX:
    """Partially matched crossover of order and alleles at once (Goldberg and Lingle, 1985).

    A child takes a section of its mate's genes where they lie, and keeps its own alleles at the
    other loci. No mating rule is needed. It needs panmix-permutation, which brings numba.
    Moving each gene's locus and mark with it costs ten times what `PMX` does.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Tagged
    >>> ga = panmix.GA(size=40, operators=TaggedPMX())
    >>> genome = Tagged(Bits(4))
    >>> parents = ["0011", "1100"] * 20
    >>> result = panmix.maximize(sum, genome, ga, start=parents, generations=9, seed=1)
    >>> result.value
    4.0
    """

    arity = 2
    needs: ClassVar = "reorderable"
    rate: float = field(default=0.9, validator=probability)

    def check(self, ctx: Context[Reorderable]) -> None:
        if find_spec("panmix_permutation") is None:
            raise ValueError("TaggedPMX needs the package panmix-permutation: install it")

    def vary(self, families: Genes, ctx: Context[Reorderable]) -> Genes:
        from panmix_permutation import pmx

        rows, length = sites(ctx.rng, len(families), self.rate), families.shape[2]
        if len(rows):
            pairs, places = families[rows], np.arange(length)
            sections = draw_sections(ctx.rng, np.full(len(rows), length))
            orders = pmx(loci(pairs), sections).reshape(-1, length)
            own = _in_order(pairs.reshape(-1, length, 3), orders).reshape(pairs.shape)
            inside = (sections[:, :1] <= places) & (places < sections[:, 1:])
            families[rows] = np.where(inside[:, None, :, None], pairs[:, ::-1], own)
        return families
