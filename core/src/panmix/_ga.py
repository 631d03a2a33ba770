"""The genetic algorithm: select, mate, vary, evaluate, replace."""

from __future__ import annotations

import math
from functools import lru_cache, partial

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix._composition import check_fit, parts
from panmix._context import Context
from panmix._population import Population
from panmix._protocols import Fitness, Improver, Mating, Operator, Replacement, Selection, Steps
from panmix._steps import populate
from panmix._succession import Succession
from panmix._variation import Chain
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import as_tuple, component, flag, whole

_MOST_BYTES = 1 << 33


@frozen(kw_only=True)
class GA:
    """A genetic algorithm composed of components (Holland, 1975; Goldberg, 1989).

    Attributes:
        size: The number of individuals, up to 10 million and 8 GiB of genes.
        fitness: Transforms applied in turn before selection: penalties, scaling, sharing.
        selection: Fills the mating pool.
        mating: Forms families from the pool. None takes them in the pool's random order.
        operators: Applied in turn to copies of the parents.
        improver: Local search on the first population and on each brood.
        replacement: Chooses the next population from parents and children.
        reevaluate: Evaluate survivors again, for a noisy or changing objective.
    """

    size: int = field(default=100, validator=whole(1, 10_000_000))
    fitness: tuple[Fitness, ...] = field(
        default=(), converter=as_tuple, validator=component("transform")
    )
    selection: Selection = field(validator=component("select"))
    mating: Mating | None = field(default=None, validator=optional(component("pair")))
    operators: tuple[Operator, ...] = field(
        converter=as_tuple, validator=component("arity", "vary")
    )
    improver: Improver | None = field(default=None, validator=optional(component("improve")))
    replacement: Replacement = field(validator=component("replace"))
    reevaluate: bool = field(default=False, validator=flag)
    _chain: Chain = field(init=False, repr=False, eq=False)
    _succession: Succession | None = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "_chain", Chain(self.operators))
        # A Succession that overrides `replace` must be asked through it, like any replacement.
        replace = getattr(self.replacement.replace, "__func__", None)
        short = replace is Succession.replace and not self.reevaluate
        object.__setattr__(self, "_succession", self.replacement if short else None)
        self.offspring(self.size)  # The replacement may refuse this size.
        for transform in self.fitness[1:]:
            if getattr(transform, "raw", False):
                name = type(transform).__name__
                raise ValueError(f"{name} starts from the raw scores: put it first in the fitness")

    def check(self, ctx: Context) -> None:
        if ctx.objectives > 1 and not any(getattr(f, "multiobjective", 0) for f in self.fitness):
            raise ValueError(
                f"this GA cannot rank by objectives={ctx.objectives}: give it a fitness that can, "
                "such as those of panmix_multiobjective, or leave the algorithm out"
            )
        if ctx.genome.sample(1, np.random.default_rng(0)).nbytes * self.size > _MOST_BYTES:
            raise ValueError(f"{self.size:,} of these individuals take over 8 GiB: lower the size")
        for part in parts(self):
            check_fit(part, ctx)

    def start(self, ctx: Context) -> Steps:
        return self._afresh(self.size, ctx)

    def step(self, population: Population, ctx: Context) -> Steps:
        size = len(violation := population.violation)
        if violation.item(0) == math.inf == violation.min():
            return (yield from self._afresh(size, ctx))  # Failures have nothing to pass on.
        genes, parents = self.breed(population, self.offspring(size), ctx)
        children = yield genes
        if self.improver is not None:
            children = yield from self.improver.improve(children, ctx.child("improver"))
        if self._succession is not None:
            if self._chain.learners:
                self._chain.learn(population, children, parents, ctx.child("operators"))
            rows = self._succession.survivors(population, children, ctx.child("replacement"))
            return population.take(rows) + children if len(rows) else children
        keep = self.choose(population, children, parents, ctx)
        everyone = population + children
        if self.reevaluate and (old := keep < size).any():
            again = yield population.genes.take(keep[old], 0)
            keep = np.where(old, len(everyone) + old.cumsum() - 1, keep)
            everyone += again
        return everyone.take(keep)

    def offspring(self, size: int) -> int:
        """How many children a generation of `size` has."""
        return self.replacement.offspring(size) if hasattr(self.replacement, "offspring") else size

    def breed(self, population: Population, n: int, ctx: Context) -> tuple[Genes, Indices]:
        """Make `n` children, not yet evaluated, and say who their parents are."""
        arity = self._chain.arity
        ctx.population = population
        ctx.fitness = rate = partial(self._rate, ctx) if self.fitness else Population.fitness
        pool = self.selection.select(rate(population), n + -n % arity, ctx.child("selection"))
        pool = np.asarray(pool)
        if self.mating is not None:
            pool = np.ravel(self.mating.pair(pool, population, arity, ctx.child("mating")))
        genes = population.genes.take(pool, 0)
        families = genes.reshape((-1, arity, *genes.shape[1:]))
        if (varied := self._chain.vary(families, ctx.child("operators"))) is not families:
            genes = varied.reshape(genes.shape)
        return genes[:n] if n < len(pool) else genes, pool[_kin(n, arity)]

    def choose(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        """After `breed`, teach the operators and say who of `population + children` lives on."""
        if self._chain.learners:
            self._chain.learn(population, children, parents, ctx.child("operators"))
        slot = ctx.child("replacement")
        return np.asarray(self.replacement.replace(population, children, parents, slot), np.intp)

    def _afresh(self, size: int, ctx: Context) -> Steps:
        population = yield from populate(size, ctx)
        if self.improver is not None:
            population = yield from self.improver.improve(population, ctx.child("improver"))
        return population

    def _rate(self, ctx: Context, population: Population) -> Floats:
        rated, generation, known = ctx.scratch.get("rated", (None, None, None))
        fitness: Floats = known
        if rated is not population or generation != ctx.generation:
            fitness = population.fitness().copy()
            for slot, transform in enumerate(self.fitness):
                fitness = transform.transform(fitness, population, ctx.child(slot))
            ctx.scratch["rated"] = population, ctx.generation, fitness
        return fitness


@lru_cache(maxsize=16)
def _kin(n: int, arity: int) -> Indices:
    """For each child, its own place in the pool and then the places of its family's others."""
    place = np.arange(n)[:, None]
    kin: Indices = place - place % arity + (place + np.arange(arity)) % arity
    return kin
