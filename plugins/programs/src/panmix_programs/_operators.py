"""Crossover and mutations of trees. Children keep to the types and the limits."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.fields import probability, whole
from panmix_kernel import new_stream
from panmix_programs._editing import CROSS, HOIST, INSERT, JOIN, POINT, SUBTREE, edit_trees
from panmix_programs._primitives import MOST_ARGUMENTS
from panmix_programs._tree import TreeGenome


def _edited(
    families: Genes, donors: Genes, edits: Indices, ctx: Context[TreeGenome], room: int = 1
) -> Genes:
    grammar, shape = ctx.genome.grammar, (-1, *families.shape[2:])
    genes = np.ascontiguousarray(families, float).reshape(shape)
    slots = (MOST_ARGUMENTS + 1) * grammar.max_size + room  # Enough for any child that is tried.
    out, ends, pending = np.empty((slots, 2)), np.empty((3, slots), np.intp), np.empty((slots, 3))
    given = genes, donors.reshape(shape), edits, float(room), grammar.table, grammar.least
    edit_trees(*given, out, ends, pending, new_stream(ctx.rng))
    return genes.reshape(families.shape)


@frozen
class SubtreeCrossover:
    """Subtree crossover: each parent takes a random subtree of its mate (Cramer, 1985).

    Args:
        rate: The probability that a pair is crossed.
        join: The probability that the mate's subtree does not replace the parent's, but is joined
            to it by a random function. This builds sums and products of good parts.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> tree, ga = Tree(["add"], constants=[1], max_size=9), panmix.GA(operators=SubtreeCrossover())
    >>> panmix.maximize(lambda p: p(), tree, ga, start=["1 + 1"] * 100, generations=9).value
    5.0
    """

    arity = 2
    needs: ClassVar = "tree"
    rate: float = field(default=1.0, validator=probability)
    join: float = field(default=0.0, validator=probability)

    def vary(self, families: Genes, ctx: Context[TreeGenome]) -> Genes:
        crossed = (ctx.rng.random(len(families)) < self.rate).repeat(2)
        edits = np.where(ctx.rng.random(len(crossed)) < self.join, JOIN, CROSS)
        return _edited(families, families[:, ::-1].copy(), np.where(crossed, edits, -1), ctx)


@frozen
class _Mutation:
    arity = 1
    needs: ClassVar = "tree"
    rate: float = field(default=1.0, validator=probability)

    def _apply(self, edit: int, families: Genes, ctx: Context[TreeGenome], room: int = 1) -> Genes:
        edits = np.where(ctx.rng.random(len(families)) < self.rate, edit, -1)
        return _edited(families, families, edits, ctx, room)


@frozen
class PointMutation(_Mutation):
    """Point mutation: changes one node, and keeps the tree's shape (McKay et al., 1995).

    The node becomes another with the same types. A real constant is moved instead, half of the
    time, by a step of a random scale.

    Args:
        rate: The probability that a tree is mutated.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> tree, ga = Tree(["add", "mul"], constants=[2, 5]), panmix.GA(operators=PointMutation())
    >>> panmix.maximize(lambda p: p(), tree, ga, start=["2 + 2"] * 100, generations=9).x
    5 * 5
    """

    def vary(self, families: Genes, ctx: Context[TreeGenome]) -> Genes:
        return self._apply(POINT, families, ctx)


@frozen
class SubtreeMutation(_Mutation):
    """Subtree mutation: replaces a random subtree with a new random one (Koza, 1992).

    Args:
        rate: The probability that a tree is mutated.
        size: The most nodes of the new subtree, unless its type needs more.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> tree, ga = Tree(["add"], constants=[1]), panmix.GA(operators=SubtreeMutation(size=5))
    >>> panmix.maximize(lambda p: p(), tree, ga, start=["1"] * 100, generations=1, seed=1).value
    3.0
    """

    size: int = field(default=7, validator=whole(1, 10_000))

    def vary(self, families: Genes, ctx: Context[TreeGenome]) -> Genes:
        return self._apply(SUBTREE, families, ctx, self.size)


@frozen
class HoistMutation(_Mutation):
    """Hoist mutation: replaces a subtree with a part of itself, against bloat (Kinnear, 1994).

    Args:
        rate: The probability that a tree is mutated.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> tree, ga = Tree(["sin", "exp"], "x"), panmix.GA(size=1, operators=HoistMutation())
    >>> panmix.minimize(len, tree, ga, start="sin(exp(sin(x)))", generations=9).x
    x
    """

    def vary(self, families: Genes, ctx: Context[TreeGenome]) -> Genes:
        return self._apply(HOIST, families, ctx)


@frozen
class InsertionMutation(_Mutation):
    """Insertion mutation: puts a new function above a subtree, with terminals as its other inputs.

    It grows a tree by a small step, and loses nothing of it.

    Args:
        rate: The probability that a tree is mutated.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> tree, ga = Tree(["sin"], "x"), panmix.GA(size=1, operators=InsertionMutation())
    >>> panmix.maximize(len, tree, ga, start="x", generations=2).x
    sin(sin(x))
    """

    def vary(self, families: Genes, ctx: Context[TreeGenome]) -> Genes:
        return self._apply(INSERT, families, ctx)
