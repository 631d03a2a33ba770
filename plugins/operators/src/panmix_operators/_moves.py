"""Small moves for strings and vectors, each of which changes one variable or two."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.cube import Box
from panmix.draws import below
from panmix.fields import flag, positive
from panmix.protocols import provides
from panmix.traits import Bounded, Confining, LetterString, traits_of

_FIRST_STEP = 0.2  # As a fraction of a variable's range.
_LEAST_STEP = 1e-13
_SUCCESS_RATE = 0.4  # Step sizes settle where this many of their moves succeed.
_LEAPS = 0.1  # The fraction of the steps whose size is anywhere up to the whole range.
_MEMORY = 10_000  # Tries, over which an exchange forgets what it has learned.


def has_box(genome: object) -> bool:
    """Whether the genes are themselves numbers within bounds."""
    return not {"reals", "mixed"}.isdisjoint(traits_of(genome))


def _confined(families: Genes, ctx: Context[Any]) -> Genes:
    if provides(ctx.genome, Confining):
        return ctx.genome.confine(families[:, 0]).reshape(families.shape)
    return families


def _outcomes(population: Population, children: Population, parents: Indices) -> tuple[Mask, Mask]:
    """Where each child differs from its parent, and whether it beats it."""
    own = population.take(parents[:, 0])
    return children.genes != own.genes, children.beats(own)


@frozen
class Reassign:
    """One-gene mutation: gives exactly one bit, letter or category another value.

    Choose it as the move of a local search, where `BitFlip` would often change none or several.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> ga = panmix.GA(size=1, operators=Reassign())
    >>> panmix.maximize(sum, Bits(50), ga, start=[0] * 50, generations=1).value
    1.0
    """

    arity = 1
    needs: ClassVar = ("bits", "letters", "mixed")

    def vary(self, families: Genes, ctx: Context[Any]) -> Genes:
        genes, rows = families[:, 0], np.arange(len(families))
        options: Any = ctx.genome.letters if provides(ctx.genome, LetterString) else 2
        if has_box(ctx.genome):
            box = Box.of(ctx)
            if not len(places := np.flatnonzero(box.unordered & (box.width > 0))):
                return families
            places = places[below(ctx.rng, len(places), len(rows))]
            options = box.width[places] + 1
        else:
            places = below(ctx.rng, genes.shape[1], len(rows))
        shifts = 1 + below(ctx.rng, options - 1, len(rows))
        genes[rows, places] = (genes[rows, places] + shifts) % options
        return _confined(families, ctx)


@frozen
class Exchange:
    """Swap mutation for strings: exchanges the values of two places, and learns how far apart.

    It keeps the count of each value, so choose it for rosters and assignments with quotas. In a
    table that is laid out row by row, it finds the distances that stay within a column. Of
    numbers, only two of one kind and with the same bounds are exchanged.

    >>> import panmix
    >>> from panmix_binary import Letters
    >>> ga = panmix.GA(size=1, operators=Exchange())
    >>> f = lambda x: x @ np.arange(5)
    >>> panmix.maximize(f, Letters(5, 3), ga, start=[2, 1, 0, 2, 0], generations=300, seed=1).x
    array([0, 0, 1, 2, 2])
    """

    arity = 1
    needs: ClassVar = ("bits", "letters", "mixed", "reals")

    def vary(self, families: Genes, ctx: Context[Any]) -> Genes:
        genes, (count, _, length) = families[:, 0], families.shape
        if length < 2:
            return families
        edges = self._odds(length, ctx).cumsum()
        apart = 1 + edges[:-1].searchsorted(ctx.rng.random(count) * edges[-1])
        a = below(ctx.rng, length - apart, count)
        b, rows = a + apart, np.arange(count)
        if has_box(ctx.genome):
            box = Box.of(ctx)
            alike = [x[a] == x[b] for x in (box.low, box.high, box.whole, box.unordered)]
            b = np.where(np.all(alike, axis=0), b, a)
        genes[rows, a], genes[rows, b] = genes[rows, b], genes[rows, a]
        return _confined(families, ctx)

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Any]
    ) -> None:
        changed, won = _outcomes(population, children, parents)
        length, pairs = changed.shape[1], changed.sum(axis=1) == 2
        places = changed[pairs].nonzero()[1]
        apart = places[1::2] - places[::2]
        latest = [np.bincount(apart, won[pairs], length), np.bincount(apart, None, length)]
        kept = max(1 - len(apart) / _MEMORY, 0)
        ctx.state["record"] = kept * ctx.state.get("record", 0) + np.array(latest)[:, 1:]

    def _odds(self, length: int, ctx: Context[Any]) -> Floats:
        """For each distance from 1: its number of pairs, times the cube of its rate of success."""
        odds = np.arange(length - 1, 0.0, -1)
        if "record" in ctx.state:
            wins, tries = ctx.state["record"]
            rate = (wins + 0.5) / (tries + 0.5 * (tries.sum() + 2) / (wins.sum() + 1))
            odds *= rate * rate * rate
        return odds


@frozen(kw_only=True)
class Creep:
    """Creep mutation: moves one number up or down, by a step that it learns (Davis, 1991).

    Each variable's step size grows when its moves succeed, and shrinks when they fail.

    Args:
        integers: Whether it moves the whole numbers that have an order, or the real numbers.
        stride: A fixed size for every step, in place of the learned ones.
        paired: Whether a second number moves as far the other way, which keeps their sum.

    >>> import panmix
    >>> from panmix_real import Real
    >>> ga = panmix.GA(size=1, operators=Creep())
    >>> f = lambda x: abs(x - 1 / 3).sum()
    >>> panmix.minimize(f, Real([(0, 9)] * 2), ga, generations=1000, seed=1).x.round(6)
    array([0.333333, 0.333333])
    """

    arity = 1
    needs: ClassVar = ("reals", "mixed")
    integers: bool = field(default=False, validator=flag)
    stride: float | None = field(default=None, validator=optional(positive))
    paired: bool = field(default=False, validator=flag)

    def places(self, box: Box) -> Indices:
        """The variables that it may move.

        Args:
            box: The bounds of the genome.
        """
        return np.flatnonzero((box.whole == self.integers) & ~box.unordered & (box.width > 0))

    def vary(self, families: Floats, ctx: Context[Bounded]) -> Floats:
        box, genes, rows = Box.of(ctx), families[:, 0], np.arange(len(families))
        if len(places := self.places(box)) <= self.paired:
            return families
        first = below(ctx.rng, len(places), len(rows))
        at = places[first]
        steps = self._steps(at, box, ctx)
        moved = (genes[rows, at] + steps).clip(box.low[at], box.high[at])
        if self.paired:
            other = places[(first + 1 + below(ctx.rng, len(places) - 1, len(rows))) % len(places)]
            given = genes[rows, other] - (moved - genes[rows, at])
            genes[rows, other] = given.clip(box.low[other], box.high[other])
        genes[rows, at] = moved
        return _confined(families, ctx)

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Bounded]
    ) -> None:
        if self.stride is None:
            changed, won = _outcomes(population, children, parents)
            (rows, places), box = changed.nonzero(), Box.of(ctx)
            votes = np.bincount(places, won[rows] - _SUCCESS_RATE, len(box.low)).clip(-2, 2)
            sizes = self._sizes(box, ctx) * (1 + votes / 4) ** 2
            least = np.maximum(box.width * _LEAST_STEP, box.step / 2)
            ctx.state["sizes"] = np.maximum(np.minimum(sizes, box.width), least)

    def _sizes(self, box: Box, ctx: Context[Bounded]) -> Floats:
        sizes: Floats = ctx.state["sizes"] if "sizes" in ctx.state else box.width * _FIRST_STEP
        return sizes

    def _steps(self, at: Indices, box: Box, ctx: Context[Bounded]) -> Floats:
        normal = ctx.rng.standard_normal(len(at))
        lengths: Any = self.stride
        if self.stride is None:
            sizes, (leaps, reach) = self._sizes(box, ctx)[at], ctx.rng.random((2, len(at)))
            sizes = np.where(leaps < _LEAPS, box.width[at] * reach * reach, sizes)
            lengths = sizes * np.abs(normal)
        steps: Floats = np.copysign(np.ceil(lengths) if self.integers else lengths, normal)
        return steps
