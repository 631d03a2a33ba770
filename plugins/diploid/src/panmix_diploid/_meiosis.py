"""Making gametes and joining them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen
from attrs.validators import deep_iterable, min_len

from panmix import Context, Operator, Population, check_fit, vary
from panmix.arrays import Genes, Indices, Mask
from panmix.fields import as_ints, component, rule, whole
from panmix.protocols import Learning, provides
from panmix.traits import HasWidths
from panmix_diploid._traits import Diploid

_HOMOLOGUES, _MAP = slice(2), slice(2, 3)


def segregate(cells: Genes, turned: Mask) -> Genes:
    """Segregation: exchange the two homologues of some cells, in place.

    Args:
        cells: Pairs of homologues (n, 2, length).
        turned: Which of the pairs to exchange.

    >>> segregate(np.array([[[1], [2]], [[3], [4]]]), np.array([False, True])).tolist()
    [[[1], [2]], [[4], [3]]]
    """
    cells[turned] = cells[turned, ::-1]
    return cells


def fertilise(gametes: Genes) -> Genes:
    """Fertilisation: join the gametes of two parents into two children, in place.

    Args:
        gametes: Two of each of two parents (matings, 2, 2, ...).

    >>> fertilise(np.array([[["a", "A"], ["b", "B"]]])).tolist()
    [[['a', 'b'], ['A', 'B']]]
    """
    gametes[:, [0, 1], [1, 0]] = gametes[:, [1, 0], [0, 1]]
    return gametes


@frozen(eq=False)
class Chromosome:
    """One homologue as a genome of its own, which is what a wrapped crossover sees."""

    diploid: Diploid
    loci: slice

    @property
    def traits(self) -> tuple[str, ...]:
        return ("string", "bits") if len(self.diploid.alleles) == 2 else ("string",)

    @property
    def letters(self) -> int:
        return len(self.diploid.alleles)

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        return self.diploid.sample(n, rng)[:, 0, self.loci]

    def decode(self, genes: Genes) -> Genes:
        return genes

    def encode(self, x: Any) -> Genes:
        return self.confine(np.asarray(x))

    def confine(self, genes: Genes) -> Genes:
        return self.diploid.confine(genes)

    def strands(self, cells: Genes, rows: slice) -> Genes:
        """This chromosome's part of these rows of each cell, one after another."""
        strands = cells[:, rows, self.loci]
        return strands.reshape(-1, strands.shape[2])

    def carried(self, population: Population, rows: slice) -> Population:
        """The strands as individuals, each with its carrier's score."""
        return population.with_genes(self.strands(population.genes, rows))


@frozen(eq=False)
class Divided(Chromosome):
    """A chromosome whose bits are in fields, one for each parameter."""

    widths: Indices


@frozen
class Meiosis:
    """Meiosis: crosses each parent's homologues into gametes, and joins those (Goldberg, 1989).

    This is the crossover for diploid genomes. Two children share out the four gametes. With sexes,
    one child is of each sex, whatever the parents are. To a crossover that adapts, a gamete or a
    homologue has its carrier's score.

    Args:
        crossover: Any crossover of two strings.
        chromosomes: Divides the string, evenly into that many or into those lengths. Each then
            crosses over and segregates on its own (Holland, 1975).

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_diploid import Triallelic
    >>> from panmix_operators import OnePoint
    >>> ga, halves = panmix.GA(size=20, operators=Meiosis(OnePoint())), ["1100", "0011"] * 10
    >>> panmix.maximize(sum, Triallelic(Bits(4)), ga, start=halves, generations=3, seed=1).value
    4.0
    """

    arity = 2
    needs: ClassVar = "diploid"
    crossover: Operator = field(
        validator=[
            component("arity", "vary"),
            rule(lambda operator: operator.arity == 2, "a crossover of two, such as OnePoint()"),
        ]
    )
    chromosomes: tuple[int, ...] = field(
        default=(1,), converter=as_ints, validator=[min_len(1), deep_iterable(whole())]
    )

    def check(self, ctx: Context[Diploid]) -> None:
        for slot, chromosome in enumerate(self._divide(ctx.genome)):
            check_fit(self.crossover, ctx.child(slot, genome=chromosome))

    def vary(self, families: Genes, ctx: Context[Diploid]) -> Genes:
        genome, cells = ctx.genome, families.reshape(-1, *families.shape[2:])
        if "chromosomes" not in ctx.scratch:
            ctx.scratch["chromosomes"] = list(self._divide(genome))
        turned = ctx.scratch["turned"] = []
        for slot, chromosome in enumerate(ctx.scratch["chromosomes"]):
            homologues = cells[:, :2, chromosome.loci]
            self._cross(homologues, slot, chromosome, _HOMOLOGUES, ctx)
            turned.append(ctx.rng.random(len(cells)) < 0.5)
            segregate(homologues, turned[-1])
            if genome.rows > 2:
                maps = families[:, :, 2, chromosome.loci]
                self._cross(maps, f"map {slot}", chromosome, _MAP, ctx)
        fertilise(families)
        if genome.sexes:  # The father's X goes to one child and his Y to the other.
            families[..., -1] = 0
            families[:, 0, 1, -1] = son_first = ctx.rng.random(len(families)) < 0.5
            families[:, 1, 1, -1] = ~son_first
        return families

    def learn(
        self, population: Population, children: Population, parents: Indices, ctx: Context[Diploid]
    ) -> None:
        if not provides(self.crossover, Learning) or len(children) < 2:
            return
        # Gamete 2c + k came from the cell c. A last child without its sibling is left out.
        cell, k = np.divmod(np.arange(len(children) // 2 * 4), 2)
        origins = 2 * parents[cell, :1] + np.column_stack([k, 1 - k])
        for slot, chromosome in enumerate(ctx.scratch["chromosomes"]):
            child = cell - cell % 2 + (k ^ ctx.scratch["turned"][slot][cell])
            gametes = chromosome.carried(children, _HOMOLOGUES).take(2 * child + cell % 2)
            homologues = chromosome.carried(population, _HOMOLOGUES)
            self.crossover.learn(homologues, gametes, origins, ctx.child(slot))
            if chromosome.diploid.rows > 2:
                old, new = chromosome.carried(population, _MAP), chromosome.carried(children, _MAP)
                self.crossover.learn(old, new, parents[:, :2], ctx.child(f"map {slot}"))

    def _cross(
        self, pairs: Genes, name: str | int, chromosome: Chromosome, rows: slice, ctx: Context[Any]
    ) -> None:
        slot = ctx.child(name, chromosome, partial(chromosome.strands, rows=rows))
        pairs[...] = vary(self.crossover, np.ascontiguousarray(pairs), slot)

    def _divide(self, genome: Diploid) -> Iterator[Chromosome]:
        sizes, length = self.chromosomes, genome.length
        if sizes[0] > length or (len(sizes) > 1 and sum(sizes) != length):
            raise ValueError(
                f"Meiosis's chromosomes must be a number up to {length}, or lengths that add up "
                f"to it, got {sizes if sizes[1:] else sizes[0]!r:.200}"
            )
        edges = (
            np.cumsum((0, *sizes)) if sizes[1:] else np.arange(sizes[0] + 1) * length // sizes[0]
        )
        bits = genome.genome
        fields = np.cumsum([0, *(bits.widths if provides(bits, HasWidths) else ())])
        for start, stop in pairwise(edges.tolist()):
            widths = np.diff(np.unique(fields.clip(start, stop))) * genome.span
            loci = slice(start * genome.span, stop * genome.span)
            yield Divided(genome, loci, widths) if len(widths) else Chromosome(genome, loci)
