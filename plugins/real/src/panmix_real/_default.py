"""The usual operators for this package's traits."""

from __future__ import annotations

from panmix import Genome, Operator
from panmix_real._crossovers import SBX
from panmix_real._mutations import Polynomial
from panmix_real._part_operators import OnPart, PartCrossover, SomeParts
from panmix_real._parts import Composite


def for_numbers(genome: Genome) -> list[Operator]:
    """Simulated binary crossover and polynomial mutation."""
    return [SBX(), Polynomial()]


def for_parts(genome: Composite) -> list[Operator]:
    """An exchange of whole parts, and then the parts' own operators on a few of them."""
    own = [OnPart(part.path, part.operators()) for part in genome.parts]
    return [PartCrossover(rate=0.5), SomeParts(own)] if len(own) > 1 else [*own]
