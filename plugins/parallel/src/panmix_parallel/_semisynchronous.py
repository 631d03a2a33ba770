"""A steady state in which no worker waits for the slowest."""

from __future__ import annotations

from collections import Counter
from typing import ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import (
    GA,
    Chain,
    Context,
    Fitness,
    Mating,
    Operator,
    Population,
    Selection,
    Steps,
    check_fit,
)
from panmix.arrays import Genes, Indices
from panmix.fields import as_fitnesses, as_operators, component, whole


@frozen(kw_only=True)
class SemiSynchronous:
    """Asynchronous steady-state GA: breeds a child whenever a worker is free (Grefenstette, 1981).

    This is the semi-synchronous master and workers. Each child joins as it arrives, and the least
    fit leaves. Choose it when evaluation times vary widely. With workers, a seed does not fix the
    result, since timing decides who joins first.
    Children are bred one at a time, which is far slower than a whole generation at once. An
    operator that adapts does so for each worker apart. A generation is `size` arrivals.

    Args:
        workers: How many candidates are out at a time. None is one for each of the run's workers.
        size: The number of individuals.
        fitness: Transforms, as for a `GA`.
        selection: Chooses the parents.
        mating: As for a `GA`.
        operators: Applied in turn to copies of the parents.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Tournament, Uniform
    >>> ga = SemiSynchronous(selection=Tournament(), operators=[Uniform(), BitFlip()])
    >>> panmix.maximize(sum, Bits(24), ga, target=24, evaluations=3000, seed=1).value
    24.0
    """

    eager: ClassVar = True
    workers: int | None = field(default=None, validator=optional(whole(1, 100_000)))
    size: int = field(default=50, validator=whole(1, 10_000_000))
    fitness: tuple[Fitness, ...] = field(
        default=(), converter=as_fitnesses, validator=component("transform")
    )
    selection: Selection = field(validator=component("select"))
    mating: Mating | None = field(default=None, validator=optional(component("pair")))
    operators: tuple[Operator, ...] = field(
        converter=as_operators, validator=component("arity", "vary")
    )
    _chain: Chain = field(init=False, repr=False, eq=False)
    _ga: GA = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        chain = Chain(self.operators)
        ga = GA(
            size=self.size,
            fitness=self.fitness,
            selection=self.selection,
            mating=self.mating,
            operators=_Unchanged(chain.arity),
            replacement=_Survivors(),
        )
        object.__setattr__(self, "_chain", chain)
        object.__setattr__(self, "_ga", ga)

    def check(self, ctx: Context) -> None:
        self._ga.check(ctx)
        check_fit(self._chain, ctx)

    def start(self, ctx: Context) -> Steps:
        given, wanted = ctx.starts.copy(), max(len(ctx.starts), self.size)
        ctx.starts.clear()
        ctx.state["out"] = ctx.genome.sample(1, ctx.rng)[:0]
        arrivals: list[Population] = []
        while wanted > 0:  # Samples go on until the last has arrived, so nobody waits here either.
            fresh = ctx.genome.sample(self._vacancies(ctx), ctx.rng)
            for row in range(min(len(fresh), len(given))):
                fresh[row] = given.pop(0)
            arrivals.append((yield from _exchange(fresh, ctx)))
            wanted -= len(arrivals[-1])
        population = Population.join(*arrivals)
        return population.take(np.sort(population.order()[: self.size]))

    def step(self, population: Population, ctx: Context) -> Steps:
        wanted, nobody = self.size, np.empty((0, 1), np.intp)
        while wanted > 0:
            children = yield from _exchange(self._breed(population, ctx), ctx)
            self._teach(population, children, ctx)
            keep = _Survivors().replace(population, children, nobody, ctx)
            population = population.take_with(children, keep)
            wanted -= len(children)
        return population

    def _vacancies(self, ctx: Context) -> int:
        return max((self.workers or ctx.workers) - len(ctx.state["out"]), 0)

    def _breed(self, population: Population, ctx: Context) -> Genes:
        """A child for each vacancy.

        An operator learns only of the children that it made last. So each child that is out has a
        lane, with the operators' state and its parents.
        """
        count, arity, lanes = self._vacancies(ctx), self._chain.arity, _lanes(ctx)
        copies, parents = self._ga.breed(population, max(count, 1) * arity, ctx)
        for first in range(0, count * arity, arity):
            if None not in lanes:
                lanes.append(None)
            lane, family = lanes.index(None), copies[None, first : first + arity]
            family[...] = self._chain.vary(family, ctx.child(f"lane {lane}"))
            lanes[lane] = copies[first], population.take(parents[first])
        return copies[: count * arity : arity]

    def _teach(self, population: Population, children: Population, ctx: Context) -> None:
        """Tell the operators how these children did, and free their lanes."""
        lanes, kin = _lanes(ctx), len(population) + np.arange(self._chain.arity)[None]
        rows = {genes.tobytes(): row for row, genes in enumerate(children.genes)}
        for lane, bred in enumerate(lanes):
            if bred and (row := rows.get(bred[0].tobytes())) is not None:
                lanes[lane], slot = None, ctx.child(f"lane {lane}")
                if self._chain.learners:
                    self._chain.learn(population + bred[1], children.take([row]), kin, slot)


def _lanes(ctx: Context) -> list[tuple[Genes, Population] | None]:
    lanes: list[tuple[Genes, Population] | None] = ctx.state.setdefault("lanes", [])
    return lanes


def _exchange(fresh: Genes, ctx: Context) -> Steps:
    """Ask for the candidates that are out and for fresh ones, and give those that finish first."""
    asked = np.concatenate([ctx.state["out"], fresh])
    while not len(arrived := (yield asked)):
        pass
    due = Counter(genes.tobytes() for genes in arrived.genes)
    out = []
    for row, genes in enumerate(asked):
        due[key := genes.tobytes()] -= 1
        if due[key] < 0:
            out.append(row)
    ctx.state["out"] = asked.take(out, 0)
    return arrived


@frozen
class _Unchanged:
    """Lets a GA select and mate families, which are varied afterwards."""

    arity: int

    def vary(self, families: Genes, ctx: Context) -> Genes:
        return families


class _Survivors:
    """The fittest, in their old order. Of equals the oldest leaves."""

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        fitness = ctx.fitness(population + children)
        return np.sort(np.argsort(fitness, kind="stable")[len(children) :])
