"""Defaults for orderings, which learn as they go which moves suit the problem."""

from __future__ import annotations

from panmix import Algorithm, Genome, Operator
from panmix.defaults import Plan
from panmix.traits import traits_of
from panmix_operators import Adaptive, MoveSet, discrete_default
from panmix_permutation import OX, PMX, Insertion, Recoded, Reversal, Swap

# One for problems of position, two for those of precedence, and two for those of adjacency.
_MOVES = Swap(1), Insertion(1), Insertion(1, near=True), Reversal(1), Reversal(1, near=True)


def _is_plain(genome: Genome) -> bool:
    return "ordering" in traits_of(genome)


def operators(genome: Genome) -> list[Operator]:
    """Two crossovers and the moves, in shares that follow their success."""
    choice = Adaptive([PMX(1), OX(1), *_MOVES], floor=0.3, fading=0.05)
    return [choice if _is_plain(genome) else Recoded(choice)]


def algorithm(genome: Genome, plan: Plan) -> Algorithm:
    """Annealing by the moves."""
    moves = [move if _is_plain(genome) else Recoded(move) for move in _MOVES]
    return discrete_default(genome, plan, MoveSet(moves, [1.0] * len(moves), _is_plain(genome)))
