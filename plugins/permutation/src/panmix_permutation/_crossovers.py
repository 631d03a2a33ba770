"""Crossovers of orderings that keep the items' places, or their order."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import Context
from panmix.arrays import Genes, Indices
from panmix.draws import sites
from panmix.fields import probability
from panmix_kernel import Stream, kernel, new_stream, uniform
from panmix_permutation._genome import as_orders, check_pairs

_ZERO, _ONE = np.uint64(0), np.uint64(1)  # Unsigned indices need no check for a count from the end.


def pmx(families: ArrayLike, cuts: ArrayLike) -> Genes:
    """Partially matched crossover at given cuts. Gives the children.

    Args:
        families: Pairs of orders of 0 to n - 1, with the shape (pairs, 2, n).
        cuts: For each pair, the (start, stop) of the section that is exchanged.

    >>> pmx([[[0, 1, 2, 3, 4], [4, 3, 0, 2, 1]]], [(1, 3)]).tolist()
    [[[2, 3, 0, 1, 4], [4, 1, 2, 0, 3]]]
    """
    children = as_orders(families).copy()
    _match(_unsigned(children), _sections(cuts, children))
    return children


def ox(families: ArrayLike, cuts: ArrayLike) -> Genes:
    """Order crossover at given cuts. Gives the children.

    Args:
        families: Pairs of orders of 0 to n - 1, with the shape (pairs, 2, n).
        cuts: For each pair, the (start, stop) of the section that is exchanged.

    >>> ox([[[0, 1, 2, 3, 4], [4, 3, 0, 2, 1]]], [(1, 3)]).tolist()
    [[[2, 3, 0, 4, 1], [0, 1, 2, 4, 3]]]
    """
    children = as_orders(families).copy()
    _slide(_unsigned(children), _sections(cuts, children))
    return children


def cx(families: ArrayLike) -> Genes:
    """Cycle crossover. Gives children that keep their own parent's cycle through the first place.

    Args:
        families: Pairs of orders of 0 to n - 1, with the shape (pairs, 2, n).

    >>> cx([[[0, 1, 2, 3], [1, 0, 3, 2]]]).tolist()
    [[[0, 1, 3, 2], [1, 0, 2, 3]]]
    """
    children = as_orders(families).copy()
    _cycle(_unsigned(children), np.arange(len(children)))
    return children


def _sections(cuts: ArrayLike, pairs: Genes) -> Indices:
    ends, n = np.array(cuts, np.intp, order="C"), pairs.shape[2]
    if ends.shape != (len(pairs), 2) or (np.diff(ends, prepend=0, append=n) < 0).any():
        raise ValueError(f"each pair needs cuts with 0 <= start <= stop <= {n}, got {cuts!r:.200}")
    return ends


def _unsigned(families: Genes) -> Genes:
    """A view whose genes are safe as indices, and quick, since none can count from the end."""
    view = check_pairs(families).view(f"u{families.itemsize}")
    if families.dtype.kind not in "iu" or view.max(initial=0) >= families.shape[2]:
        raise ValueError(f"genes must be orderings of the integers below {families.shape[2]}")
    return view


@kernel
def _cuts(stream: Stream, rows: int, n: int, rate: float) -> Indices:
    """For each row, two different cuts from 0 to n in order; or (0, 0), unless `rate` comes up."""
    cuts = np.zeros((rows, 2), np.intp)
    for row in range(rows):
        if uniform(stream) < rate:
            first, second = int(uniform(stream) * (n + 1)), int(uniform(stream) * n)
            second += second >= first
            cuts[row, 0], cuts[row, 1] = min(first, second), max(first, second)
    return cuts


@frozen
class Crossing:
    arity = 2
    needs: ClassVar = "ordering"
    rate: float = field(default=0.9, validator=probability)


@frozen
class PMX(Crossing):
    """Partially matched crossover: swaps a mate's section into place (Goldberg and Lingle, 1985).

    Choose it when an item's position matters, as in assignment.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=40, operators=PMX())
    >>> f = lambda x: x @ np.arange(4)
    >>> parents = [[1, 0, 2, 3], [0, 1, 3, 2]] * 20
    >>> panmix.maximize(f, Permutation(4), ga, start=parents, generations=9, seed=1).x
    array([0, 1, 2, 3])
    """

    def vary(self, families: Genes, ctx: Context) -> Genes:
        pairs, _, n = families.shape
        _match(_unsigned(families), _cuts(new_stream(ctx.rng), pairs, n, float(self.rate)))
        return families


@frozen
class OX(Crossing):
    """Order crossover: takes a mate's section and slides the rest around it (Davis, 1985).

    Choose it when the items' order on a ring matters, as in a tour.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=40, operators=OX())
    >>> f = lambda x: x @ np.arange(4)
    >>> parents = [[1, 0, 2, 3], [0, 1, 3, 2]] * 20
    >>> panmix.maximize(f, Permutation(4), ga, start=parents, generations=9, seed=1).x
    array([0, 1, 2, 3])
    """

    def vary(self, families: Genes, ctx: Context) -> Genes:
        pairs, _, n = families.shape
        _slide(_unsigned(families), _cuts(new_stream(ctx.rng), pairs, n, float(self.rate)))
        return families


@frozen
class CX(Crossing):
    """Cycle crossover: each place is filled as in a parent (Oliver, Smith and Holland, 1987).

    It respects positions more strictly than PMX.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_permutation import Permutation
    >>> ga = panmix.GA(size=40, operators=CX())
    >>> f = lambda x: x @ np.arange(4)
    >>> parents = [[1, 0, 2, 3], [0, 1, 3, 2]] * 20
    >>> panmix.maximize(f, Permutation(4), ga, start=parents, generations=9, seed=1).x
    array([0, 1, 2, 3])
    """

    def vary(self, families: Genes, ctx: Context) -> Genes:
        _cycle(_unsigned(families), sites(ctx.rng, len(families), self.rate))
        return families


@kernel
def _match(families: Genes, cuts: Indices) -> None:
    """The exchanges chain into a renaming of the items, for one child, and its inverse."""
    n = np.uint64(families.shape[2])
    for_a, for_b = np.empty(n, families.dtype), np.empty(n, families.dtype)
    for pair in range(len(families)):
        start, stop = np.uint64(cuts[pair, 0]), np.uint64(cuts[pair, 1])
        if start == stop:
            continue
        a, b = families[pair, 0], families[pair, 1]
        for item in range(n):
            for_a[item] = for_b[item] = item
        for i in range(start, stop):
            first, last = for_b[b[i]], for_a[a[i]]  # The ends of the two chains that this joins.
            for_a[first], for_b[last] = last, first
            a[i], b[i] = b[i], a[i]
        at = stop
        for _ in range(n - (stop - start)):  # The other places, around the ring.
            at = _ZERO if at == n else at
            a[at], b[at] = for_a[a[at]], for_b[b[at]]
            at += _ONE


@kernel
def _slide(families: Genes, cuts: Indices) -> None:
    """Both children are made in the same loops, so that the processor works on both at once."""
    n = np.uint64(families.shape[2])
    stays_a, stays_b = np.empty(n, np.uint8), np.empty(n, np.uint8)
    rest_a, rest_b = np.zeros(n + _ONE, families.dtype), np.zeros(n + _ONE, families.dtype)
    for pair in range(len(families)):
        start, stop = np.uint64(cuts[pair, 0]), np.uint64(cuts[pair, 1])
        if start == stop:
            continue
        a, b = families[pair, 0], families[pair, 1]
        for item in range(n):
            stays_a[item] = stays_b[item] = 1
        for i in range(start, stop):
            stays_a[b[i]] = stays_b[a[i]] = 0
        count_a = count_b = _ZERO
        for first, end in ((stop, n), (_ZERO, stop)):
            for i in range(first, end):  # Always written and seldom kept: no branch to miss.
                rest_a[count_a], rest_b[count_b] = item_a, item_b = a[i], b[i]
                count_a, count_b = count_a + stays_a[item_a], count_b + stays_b[item_b]
        for i in range(start, stop):
            a[i], b[i] = b[i], a[i]
        for i in range(n - stop):
            a[stop + i], b[stop + i] = rest_a[i], rest_b[i]
        for i in range(start):
            a[i], b[i] = rest_a[n - stop + i], rest_b[n - stop + i]


@kernel
def _cycle(families: Genes, crossing: Indices) -> None:
    n = families.shape[2]
    in_a, on_cycle = np.zeros(n, np.intp), np.empty(n, np.bool_)
    for pair in crossing:
        a, b = families[pair, 0], families[pair, 1]
        for i in range(n):
            in_a[a[i]], on_cycle[i] = i, False
        i = 0
        while not on_cycle[i]:
            on_cycle[i] = True
            i = in_a[b[i]]
        for i in range(n):
            if not on_cycle[i]:
                a[i], b[i] = b[i], a[i]
