"""Bagley's chromosomes: diploid, with genes that name their loci, so that inversion can move them.

Each homologue is a `Tagged` string, whose marks are the dominance values (Bagley, 1967).
"""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
from attrs import field, frozen

from panmix import Chain, Context, Genome, Operator, check_fit, vary
from panmix.arrays import Genes
from panmix.fields import as_operators
from panmix_binary import Letters
from panmix_diploid import DominanceValues, fertilise, segregate
from panmix_linkage import Tagged

_MARKS = 8


class TaggedDiploidGenome(Genome[Any], Protocol):
    """The trait "tagged-diploid": the genes are two homologues, each those of a `Tagged` string."""

    @property
    def homologue(self) -> Tagged[Any]:
        """The genome of either."""


@frozen(slots=False)
class TaggedDiploid:
    """Two homologues, each in an order of its own, expressed as by `DominanceValues`.

    A tie follows the gene to the left on the first homologue, which is Bagley's key chromosome.

    Args:
        genome: The letters that show.

    >>> genome = TaggedDiploid(Letters(2, "ab"))
    >>> key, other = [(1, 0, 0), (0, 0, 5)], [(0, 1, 5), (1, 1, 7)]  # Locus, letter, dominance.
    >>> "".join(genome.decode(np.array([[key, other]]))[0])
    'bb'
    """

    traits: ClassVar = ("tagged-diploid",)
    genome: Letters

    @cached_property
    def homologue(self) -> Tagged[Any]:
        """The genome of either."""
        return Tagged(self.genome)

    @cached_property
    def _dominance(self) -> DominanceValues[Any]:
        return DominanceValues(self.genome, levels=_MARKS)

    def sample(self, n: int, rng: np.random.Generator) -> Genes:
        genes = self.homologue.sample(2 * n, rng)
        return genes.reshape(n, 2, *genes.shape[1:])

    def decode(self, genes: Genes) -> Any:
        loci, letters, dominance = np.moveaxis(genes, -1, 0)
        by_locus = np.take_along_axis(dominance * self.genome.letters + letters, loci.argsort(), 2)
        shown = self._dominance.express(np.take_along_axis(by_locus, loci[:, :1], 2))
        return self.genome.decode(np.take_along_axis(shown, loci[:, 0].argsort(), 1))

    def encode(self, x: Any) -> Genes:
        return self.homologue.encode(x)[:, None].repeat(2, axis=1)


@frozen
class TaggedMeiosis:
    """Meiosis for a `TaggedDiploid`: varies each parent's homologues, and joins the gametes.

    Args:
        operators: Those of `Tagged` strings, applied in turn to each pair of homologues. With
            `TaggedCrossover(rule="strict")`, only homologues of like order cross.
    """

    arity = 2
    needs: ClassVar = "tagged-diploid"
    operators: tuple[Operator, ...] = field(converter=as_operators)

    def check(self, ctx: Context[TaggedDiploidGenome]) -> None:
        check_fit(Chain(self.operators), ctx.child(0, genome=ctx.genome.homologue))

    def vary(self, families: Genes, ctx: Context[TaggedDiploidGenome]) -> Genes:
        cells = families.reshape(-1, *families.shape[2:])
        slot = ctx.child(0, ctx.genome.homologue, np.concatenate)  # Each homologue on its own.
        gametes = vary(Chain(self.operators), cells, slot)
        segregate(gametes, ctx.rng.random(len(cells)) < 0.5)
        return fertilise(gametes.reshape(families.shape))
