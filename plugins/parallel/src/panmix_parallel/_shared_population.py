"""One population, from which every worker breeds at its own pace."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import GA, Algorithm, Context, Operator, Population, Selection, Steps
from panmix.fields import as_operators, component, whole
from panmix_parallel._breeding import Turns


def _as_operators(value: Operator | Iterable[Operator] | None) -> tuple[Operator, ...] | None:
    return None if value is None else as_operators(value)


@frozen(kw_only=True)
class SharedPopulation:
    """Asynchronous concurrent GA: workers breed from one shared population (Grefenstette, 1981).

    Each worker takes the population as it is, selects, varies and evaluates, and each of its
    children replaces the loser of a tournament of two. Choose it when operators are costly, or
    when the workers of a `Dask` cluster come and go: it uses those that are there. With several
    workers, a seed does not fix the result. The run counts a generation whenever children arrive.
    An operator that adapts does so for each worker apart. It takes one objective, and no `Cache`.

    Args:
        size: The number of individuals.
        children: How many a worker breeds in a turn, up to half the size. A turn costs a few
            milliseconds, so breed more if children are cheap.
        selection: Chooses the parents. None is a tournament of two.
        operators: Applied in turn to copies of the parents. None takes the genome's usual ones.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_parallel import Processes
    >>> workers, ga = Processes(sum, workers=2), SharedPopulation(size=40)
    >>> panmix.maximize(workers, Bits(24), ga, target=24).value
    24.0
    """

    multiobjective: ClassVar = False
    reevaluate: ClassVar = True  # No cache can keep a point from a worker that breeds it.
    size: int = field(default=100, validator=whole(2, 10_000_000))
    children: int = field(default=10, validator=whole())
    selection: Selection | None = field(default=None, validator=optional(component("select")))
    operators: tuple[Operator, ...] | None = field(
        default=None, converter=_as_operators, validator=optional(component("arity", "vary"))
    )

    def __attrs_post_init__(self) -> None:
        if self.children > self.size // 2:
            raise ValueError(
                f"SharedPopulation's children must be at most half its size, {self.size // 2}, "
                f"got {self.children}"
            )

    @property
    def breeders(self) -> tuple[Algorithm, ...]:
        """The algorithm that workers run."""
        return (_Offspring(self._ga, self.children),)

    @property
    def _ga(self) -> GA:
        return GA(size=self.size, selection=self.selection, operators=self.operators)

    def check(self, ctx: Context) -> None:
        self._ga.check(ctx)

    def start(self, ctx: Context) -> Steps:
        return self._ga.start(ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        turns, now = Turns.of(self, ctx), range(ctx.generation, ctx.generation + 1)
        for place in turns.free(turns.workers()):
            if (most := min(self.children, turns.spare(ctx))) > 0:
                turns.send(place, population, now, most, ctx)
        for _, children in (yield from turns.receive(ctx)):
            population = replace_losers(population, children, ctx.rng)
        return population


def replace_losers(
    population: Population, children: Population, rng: np.random.Generator
) -> Population:
    """Put each child in place of the worse of two. Nobody is in two tournaments."""
    size, fitness = len(population), population.fitness()
    first, second = rng.choice(size, (2, len(children)), replace=False)
    keep = np.arange(size)
    keep[np.where(fitness[first] < fitness[second], first, second)] = size + np.arange(len(first))
    return population.take_with(children, keep)


@frozen
class _Offspring:
    """A step gives only the children."""

    ga: GA
    count: int

    def start(self, ctx: Context) -> Steps:
        return self.ga.start(ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        genes, parents = self.ga.breed(population, self.count, ctx)
        children = yield genes
        self.ga.choose(population, children, parents[: len(children)], ctx)  # The operators learn.
        return children
