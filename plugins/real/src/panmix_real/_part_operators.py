"""Operators for composite genomes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Chain, Context, Operator, Population, check_fit, teach, vary
from panmix.arrays import Floats, Indices
from panmix.draws import coins
from panmix.fields import as_operators, as_tuple, component, probability, rule
from panmix.protocols import provides
from panmix_real._parts import Composite, Path


def _composite(operator: object, ctx: Context[Any]) -> Composite:
    if not provides(genome := ctx.genome, Composite):
        raise ValueError(
            f"{type(operator).__name__} does not suit {type(genome).__name__}: "
            "it needs a genome with parts, such as a Space"
        )
    return genome


@frozen(slots=False)
class OnPart:
    """Applies operators to one part of a `Space` or a `Branch`, and leaves the rest as it is.

    Args:
        part: Its name, with dots between the levels as in "model.svr.C", or its path.
        operators: One or several that suit the part, applied in turn.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_real import Int, Space
    >>> space, start = Space(n=Int(0, 9), on=Bits(2)), {"n": 4, "on": [0, 0]}
    >>> ga = panmix.GA(size=1, operators=OnPart("on", BitFlip(rate=1)))
    >>> panmix.maximize(lambda p: p["n"] + p["on"].sum(), space, ga, start=start, generations=1).x
    {'n': 4, 'on': array([ True,  True])}
    """

    part: str | Path = field(validator=rule(lambda x: isinstance(x, str | tuple), "a name"))
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    _chain: Chain = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "_chain", Chain(self.operators))

    @property
    def arity(self) -> int:
        return self._chain.arity

    def check(self, ctx: Context[Any]) -> None:
        part = _composite(self, ctx).part(self.part)
        try:
            check_fit(self._chain, Context(part.genome, 0, ctx.objectives))
        except ValueError as error:
            raise ValueError(f"for the part {part.name!r}, {error}") from None

    def vary(self, families: Floats, ctx: Context[Composite]) -> Floats:
        part, genes = ctx.genome.part(self.part), families.reshape(-1, families.shape[2])
        own = part.take(genes)
        grouped = own.reshape(*families.shape[:2], *own.shape[1:])
        slot = ctx.child("part", part.genome, part.take)
        part.put(genes, vary(self._chain, grouped, slot).reshape(own.shape))
        return families

    def learn(
        self,
        population: Population,
        children: Population,
        parents: Indices,
        ctx: Context[Composite],
    ) -> None:
        if self._chain.learners:
            part = ctx.genome.part(self.part)
            old, new = (p.with_genes(part.take(p.genes)) for p in (population, children))
            teach(self._chain, old, new, parents, ctx.child("part", part.genome, part.take))


def _as_on_parts(value: OnPart | Iterable[OnPart]) -> tuple[OnPart, ...]:
    return as_tuple(value)


@frozen
class SomeParts:
    """Varies a few parts of each family, drawn from those that are active.

    Varying all parts at once would seldom improve on a good parent. One part is always varied,
    and on average up to half a part more. A part with more genes is drawn more often.

    Args:
        operators: An `OnPart` for each part that may be drawn.

    >>> import panmix
    >>> from panmix_real import Int, Space
    >>> up = panmix.Mutation(lambda x, rng: x + 1)
    >>> ga = panmix.GA(size=1, operators=SomeParts([OnPart("a", up), OnPart("b", up)]))
    >>> space, start = Space(a=Int(0, 3), b=Int(0, 3), c=Int(0, 3)), {"a": 0, "b": 0, "c": 0}
    >>> panmix.maximize(lambda p: sum(p.values()), space, ga, start=start, generations=50).x
    {'a': 3, 'b': 3, 'c': 0}
    """

    operators: tuple[OnPart, ...] = field(
        converter=_as_on_parts,
        validator=rule(
            lambda given: given and all(isinstance(one, OnPart) for one in given),
            "one OnPart or more",
        ),
    )

    @property
    def arity(self) -> int:
        return math.lcm(*(operator.arity for operator in self.operators))

    def vary(self, families: Floats, ctx: Context[Composite]) -> Floats:
        n, arity, width = families.shape
        parts = [ctx.genome.part(operator.part) for operator in self.operators]
        active = np.array([part.is_active(families.reshape(-1, width)) for part in parts])
        weights = active.reshape(len(parts), n, arity).any(axis=2).T
        weights = weights * np.sqrt([len(part.columns) for part in parts])
        edges = weights.cumsum(axis=1)
        totals = edges[:, -1:]
        chosen = ctx.rng.random(weights.shape) * totals < weights / 2
        sure = (edges > ctx.rng.random((n, 1)) * totals).argmax(axis=1)
        chosen[np.arange(n), sure] = True
        ctx.state["chosen"] = chosen
        for slot, operator in enumerate(self.operators):
            if len(rows := np.flatnonzero(chosen[:, slot])):
                families[rows] = vary(operator, families.take(rows, 0), ctx.child(slot))
        return families

    def learn(
        self,
        population: Population,
        children: Population,
        parents: Indices,
        ctx: Context[Composite],
    ) -> None:
        chosen = ctx.state["chosen"].repeat(self.arity, axis=0)[: len(children)]
        for slot, operator in enumerate(self.operators):
            if operator._chain.learners and len(rows := np.flatnonzero(chosen[:, slot])):
                teach(operator, population, children.take(rows), parents[rows], ctx.child(slot))


@frozen
class PartCrossover:
    """Uniform crossover of whole parts: each child takes each part from one parent or the other.

    It suits any parts, since it never looks inside one.

    Args:
        rate: The probability that a pair is crossed.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_real import Space
    >>> start = [{"a": [1, 1], "b": [0, 0]}, {"a": [0, 0], "b": [1, 1]}] * 10
    >>> ga = panmix.GA(size=20, operators=PartCrossover())
    >>> ones = lambda p: sum(p["a"]) + sum(p["b"])
    >>> panmix.maximize(ones, Space(a=Bits(2), b=Bits(2)), ga, start=start, generations=9).value
    4.0
    """

    arity = 2
    rate: float = field(default=0.9, validator=probability)

    def check(self, ctx: Context[Any]) -> None:
        _composite(self, ctx)

    def vary(self, families: Floats, ctx: Context[Composite]) -> Floats:
        parts, pairs = ctx.genome.parts, len(families)
        owners = np.empty(families.shape[2], np.intp)
        for number, part in enumerate(parts):
            owners[part.columns] = number
        swapped = coins(ctx.rng, pairs, len(parts)) & (ctx.rng.random((pairs, 1)) < self.rate)
        return np.where(swapped.take(owners, 1)[:, None], families[:, ::-1], families)
