"""Mating between sexes."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from attrs import frozen

from panmix import Context, Population
from panmix.arrays import Indices
from panmix.protocols import provides
from panmix_diploid._traits import Diploid


@frozen
class AcrossSexes:
    """Sexual mating: pairs each female of the mating pool with a male (after Goldberg, 1989).

    Half the places go to each sex, so members of the scarcer one mate more often. A sex that is
    missing from the pool is taken from the population. If it has died out there too, the others
    mate among themselves for one generation, and `Meiosis` restores it.

    >>> from panmix_binary import Bits
    >>> from panmix_diploid import Triallelic
    >>> ctx = Context(Triallelic(Bits(5), sexes=True))
    >>> four = Population(ctx.genome.sample(4, ctx.rng), np.zeros((4, 1)), np.zeros(4))
    >>> ctx.genome.males(four.genes).tolist()
    [False, True, False, True]
    >>> AcrossSexes().pair(np.array([0, 2, 3, 0]), four, 2, ctx).tolist()
    [[0, 3], [2, 3]]
    """

    needs: ClassVar = "diploid"

    def check(self, ctx: Context[Diploid]) -> None:
        if not (provides(ctx.genome, Diploid) and ctx.genome.sexes):
            raise ValueError("AcrossSexes needs a genome with sexes: Triallelic(..., sexes=True)")

    def pair(
        self, pool: Indices, population: Population, arity: int, ctx: Context[Diploid]
    ) -> Indices:
        males = ctx.genome.males(population.genes)
        mates = pool.copy()
        if males.any() and not males.all():
            for place, sex in enumerate([~males, males]):
                chosen = pool[sex[pool]]
                if not len(chosen):
                    chosen = ctx.rng.permutation(np.flatnonzero(sex))
                mates[place::2] = np.resize(chosen, len(mates[place::2]))
        return mates.reshape(-1, arity)
