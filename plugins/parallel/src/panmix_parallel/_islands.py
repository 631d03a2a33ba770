"""Populations that evolve apart and exchange their best."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import permutations
from numbers import Integral
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Algorithm, Context, Nested, Population, Steps, together
from panmix.arrays import Indices
from panmix.fields import as_algorithms, as_tuple, component, probability, whole

Links = tuple[tuple[int, int], ...]


def _as_links(links: str | Iterable[Iterable[int]]) -> str | Links:
    return links if isinstance(links, str) else tuple(map(as_tuple, as_tuple(links)))


@frozen
class Islands:
    """Island model: several populations evolve apart, and their best migrate (Grefenstette, 1981).

    Isolation keeps diversity, so choose it where one population settles on a poor peak. The
    islands' candidates are evaluated as one batch, which keeps any number of workers busy.
    A generation costs as much as one of each island.

    Args:
        algorithms: One for each island, such as `[ga] * 4`. They may differ.
        links: "ring", "full", or (from, to) pairs of islands counted from 0.
        rate: The share of an island, at least one individual, that is copied along each link.
            The best replace the worst, and at most half of an island. With several objectives
            both are drawn at random.
        interval: Generations between migrations.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> islands = Islands([panmix.GA(size=10)] * 3, interval=5)
    >>> result = panmix.maximize(sum, Bits(30), islands, generations=150, seed=1)
    >>> result.value, len(result.population)
    (30.0, 30)
    """

    algorithms: tuple[Algorithm, ...] = field(
        converter=as_algorithms, validator=component("start", "step")
    )
    links: str | Links = field(default="ring", converter=_as_links)
    rate: float = field(default=0.05, validator=probability)
    interval: int = field(default=10, validator=whole())

    @links.validator
    def _check(self, _: object, links: str | Links) -> None:
        if not 1 <= (count := len(self.algorithms)) <= 1000:
            raise ValueError(f"Islands needs from 1 to 1,000 algorithms, got {count}")

        def joins(link: Any) -> bool:
            known = all(isinstance(end, Integral) and end in range(count) for end in link)
            return known and len(link) == len(set(link)) == 2

        if not (links in ("ring", "full") if isinstance(links, str) else all(map(joins, links))):
            raise ValueError(
                "Islands's links must be 'ring', 'full' or (from, to) pairs of different islands "
                f"from 0 to {count - 1}, got {links!r:.200}"
            )

    @property
    def routes(self) -> Links:
        """The links as (from, to) pairs."""
        count = len(self.algorithms)
        if not isinstance(self.links, str):
            return self.links
        if self.links == "full" or count == 1:
            return tuple(permutations(range(count), 2))
        return tuple((island, (island + 1) % count) for island in range(count))

    def start(self, ctx: Context) -> Steps:
        starts, count = ctx.starts.copy(), len(self.algorithms)
        ctx.starts.clear()
        steps = []
        for place, island in enumerate(self._islands(ctx)):
            island.ctx.starts = starts[place::count]
            steps.append(island.start())
        return unite((yield from together(steps)), ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        pairs = zip(self._islands(ctx), population.split(ctx.state["sizes"]), strict=True)
        islands = yield from together([island.step(people) for island, people in pairs])
        if self.rate and ctx.generation % self.interval == 0:
            orders = [ranking(island, ctx) for island in islands]
            islands = migrate(islands, orders, self.routes, self.rate)
        return unite(islands, ctx)

    def _islands(self, ctx: Context) -> list[Nested]:
        return [Nested(algorithm, ctx.child(i)) for i, algorithm in enumerate(self.algorithms)]


def migrate(
    islands: list[Population], orders: list[Indices], routes: Links, rate: float
) -> list[Population]:
    """Copy the first of each island, by its order, over the last of those that it is linked to."""
    leaving = [emigrants(*pair, rate) for pair in zip(islands, orders, strict=True)]
    arriving: dict[int, list[Population]] = {}
    for source, target in routes:
        arriving.setdefault(target, []).append(leaving[source])
    settled = list(islands)
    for target, groups in arriving.items():
        settled[target] = admit(islands[target], orders[target], Population.join(*groups))
    return settled


def ranking(island: Population, ctx: Context) -> Indices:
    """The first leave, and the last are replaced. With several objectives it is random."""
    return island.order() if ctx.objectives == 1 else ctx.rng.permutation(len(island))


def emigrants(island: Population, order: Indices, rate: float) -> Population:
    """Copies of the first, and at least one."""
    return island.take(order[: max(round(rate * len(island)), 1)])


def admit(island: Population, order: Indices, migrants: Population) -> Population:
    """Put the best migrants in place of the last, up to half of the island."""
    size = len(island)
    admitted = migrants.order()[: size // 2]
    keep = np.arange(size)  # The others keep their places, which an algorithm may rely on.
    keep[order[::-1][: len(admitted)]] = size + admitted
    return island.take_with(migrants, keep)


def unite(islands: list[Population], ctx: Context) -> Population:
    """One population, and a note of how to split it again."""
    ctx.state["sizes"] = [len(island) for island in islands]
    return Population.join(*islands)
