"""Islands that breed in the workers, and post migrants without waiting for each other."""

from __future__ import annotations

from typing import ClassVar

from attrs import field, frozen
from attrs.validators import optional

from panmix import Algorithm, Context, Population, Steps
from panmix.fields import whole
from panmix_parallel._breeding import Turns
from panmix_parallel._islands import Islands, admit, emigrants, ranking, unite


@frozen
class AsynchronousIslands(Islands):
    """Asynchronous island model: each island breeds in a worker (Grefenstette, 1981).

    This is the network GA. Choose it when breeding takes as long as evaluating, with an island for
    each worker of `Processes`, `Futures` or `Dask`. An island breeds for a turn, posts its best to
    its neighbours' mailboxes, takes what is in its own, and goes on. With workers, a seed does not
    fix the result, and the run counts a generation whenever a turn ends. It takes no `Cache`.

    Args:
        algorithms: One for each island, such as `[ga] * 4`. They may differ.
        links: "ring", "full", or (from, to) pairs of islands counted from 0.
        rate: The share of an island that is copied along each link, as for `Islands`.
        interval: Generations in a turn. With None a turn lasts about 0.25 s and spends at most 2%
            of the budget, or has 10 generations where there are no workers.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_parallel import Processes
    >>> islands = AsynchronousIslands([panmix.GA(size=20)] * 2)
    >>> result = panmix.maximize(Processes(sum, workers=2), Bits(30), islands, evaluations=5000)
    >>> result.value, result.evaluations
    (30.0, 5000)
    """

    reevaluate: ClassVar = True  # No cache can keep a point from a worker that breeds it.
    interval: int | None = field(default=None, validator=optional(whole()))  # type: ignore[assignment]

    @property
    def breeders(self) -> tuple[Algorithm, ...]:
        """The algorithms that workers run."""
        return self.algorithms

    def start(self, ctx: Context) -> Steps:
        ctx.state["ages"] = [0] * len(self.algorithms)
        ctx.state["mail"] = [{} for _ in self.algorithms]  # The latest from each neighbour.
        return super().start(ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        ages, mail = ctx.state["ages"], ctx.state["mail"]
        turns, islands = Turns.of(self, ctx), population.split(ctx.state["sizes"])
        free = turns.free(len(islands))
        for sent, place in enumerate(free):
            if (most := turns.spare(ctx) / (len(free) - sent)) <= 0:
                break
            if mail[place]:
                migrants, mail[place] = Population.join(*mail[place].values()), {}
                islands[place] = admit(islands[place], ranking(islands[place], ctx), migrants)
            first, length = ages[place] + 1, self.interval or turns.length(place, ctx)
            turns.send(place, islands[place], range(first, first + length), most, ctx)
        for turn, island in (yield from turns.receive(ctx)):
            islands[turn.place], ages[turn.place] = island, turn.generations[-1]
            leaving = emigrants(island, ranking(island, ctx), self.rate)
            for source, target in self.routes if self.rate else ():
                if source == turn.place:
                    mail[target][source] = leaving
        return unite(islands, ctx)
