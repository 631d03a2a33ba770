"""Control of size, for any genome of varying length."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import optional

from panmix import Context, Population, demote
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import function, number, whole
from panmix.protocols import provides
from panmix.traits import Padded
from panmix_kernel import kernel


def _check_lengths(component: object, ctx: Context[Any]) -> None:
    if not provides(ctx.genome, Padded):
        raise ValueError(
            f"{type(component).__name__} needs a genome whose individuals have a size, such as "
            f"Tree, got {type(ctx.genome).__name__}"
        )


def last_places(sizes: Indices, order: Indices, places: int, largest: int) -> Indices:
    """For each size, who is in the last of so many places among those no larger, or -1."""
    counts, last = np.zeros(largest + 1, np.intp), np.full(largest + 1, -1, np.intp)
    _fill_places(sizes.astype(np.intp), order, places, counts, last)
    return last


@kernel
def _fill_places(
    sizes: Indices, order: Indices, places: int, counts: Indices, last: Indices
) -> None:
    for row in order:
        for size in range(sizes[row], len(counts)):
            if counts[size] == places:
                break
            counts[size] += 1
            if counts[size] == places:
                last[size] = row


@frozen
class Parsimony:
    """Parsimony pressure: lowers the fitness by a charge for each node (Koza, 1992).

    A tiny charge only breaks ties. The result's value is the objective's own.

    Args:
        charge: What a node costs, in units of the fitness.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> ga = panmix.GA(fitness=Parsimony(0.1))
    >>> result = panmix.maximize(lambda p: 0, Tree(["add"], "x"), ga, generations=20, seed=1)
    >>> max(map(len, result.population.x))
    1
    """

    multiobjective: ClassVar = False
    charge: float = field(default=0.001, validator=number(0, 1e100))

    def check(self, ctx: Context[Any]) -> None:
        _check_lengths(self, ctx)

    def transform(self, fitness: Floats, population: Population, ctx: Context[Padded]) -> Floats:
        return demote(
            fitness - self.charge * ctx.genome.lengths(population.genes), population.violation
        )


@frozen(kw_only=True)
class ParetoSurvival:
    """Pareto survival by fitness and size: the fittest of every size live on (after ParetoGP).

    An individual survives if few others are both fitter and no larger, so there is no bloat and no
    charge to tune (Smits and Kotanchek, 2005). The population's size varies. Selection can be
    uniform, since the pressure is here.

    Args:
        children: How many are bred in each generation.
        rivals: An individual dies when so many dominate it.
        ties: How many with the same fitness may live: the smallest, and then the newest.
        tolerance: The relative difference in fitness that still is a tie.
        margin: Each node makes the fitness worse by this share of its magnitude. It suits errors
            that fall towards 0.
        complexity: A function from genes to whole numbers, to use in place of the lengths.

    >>> import panmix
    >>> from panmix_programs import Tree
    >>> tree, ga = Tree(["add"], constants=[1], max_size=7), panmix.GA(replacement=ParetoSurvival())
    >>> result = panmix.maximize(lambda p: p(), tree, ga, generations=5, seed=1)
    >>> sorted({len(program) for program in result.population.x})
    [1, 3, 5, 7]
    """

    children: int = field(default=100, validator=whole(1, 10_000_000))
    rivals: int = field(default=12, validator=whole())
    ties: int = field(default=4, validator=whole())
    tolerance: float = field(default=1e-12, validator=number(0, 1))
    margin: float = field(default=0.0, validator=number(0, 1))
    complexity: Callable[[Genes], Indices] | None = field(
        default=None, validator=optional(function)
    )

    def check(self, ctx: Context[Any]) -> None:
        if self.complexity is None:
            _check_lengths(self, ctx)

    def offspring(self, size: int) -> int:
        return self.children

    def replace(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Padded]
    ) -> Indices:
        everyone = population + children
        rows = np.flatnonzero(everyone.violation < np.inf)[::-1]
        if not len(rows):
            return np.arange(len(population))
        sizes = np.asarray((self.complexity or ctx.genome.lengths)(everyone.genes))
        if sizes.shape != (len(everyone),) or sizes.dtype.kind not in "iu" or sizes.min() < 0:
            raise ValueError("complexity must give a whole number of 0 or more for each individual")
        fitness = ctx.fitness(everyone)
        with np.errstate(over="ignore"):
            rows = self._without_ties(rows, fitness, sizes)
            fitness, sizes = fitness[rows], sizes[rows]
            order = np.argsort(np.abs(fitness) * (self.margin * sizes) - fitness, kind="stable")
        rank = np.append(order.argsort(kind="stable"), len(rows))
        last = last_places(sizes, order, self.rivals, int(sizes.max()))
        survivors: Indices = rows[rank[:-1] <= rank[last[sizes]]]
        return survivors

    def _without_ties(self, rows: Indices, fitness: Floats, sizes: Indices) -> Indices:
        """The rows, fittest first, with at most `ties` of each fitness."""
        ranked = fitness[rows]
        order = np.argsort(-ranked, kind="stable")
        ranked = ranked[order]
        level = np.zeros(len(rows), np.intp)
        level[1:] = np.cumsum(ranked[:-1] - ranked[1:] > self.tolerance * np.abs(ranked[1:]))
        key = (level * (sizes.max() + 1) + sizes[rows[order]]) * len(rows) + order
        rows = rows[order[key.argsort(kind="stable")]]
        kept: Indices = rows[np.arange(len(rows)) - level.searchsorted(level) < self.ties]
        return kept
