"""The genetic algorithm: select, mate, vary, evaluate, replace."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix._components import Fitness, Improver, Mating, Operator, Replacement, Selection, Steps
from panmix._composition import check_fit
from panmix._context import Context
from panmix._population import Population
from panmix._steps import populate
from panmix._variation import Chain
from panmix.arrays import Floats, Genes, Indices
from panmix.defaults import Plan, operators_for, usual_ga
from panmix.fields import as_fitnesses, as_operators, component, flag, whole
from panmix.protocols import CountingOffspring, ObjectiveAware, RawFitness, provides

_MOST_BYTES = 1 << 33


def _as_operators(value: Operator | Iterable[Operator] | None) -> tuple[Operator, ...] | None:
    return None if value is None else as_operators(value)


@frozen
class _Parts:
    """A GA's parts in one slot, with those that were left out filled in."""

    owner: GA
    fitness: tuple[Fitness, ...]
    selection: Selection
    chain: Chain
    replacement: Replacement
    offspring: Callable[[int], int]


@frozen(kw_only=True)
class GA:
    """Genetic algorithm, composed of components (Holland, 1975; Goldberg, 1989).

    A selection, operators or a replacement that is left out is the usual one for the genome.

    Args:
        size: The number of individuals, up to 10 million and 8 GiB of genes.
        fitness: Transforms applied in turn before selection: penalties, scaling, sharing.
            With several objectives and the usual selection, Pareto ranking is the usual one.
        selection: Fills the mating pool. The usual one is a tournament of two.
        mating: Forms families from the pool. None takes them in the pool's random order.
        operators: Applied in turn to copies of the parents.
        improver: Local search on the first population and on all offspring.
        replacement: Chooses the next population from parents and children. The usual one keeps
            the best of both.
        reevaluate: Evaluate survivors again, for a noisy or changing objective.

    >>> import panmix
    >>> from panmix_binary import BitFlip, Bits
    >>> from panmix_operators import Generational, OnePoint, Roulette
    >>> ga = GA(
    ...     size=40,
    ...     selection=Roulette(),
    ...     operators=[OnePoint(rate=0.8), BitFlip(rate=0.02)],
    ...     replacement=Generational(elites=1),
    ... )
    >>> panmix.maximize(sum, Bits(16), ga, generations=200, seed=1).value
    16.0
    >>> panmix.maximize(sum, Bits(16), GA(size=20), generations=50, seed=1).value
    16.0
    """

    size: int = field(default=100, validator=whole(1, 10_000_000))
    fitness: tuple[Fitness, ...] = field(
        default=(), converter=as_fitnesses, validator=component("transform")
    )
    selection: Selection | None = field(default=None, validator=optional(component("select")))
    mating: Mating | None = field(default=None, validator=optional(component("pair")))
    operators: tuple[Operator, ...] | None = field(
        default=None, converter=_as_operators, validator=optional(component("arity", "vary"))
    )
    improver: Improver | None = field(default=None, validator=optional(component("improve")))
    replacement: Replacement | None = field(default=None, validator=optional(component("replace")))
    reevaluate: bool = field(default=False, validator=flag)

    def __attrs_post_init__(self) -> None:
        self.offspring(self.size)  # The replacement may refuse this size.
        for transform in self.fitness[1:]:
            if provides(transform, RawFitness) and transform.raw:
                name = type(transform).__name__
                raise ValueError(f"{name} starts from the raw scores: put it first in the fitness")

    def check(self, ctx: Context[Any]) -> None:
        parts = self._filled(ctx)
        ranks = (provides(f, ObjectiveAware) and f.multiobjective for f in parts.fitness)
        if ctx.objectives > 1 and not any(ranks):
            raise ValueError(
                f"this GA cannot rank by objectives={ctx.objectives}: give it a fitness that can, "
                "such as those of panmix_multiobjective, or leave the algorithm out"
            )
        if ctx.genome.sample(1, np.random.default_rng(0)).nbytes * self.size > _MOST_BYTES:
            raise ValueError(f"{self.size:,} of these individuals take over 8 GiB: lower the size")
        others = self.mating, *parts.chain.operators, self.improver, parts.replacement
        for part in (*parts.fitness, parts.selection, *others):
            check_fit(part, ctx)

    def start(self, ctx: Context[Any]) -> Steps:
        return self._afresh(self.size, ctx)

    def step(self, population: Population, ctx: Context[Any]) -> Steps:
        size = len(violation := population.violation)
        if violation.item(0) == math.inf == violation.min():
            return (yield from self._afresh(size, ctx))  # Failures have nothing to pass on.
        genes, parents = self.breed(population, self._parts(ctx).offspring(size), ctx)
        children = yield genes
        if self.improver is not None:
            children = yield from self.improver.improve(children, ctx.child("improver"))
        keep = self.choose(population, children, parents, ctx)
        if self.reevaluate and (old := keep < size).any():
            again = yield population.genes.take(keep[old], 0)
            keep = np.where(old, old.cumsum() - 1, keep - size + len(again))
            population = again
        return population.take_with(children, keep)

    def offspring(self, size: int) -> int:
        """How many children a generation has.

        Args:
            size: That of the population.
        """
        return _offspring(self.replacement)(size)

    def breed(self, population: Population, n: int, ctx: Context[Any]) -> tuple[Genes, Indices]:
        """Make children, not yet evaluated, and say who their parents are.

        Args:
            population: Those who may breed.
            n: How many children.
            ctx: This GA's slot.
        """
        parts = self._parts(ctx)
        arity, ctx.population = parts.chain.arity, population
        rate = partial(_rate, parts.fitness, ctx) if parts.fitness else Population.fitness
        ctx.fitness = rate
        pool = parts.selection.select(rate(population), n + -n % arity, ctx.child("selection"))
        pool = np.asarray(pool)
        if self.mating is not None:
            pool = np.ravel(self.mating.pair(pool, population, arity, ctx.child("mating")))
        genes = population.genes.take(pool, 0)
        families = genes.reshape((-1, arity, *genes.shape[1:]))
        if (varied := parts.chain.vary(families, ctx.child("operators"))) is not families:
            genes = varied.reshape(genes.shape)
        return genes[:n], pool[_kin(n, arity)]

    def choose(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Any]
    ) -> Indices:
        """After `breed`, teach the operators and say who of `population + children` lives on.

        Args:
            population: As given to `breed`.
            children: Those that it made, with their scores.
            parents: As it gave them.
            ctx: This GA's slot.
        """
        parts = self._parts(ctx)
        if parts.chain.learners:
            parts.chain.learn(population, children, parents, ctx.child("operators"))
        keep = parts.replacement.replace(population, children, parents, ctx.child("replacement"))
        return np.asarray(keep, np.intp)

    def _afresh(self, size: int, ctx: Context[Any]) -> Steps:
        population = yield from populate(size, ctx)
        if self.improver is not None:
            population = yield from self.improver.improve(population, ctx.child("improver"))
        return population

    def _parts(self, ctx: Context[Any]) -> _Parts:
        parts: _Parts | None = ctx.scratch.get("parts")
        if parts is None or parts.owner is not self:
            parts = ctx.scratch["parts"] = self._filled(ctx)
        return parts

    def _filled(self, ctx: Context[Any]) -> _Parts:
        chain = Chain(operators_for(ctx.genome) if self.operators is None else self.operators)
        fitness, selection, replacement = self.fitness, self.selection, self.replacement
        if selection is None or replacement is None:
            usual = usual_ga(ctx.genome, Plan(ctx.objectives))
            fitness = fitness or usual.fitness
            selection = usual.selection if selection is None else selection
            replacement = usual.replacement if replacement is None else replacement
        return _Parts(self, fitness, selection, chain, replacement, _offspring(replacement))


def _offspring(replacement: Replacement | None) -> Callable[[int], int]:
    return replacement.offspring if provides(replacement, CountingOffspring) else int


def _rate(transforms: tuple[Fitness, ...], ctx: Context[Any], population: Population) -> Floats:
    rated, generation, known = ctx.scratch.get("rated", (None, None, None))
    fitness: Floats = known
    if rated is not population or generation != ctx.generation:
        fitness = population.fitness().copy()
        for slot, transform in enumerate(transforms):
            fitness = transform.transform(fitness, population, ctx.child(slot))
        ctx.scratch["rated"] = population, ctx.generation, fitness
    return fitness


@lru_cache(maxsize=16)
def _kin(n: int, arity: int) -> Indices:
    """For each child, its own place in the pool and then the places of its family's others."""
    place = np.arange(n)[:, None]
    kin: Indices = place - place % arity + (place + np.arange(arity)) % arity
    return kin
