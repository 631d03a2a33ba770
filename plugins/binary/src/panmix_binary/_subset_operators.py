"""Operators for subsets, which never choose an item twice."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context, Operator
from panmix.arrays import Genes, Indices
from panmix.draws import below, sites
from panmix.fields import probability
from panmix_binary._subsets import EMPTY, SubsetGenes, compacted


@frozen
class SubsetMutation:
    """Interchange mutation: puts another item in place of a chosen one (Teitz and Bart, 1968).

    Where the size may vary, it may instead add an item or drop one.

    Args:
        rate: The probability that an individual is changed.
        resize: The fraction of the changes that add or drop an item, where that is allowed.

    >>> import panmix
    >>> from panmix_binary import Subset
    >>> ga = panmix.GA(size=1, operators=SubsetMutation())
    >>> panmix.maximize(sum, Subset(9, size=3), ga, start=[0, 1, 2], generations=300, seed=1).x
    array([6, 7, 8])
    """

    arity = 1
    needs: ClassVar = "subset"
    rate: float = field(default=1.0, validator=probability)
    resize: float = field(default=0.4, validator=probability)

    def vary(self, families: Genes, ctx: Context[SubsetGenes]) -> Genes:
        genome, rng, rows = ctx.genome, ctx.rng, sites(ctx.rng, len(families), self.rate)
        genes, (least, most), each = families[rows, 0], genome.sizes, np.arange(len(rows))
        lengths, (resizing, upwards) = genome.lengths(genes), rng.random((2, len(rows)))
        resized = (resizing < self.resize) | (lengths == 0) | (lengths == genome.count)
        adds = resized & (lengths < most) & ((upwards < 0.5) | (lengths == least))
        drops = resized & ~adds & (lengths > least)
        slots = np.where(adds, lengths, below(rng, lengths, len(rows)))
        new = _unchosen(genes, below(rng, genome.count - lengths, len(rows)), genome.count)
        new = np.where(lengths < genome.count, new, genes[each, slots])
        genes[each, slots] = np.where(drops, EMPTY, new)
        families[rows, 0] = compacted(genes) if least < most else genes
        return families


def _unchosen(genes: Genes, ranks: Indices, count: int) -> Indices:
    """For each subset, the item that has this rank among those that it lacks."""
    slots = np.arange(genes.shape[1])
    lacking_before = np.sort(np.where(genes == EMPTY, count + len(slots), genes)) - slots
    items: Indices = ranks + (lacking_before <= ranks[:, None]).sum(axis=1)
    return items


@frozen
class SubsetCrossover:
    """Respectful recombination of subsets: children keep the shared items (Radcliffe, 1992).

    The other items are dealt out at random, so that each child has the size of its own parent.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_binary import Subset
    >>> ga, parents = panmix.GA(size=40, operators=SubsetCrossover()), [[0, 4, 8], [1, 4, 7]] * 20
    >>> panmix.maximize(sum, Subset(9, size=3), ga, start=parents, generations=9, seed=1).x
    array([4, 7, 8])
    """

    arity = 2
    needs: ClassVar = "subset"
    rate: float = field(default=0.9, validator=probability)

    def vary(self, families: Genes, ctx: Context[SubsetGenes]) -> Genes:
        rows = sites(ctx.rng, len(families), self.rate)
        pairs = families[rows]
        # Numbering each pair's items apart lets one search serve all pairs.
        apart = pairs + (ctx.genome.count + 1) * np.arange(len(rows))[:, None, None]
        _, which, counts = np.unique(apart.ravel(), return_inverse=True, return_counts=True)
        dealt = ((counts[which] == 1).reshape(pairs.shape) & (pairs != EMPTY)).nonzero()
        pairs[dealt] = pairs[dealt][np.lexsort((ctx.rng.random(len(dealt[0])), dealt[0]))]
        families[rows] = pairs
        return families


def usual_operators(genome: SubsetGenes) -> list[Operator]:
    """A crossover and a mutation."""
    return [SubsetCrossover(), SubsetMutation()]
