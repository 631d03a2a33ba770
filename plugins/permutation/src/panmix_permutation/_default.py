"""Defaults for orderings, which learn as they go which moves suit the problem."""

from __future__ import annotations

from typing import Any

from panmix import GA, Algorithm, Operator
from panmix.defaults import Plan
from panmix_operators import Adaptive, Annealing, Everyone
from panmix_permutation import OX, PMX, Insertion, Recoded, Reversal, Swap

# One for problems of position, one for those of precedence, and two for those of adjacency.
_MOVES = Swap(1), Insertion(1, near=True), Reversal(1), Reversal(1, near=True)
_SWEEPS = 15  # A lineage settles in about this many tries of each pair of places.
_HEAT = 0.15
_MOST_CHILDREN = 64


def _for(genome: Any, operator: Operator) -> list[Operator]:
    return [operator if "ordering" in genome.traits else Recoded(operator)]


def operators(genome: Any) -> list[Operator]:
    """The usual operators for this kind of genome."""
    return _for(genome, Adaptive([PMX(1), OX(1), *_MOVES], floor=0.3, fading=0.05))


def algorithm(genome: Any, plan: Plan) -> Algorithm:
    """As many annealed lineages as the budget can settle, or one that is kept cooler.

    A run with no budget may be short, so it gets one lineage and the largest broods.
    """
    evaluations = plan.evaluations
    size, heat, children = 1, _HEAT, _MOST_CHILDREN
    if evaluations:
        lineages = evaluations / (_SWEEPS * genome.length**2)
        size = min(max(int(lineages), 1), 16)
        heat = round(_HEAT * min(1.5 * lineages, 1) ** 0.3, 4)
        children = min(max(evaluations // 6000, size, 8), _MOST_CHILDREN)
    return GA(
        size=size,
        selection=Everyone(),
        operators=_for(genome, Adaptive(_MOVES, fading=0.005)),
        replacement=Annealing(heat=heat, cooled=0.15, children=children),
    )
