"""The ordinal and adjacency codings of an ordering."""

from __future__ import annotations

from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Context, Genome, Operator, Population, check_fit, vary
from panmix.arrays import Genes, Indices
from panmix.fields import component
from panmix.protocols import Learning, provides
from panmix_kernel import kernel
from panmix_permutation._genome import Coding, Permutation, as_orders


class OrderCoding(Genome[Any], Protocol):
    """The traits "ordinal" and "adjacency": the genes stand for an order of 0 to `length` - 1."""

    @property
    def length(self) -> int:
        """The number of items."""

    def to_orders(self, genes: Genes, /) -> Genes:
        """The orders that genes stand for.

        Args:
            genes: A row for each individual.
        """

    def from_orders(self, orders: Genes, /) -> Genes:
        """The genes that stand for orders.

        Args:
            orders: A row for each individual.
        """


def successors(tours: Genes) -> Genes:
    """The adjacency form of round trips: for each city, the next one.

    Args:
        tours: Orders of 0 to n - 1, along the last axis.

    >>> successors(np.array([0, 2, 3, 1])).tolist()
    [2, 0, 3, 1]
    """
    tours = as_orders(tours)
    following = np.empty(tours.shape, tours.dtype)
    np.put_along_axis(following, tours, np.roll(tours, -1, axis=-1), axis=-1)
    return following


@frozen
class Ordinal(Coding):
    """Ordinal representation: each item's rank among those left (Grefenstette et al., 1985).

    Gene i is below n - i, so ordinary crossovers such as `OnePoint` give valid children. They
    scramble all that follows the cut, however: prefer `Permutation`. Decoding takes n log n.

    Args:
        items: The items, or a number n for the integers below it.

    >>> import panmix
    >>> f = lambda x: sum(x == list("cadb"))
    >>> best = panmix.maximize(f, Ordinal("abcd"), evaluations=500, seed=1).x
    >>> "".join(best), Ordinal("abcd").encode([best]).tolist()
    ('cadb', [[2, 0, 1, 0]])
    """

    traits: ClassVar = ("string", "ordinal")

    def to_orders(self, genes: Genes) -> Genes:
        return _recount(np.ascontiguousarray(self.confine(genes)), True)

    def from_orders(self, orders: Genes) -> Genes:
        return _recount(as_orders(orders), False)

    def confine(self, genes: Genes) -> Genes:
        if (wrong := (genes < 0) | (genes >= np.arange(self.length, 0, -1))).any():
            row, i = np.argwhere(wrong)[0]
            raise ValueError(f"gene {i} must be 0 to {self.length - i - 1}, got {genes[row, i]}")
        return genes


@frozen
class Adjacency(Coding):
    """Adjacency representation: a round trip as each item's successor (Grefenstette et al., 1985).

    Its genes are edges. The objective gets the tour, always starting from the first item.
    Decoding follows the edges one by one, at about twice the cost of a `Permutation`.

    Args:
        items: The items, or a number n for the integers below it.

    >>> import panmix
    >>> f = lambda x: sum(x == list("acdb"))
    >>> best = panmix.maximize(f, Adjacency("abcd"), evaluations=500, seed=1).x
    >>> "".join(best), Adjacency("abcd").encode([best]).tolist()
    ('acdb', [[2, 0, 3, 1]])
    """

    traits: ClassVar = ("adjacency",)

    def to_orders(self, genes: Genes) -> Genes:
        return follow(genes)

    def from_orders(self, orders: Genes) -> Genes:
        return successors(orders)

    def confine(self, genes: Genes) -> Genes:
        follow(genes)
        return genes


@frozen
class Recoded:
    """An operator of `Permutation`, applied to the orders that another coding stands for.

    It gives the ordinal and adjacency codings their mutations. Decoding and coding again cost
    several times as much as the operator itself.

    Args:
        operator: One that suits a `Permutation`.

    >>> import panmix
    >>> from panmix_permutation import Swap
    >>> ga = panmix.GA(size=1, operators=Recoded(Swap(rate=1)))
    >>> f = lambda x: x @ np.arange(4)
    >>> panmix.maximize(f, Ordinal(4), ga, start=[3, 1, 2, 0], generations=99, seed=1).x
    array([0, 1, 2, 3])
    """

    needs: ClassVar = ("ordinal", "adjacency")
    operator: Operator = field(validator=component("arity", "vary"))

    @property
    def arity(self) -> int:
        return self.operator.arity

    def check(self, ctx: Context[OrderCoding]) -> None:
        if not provides(ctx.genome, OrderCoding):
            raise ValueError(f"Recoded needs Ordinal or Adjacency, got {ctx.genome!r:.200}")
        check_fit(self.operator, self._slot(ctx))

    def vary(self, families: Genes, ctx: Context[OrderCoding]) -> Genes:
        coding = ctx.genome
        rows = -1, coding.length
        orders = coding.to_orders(families.reshape(rows)).reshape(families.shape)
        children = vary(self.operator, orders, self._slot(ctx))
        genes: Genes = coding.from_orders(children.reshape(rows))
        return genes.reshape(families.shape)

    def learn(
        self,
        population: Population,
        children: Population,
        parents: Indices,
        ctx: Context[OrderCoding],
    ) -> None:
        if provides(self.operator, Learning):
            old, new = (p.with_genes(ctx.genome.to_orders(p.genes)) for p in (population, children))
            self.operator.learn(old, new, parents, self._slot(ctx))

    def _slot(self, ctx: Context[OrderCoding]) -> Context:
        """Orders can be coded again, so the GA can rate any, and not only its population."""
        coding = ctx.genome
        slot = ctx.child("recoded", Permutation(coding.length), coding.to_orders)
        slot.fitness = lambda some: ctx.fitness(some.with_genes(coding.from_orders(some.genes)))
        return slot


def follow(following: Genes) -> Genes:
    """The tours from city 0 that rows of successors stand for."""
    tours = _follow(as_orders(following))
    if not tours[:, 1:].all():
        raise ValueError("successors must form one round trip, and these return to the start early")
    return tours


@kernel
def _follow(following: Genes) -> Genes:
    tours = np.zeros(following.shape, following.dtype)
    for row in range(len(tours)):
        for i in range(1, following.shape[1]):
            tours[row, i] = following[row, tours[row, i - 1]]
    return tours


@kernel
def _recount(given: Genes, ranks_given: bool) -> Genes:
    """Ranks to items or items to ranks, by descending a binary tree that counts those left."""
    n, leaves = given.shape[1], 1
    while leaves < n:
        leaves *= 2
    found, left = np.empty(given.shape, given.dtype), np.ones(2 * leaves, np.intp)
    for row in range(len(given)):
        left[leaves:] = 1
        for node in range(leaves - 1, 0, -1):
            left[node] = left[2 * node] + left[2 * node + 1]
        for i in range(n):
            node, half, rank, wanted = 1, leaves // 2, 0, given[row, i]
            while half:
                node *= 2
                right = rank + left[node] <= wanted if ranks_given else (wanted & half) > 0
                rank += left[node] * right
                node += right
                left[node] -= 1
                half //= 2
            found[row, i] = node - leaves if ranks_given else rank
    return found
