"""Unit-cube scaling of the numbers within a composite genome."""

from __future__ import annotations

from panmix import Genome
from panmix.arrays import Floats, Genes
from panmix.cube import NUMBERS, UnitCube
from panmix.protocols import provides
from panmix.traits import Bounded, traits_of
from panmix_real import Composite, Part, numeric_part


class _PartCube(UnitCube):
    """The other parts stay as in `base`, which has a row for each point or one for all."""

    def __init__(self, part: Part, numbers: Bounded) -> None:
        super().__init__(numbers, categories=True)
        self._part = part

    def points(self, genes: Genes) -> Floats:
        return super().points(self._part.take(genes))

    def genes(self, points: Floats, base: Genes | None = None) -> Genes:
        if base is None:
            raise ValueError("the numbers of a composite genome need a base for its other parts")
        whole = base.copy() if len(base) == len(points) else base[:1].repeat(len(points), 0)
        self._part.put(whole, super().genes(points))
        return whole


def cube_of_numbers(genome: Genome) -> UnitCube | None:
    """The cube of all the numbers within bounds that a genome has, if any."""
    if set(traits_of(genome)) & set(NUMBERS) and provides(genome, Bounded):
        return UnitCube(genome, categories=True)
    part = numeric_part(genome) if provides(genome, Composite) else None
    return _PartCube(part, part.genome) if part and provides(part.genome, Bounded) else None
