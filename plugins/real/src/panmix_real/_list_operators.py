"""Operators for lists of varying length."""

from __future__ import annotations

from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Context, Genome, Operator, Population, check_fit, vary
from panmix.arrays import Floats, Indices
from panmix.draws import below, sites
from panmix.fields import component, probability
from panmix.protocols import Learning, provides
from panmix.traits import Padded
from panmix_real._packing import Packing


class ItemList(Padded, Protocol):
    """The trait "list": each slot in use holds a 1 and then an item's genes, as in `Repeated`."""

    @property
    def item_genome(self) -> Genome:
        """The genome of each item."""

    @property
    def packing(self) -> Packing:
        """The shape and dtype of an item's own genes."""

    @property
    def length(self) -> tuple[int, ...]:
        """The least and the most number of items."""


def _new_items(n: int, ctx: Context[ItemList]) -> Floats:
    return ctx.genome.packing.pack(ctx.genome.item_genome.sample(n, ctx.rng))


@frozen
class ListCrossover:
    """One-point crossover of lists: they exchange their tails, and so their lengths.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_real import Int, Repeated
    >>> ga, start = panmix.GA(size=20, operators=ListCrossover()), [[9], [0, 5, 5]] * 10
    >>> panmix.maximize(sum, Repeated(Int(0, 9), (1, 3)), ga, start=start, generations=9).x
    [9, 5, 5]
    """

    arity = 2
    needs: ClassVar = "list"
    rate: float = field(default=0.9, validator=probability)

    def vary(self, families: Floats, ctx: Context[ItemList]) -> Floats:
        pairs, _, slots, width = families.shape
        lengths = ctx.genome.lengths(families.reshape(-1, slots, width)).reshape(pairs, 2)
        shorter = lengths.min(axis=1)
        cuts = np.minimum(1 + below(ctx.rng, shorter, pairs), shorter)
        cuts[ctx.rng.random(pairs) >= self.rate] = slots
        tails = np.arange(slots) >= cuts[:, None]
        return np.where(tails[:, None, :, None], families[:, ::-1], families)


@frozen
class ListMutation:
    """Insertion and deletion for lists: adds an item, drops one, or exchanges two.

    The move is drawn from those that the list's length allows. Half of the added items are new,
    and half are copies of a neighbour.

    Args:
        rate: The probability that a list is mutated.

    >>> import panmix
    >>> from panmix_real import Int, Repeated
    >>> ga = panmix.GA(size=1, operators=ListMutation(rate=1))
    >>> panmix.maximize(len, Repeated(Int(7, 7), (1, 4)), ga, start=[7], generations=99).x
    [7, 7, 7, 7]
    """

    arity = 1
    needs: ClassVar = "list"
    rate: float = field(default=0.4, validator=probability)

    def vary(self, families: Floats, ctx: Context[ItemList]) -> Floats:
        if not len(rows := sites(ctx.rng, len(families), self.rate)):
            return families
        lists, (least, most), rng, n = families[rows, 0], ctx.genome.length, ctx.rng, len(rows)
        lengths, each, slots = ctx.genome.lengths(lists), np.arange(n), np.arange(most)
        allowed = np.array([lengths < most, lengths > least, lengths > 1])
        moves = (allowed * (1 + rng.random(allowed.shape))).argmax(axis=0)
        adds, drops, swaps = allowed & (moves == np.arange(3)[:, None])
        at = below(rng, lengths + adds, n)

        # Each slot is filled from another. The one past the end is padding.
        sources = slots + drops[:, None] * (slots >= at[:, None])
        sources -= adds[:, None] * (slots > at[:, None])
        sources[each, at] = np.where(adds, np.minimum(at, lengths - 1), sources[each, at])
        other = (at + 1 + below(rng, lengths - 1, n)) % np.maximum(lengths, 1)
        sources[swaps, at[swaps]], sources[swaps, other[swaps]] = other[swaps], at[swaps]
        lists = np.hstack([lists, np.zeros_like(lists[:, :1])])[each[:, None], sources]
        if (new := adds & ((lengths == 0) | (rng.random(n) < 0.5))).any():
            lists[new, at[new], 0], lists[new, at[new], 1:] = 1, _new_items(int(new.sum()), ctx)
        families[rows, 0] = lists
        return families


@frozen
class OnItems:
    """Applies an operator to one item of each list. Mates give items at the same relative place.

    Args:
        operator: One that suits the genome of the items.

    >>> import panmix
    >>> from panmix_real import Int, Repeated
    >>> ga = panmix.GA(size=1, operators=OnItems(panmix.Mutation(lambda x, rng: x + 1)))
    >>> panmix.maximize(sum, Repeated(Int(0, 3), (1, 4)), ga, start=[0, 1], generations=99).x
    [3, 3]
    """

    needs: ClassVar = "list"
    operator: Operator = field(validator=component("arity", "vary"))

    @property
    def arity(self) -> int:
        return self.operator.arity

    def check(self, ctx: Context[ItemList]) -> None:
        check_fit(self.operator, Context(ctx.genome.item_genome, 0, ctx.objectives))

    def vary(self, families: Floats, ctx: Context[ItemList]) -> Floats:
        (n, arity), genome = families.shape[:2], ctx.genome
        lists = families.reshape(n * arity, *families.shape[2:])
        places = ctx.state["places"] = np.repeat(ctx.rng.random(n), arity)
        lengths, own = genome.lengths(lists), self._items(lists, places, ctx)
        grouped = own.reshape(n, arity, *own.shape[1:])
        varied = vary(self.operator, grouped, self._slot(ctx)).reshape(own.shape)
        rows, slots = np.flatnonzero(lengths), (places * lengths).astype(np.intp)
        lists[rows, slots[rows], 1:] = genome.packing.pack(varied)[rows]
        return families

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context[ItemList]
    ) -> None:
        if provides(self.operator, Learning):
            places = ctx.state["places"][: len(children)]
            old = population.take(parents.ravel())
            old = old.with_genes(self._items(old.genes, places.repeat(parents.shape[1]), ctx))
            new = children.with_genes(self._items(children.genes, places, ctx))
            kin = np.arange(parents.size).reshape(parents.shape)
            self.operator.learn(old, new, kin, self._slot(ctx))

    def _items(self, lists: Floats, places: Floats, ctx: Context[ItemList]) -> Any:
        """The item at a relative place of each list. An empty list gives a random one."""
        lengths = ctx.genome.lengths(lists)
        rows = lists[np.arange(len(lists)), (places * lengths).astype(np.intp), 1:]
        if (empty := lengths == 0).any():
            rows[empty] = _new_items(int(empty.sum()), ctx)
        return ctx.genome.packing.unpack(rows)

    def _slot(self, ctx: Context[ItemList]) -> Context[Any]:
        def some_items(lists: Floats) -> Any:
            return self._items(lists, ctx.rng.random(len(lists)), ctx)

        return ctx.child("item", ctx.genome.item_genome, some_items)
