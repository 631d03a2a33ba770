"""The least that each slot of a GA needs, to stand around the component on trial."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from panmix import Context, Population
from panmix.arrays import Floats, Genes, Indices


@frozen
class Coins:
    traits: ClassVar = ("string", "bits")
    letters: ClassVar = 2
    length: int

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        return rng.random((n, self.length)) < 0.5

    def decode(self, genes: Genes) -> Genes:
        return genes

    def encode(self, x: Any) -> Genes:
        return np.array(x, bool)


class Indifferent:
    multiobjective = True

    def transform(self, fitness: Floats, population: Population, ctx: Context) -> Floats:
        return fitness


class Anyone:
    def select(self, fitness: Floats, n: int, ctx: Context) -> Indices:
        return ctx.rng.integers(len(fitness), size=n, dtype=np.intp)


class Resample:
    arity = 2

    def vary(self, families: Genes, ctx: Context) -> Genes:
        families[:, 0] = ctx.genome.sample(len(families), ctx.rng)
        return families


class Fittest:
    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context
    ) -> Indices:
        return np.argsort(-ctx.fitness(population + children), kind="stable")[: len(population)]
