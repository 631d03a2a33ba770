"""Goldberg's two designs for a GA on a network: towns with homes, and plants that trade pollen."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from attrs import converters, field, frozen
from attrs.validators import deep_iterable, min_len

from panmix import GA, Chain, Context, Fitness, Operator, Population, Steps
from panmix.arrays import Floats, Indices, Mask
from panmix.draws import below
from panmix.fields import as_fitnesses, as_ints, as_operators, component, probability, whole


def _as_links(links: Iterable[Iterable[float]]) -> tuple[tuple[float, ...], ...]:
    try:
        return tuple(map(tuple, links))
    except TypeError:
        raise ValueError(f"links must be a list of tuples, got {links!r:.200}") from None


def _is_node(node: object, count: int) -> bool:
    return isinstance(node, Integral) and 0 <= int(node) < count


@frozen(kw_only=True)
class Network:
    """A GA whose selection and replacement know who lives where."""

    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    fitness: tuple[Fitness, ...] = field(
        default=(), converter=as_fitnesses, validator=component("transform")
    )
    _ga: GA = field(init=False, repr=False, eq=False)

    def _compose(self, size: int, rules: Any) -> None:
        parts: dict[str, Any] = {"fitness": self.fitness, "operators": self.operators}
        object.__setattr__(self, "_ga", GA(size=size, selection=rules, replacement=rules, **parts))

    def check(self, ctx: Context) -> None:
        self._ga.check(ctx)

    def start(self, ctx: Context) -> Steps:
        return self._ga.start(ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        return self._ga.step(population, ctx)


@frozen(kw_only=True)
class Community(Network):
    """Community model: couples bid for the homes of linked towns (Goldberg, 1989).

    Children pair off at random in their town, and bid their mean fitness. A couple that is outbid
    bids once more in a neighbouring town, and those with homes have the next generation. Choose it
    for islands whose migration follows from crowding. The population lists the towns in order.

    Args:
        operators: Applied in turn to copies of a couple.
        fitness: Transforms, as for a `GA`.
        homes: How many each town has.
        children: Of each couple: an even number, and a multiple of the operators' arity.
        links: Pairs of towns, counted from 0, that are neighbours. None makes a ring.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> towns = Community(homes=[10, 5, 5], operators=[Uniform(), BitFlip(rate=0.01)])
    >>> panmix.maximize(sum, Bits(30), towns, generations=80, seed=1).value
    30.0
    """

    homes: tuple[int, ...] = field(
        default=(10,) * 4, converter=as_ints, validator=[min_len(1), deep_iterable(whole())]
    )
    children: int = field(default=4, validator=whole(2))
    links: tuple[tuple[float, ...], ...] | None = field(
        default=None, converter=converters.optional(_as_links)
    )

    def __attrs_post_init__(self) -> None:
        count, arity = len(self.homes), Chain(self.operators).arity
        if self.children % 2 or self.children % arity:
            raise ValueError(
                f"Community's children must be even and a multiple of the operators' arity of "
                f"{arity}, got {self.children}"
            )
        ring = [(town, (town + 1) % count) for town in range(count)]
        for link in self.links or ():
            if len(link) != 2 or not all(_is_node(town, count) for town in link):
                raise ValueError(
                    f"a link must be two towns from 0 to {count - 1}, got {link!r:.200}"
                )
        pairs = np.array(ring if self.links is None else self.links, np.intp).reshape(-1, 2)
        roads = np.unique(np.vstack([pairs, pairs[:, ::-1]]), axis=0)
        towns = _Towns(np.array(self.homes), self.children, roads)
        self._compose(sum(self.homes) * self.children, towns)


def auction(bids: Floats, towns: Indices, homes: Indices) -> Mask:
    """Who gets a home: the highest bidders of each town, and the earlier of equals.

    >>> auction(np.array([1.0, 3, 2, 0]), np.array([0, 0, 0, 1]), np.array([2, 1])).tolist()
    [False, True, True, True]
    """
    order = np.lexsort((-bids, towns))
    ranks = np.arange(len(bids)) - towns[order].searchsorted(towns[order])
    housed = np.empty(len(bids), bool)
    housed[order] = ranks < homes[towns[order]]
    return housed


@frozen(eq=False)
class _Towns:
    homes: Indices
    children: int
    roads: Indices  # Rows of (from, to), sorted.

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        born_in = np.arange(len(self.homes)).repeat(self.homes * self.children)
        couples = np.lexsort((ctx.rng.random(len(born_in)), born_in)).reshape(-1, 2)
        bids, towns = (fitness[couples] / 2).sum(axis=1), born_in[couples[:, 0]]
        first, end = self.roads[:, 0].searchsorted([towns, towns + 1])
        moving = ~auction(bids, towns, self.homes) & (first < end)
        road = first[moving] + below(ctx.rng, (end - first)[moving], int(moving.sum()))
        towns[moving] = self.roads[road, 1]
        housed = np.flatnonzero(auction(bids, towns, self.homes))
        by_town = housed[towns[housed].argsort(kind="stable")]
        return np.tile(couples[by_town], self.children // 2).ravel()

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        return len(population) + np.arange(len(children))


@frozen(kw_only=True)
class Pollination(Network):
    """Pollination model: a cellular GA on any weighted, directed graph (Goldberg, 1989).

    Each node has a plant, and in each generation each link carries pollen with its own probability.
    A plant mates with the fittest whose pollen arrives, or else with itself. It and its seeds then
    compete for the node. Choose it over `Grid` for another shape of neighbourhood.

    Args:
        operators: Applied in turn to copies of a plant and its mate.
        fitness: Transforms, as for a `GA`.
        links: Triples of (from, to, probability). The nodes are 0 to the highest that is named.
        win: The probability that the fittest takes the node. Failing that, the next has the same.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Uniform
    >>> ring = [(node, (node + step) % 20, 0.5) for node in range(20) for step in (-1, 1)]
    >>> meadow = Pollination(links=ring, operators=[Uniform(), BitFlip()])
    >>> panmix.maximize(sum, Bits(30), meadow, generations=100, seed=1).value
    30.0
    """

    links: tuple[tuple[float, ...], ...] = field(converter=_as_links, validator=min_len(1))
    win: float = field(default=0.9, validator=probability)

    def __attrs_post_init__(self) -> None:
        for link in self.links:
            nodes = len(link) == 3 and all(_is_node(node, 10_000_000) for node in link[:2])
            if not (nodes and isinstance(link[2], Real) and 0 <= link[2] <= 1):
                raise ValueError(
                    "a link must be two nodes from 0 to 9,999,999 and a probability, such as "
                    f"(0, 1, 0.5), got {link!r:.200}"
                )
        table = np.array(self.links, float)
        ends, arity = table[:, :2].astype(np.intp), Chain(self.operators).arity
        self._compose(int(ends.max()) + 1, _Plants(ends, table[:, 2], arity, self.win))


@frozen(eq=False)
class _Plants:
    ends: Indices
    chances: Floats
    arity: int
    win: float

    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        families = np.arange(len(fitness)).repeat(self.arity).reshape(-1, self.arity)
        for mates in families.T[1:]:
            carried = self.ends[ctx.rng.random(len(self.ends)) < self.chances]
            sources, targets = ctx.rng.permutation(carried).T
            fittest_first = np.argsort(-fitness[sources], kind="stable")
            reached, first = np.unique(targets[fittest_first], return_index=True)
            mates[reached] = sources[fittest_first[first]]
        return families.ravel()

    def offspring(self, size: int) -> int:
        return size * self.arity

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        nodes = np.arange(size := len(population))
        rivals = np.column_stack([size + np.arange(len(children)).reshape(size, -1), nodes])
        order = np.argsort(-ctx.fitness(population + children)[rivals], axis=1, kind="stable")
        passed_over = (ctx.rng.random((size, self.arity)) >= self.win).cumprod(axis=1).sum(axis=1)
        survivors: Indices = rivals[nodes, order[nodes, passed_over]]
        return survivors
