"""The annealer's moves for genomes that hold others. Each changes one part or one item."""

from __future__ import annotations

import math
from collections.abc import Sequence

from panmix import Chain, Genome, Operator
from panmix.protocols import SuggestingOperators, provides
from panmix.traits import traits_of
from panmix_operators import MoveSet, moves_for
from panmix_real import (
    Composite,
    ListCrossover,
    ListMutation,
    OnItems,
    OnPart,
    Repeated,
    WithOperators,
)

_ITEMS, _LENGTH, _TAILS = 0.5, 0.2, 0.1  # The weights of a list's kinds of move.


def nested_moves(genome: Genome, given: Sequence[Operator] | None = None) -> MoveSet:
    """As `moves_for`, but it looks into parts and items unless the user has set the operators."""
    if given is None and type(genome) is Repeated:
        return _moves_of_list(genome)
    usual = given is None and not provides(genome, SuggestingOperators)
    if usual and "composite" in traits_of(genome) and provides(genome, Composite):
        return moves_of_parts(genome)
    return moves_for(genome, given)


def moves_of_parts(genome: Composite) -> MoveSet:
    """Each part keeps its own moves, and a larger part gets more tries at first."""
    moves: list[Operator] = []
    weights: list[float] = []
    sets = [nested_moves(part.genome, part.given) for part in genome.parts]
    for part, own in zip(genome.parts, sets, strict=True):
        moves += (OnPart(part.path, move) for move in own.moves)
        weights += (weight * math.sqrt(len(part.columns)) for weight in own.weights)
    return MoveSet(moves, weights, all(own.combine for own in sets))


def _moves_of_list(genome: Repeated) -> MoveSet:
    given = genome.item.operators if isinstance(genome.item, WithOperators) else None
    own = nested_moves(genome.item_genome, given)
    offers: list[tuple[Operator, float]] = [(ListMutation(1), _LENGTH), (ListCrossover(1), _TAILS)]
    for move, weight in zip(own.moves, own.weights, strict=True):
        offers.append((OnItems(move), _ITEMS * weight / sum(own.weights)))
    # An added or dropped item often pays only once another has made up for it.
    usual = max(offers[2:], key=lambda offer: offer[1])[0]
    offers.append((Chain([ListMutation(1), usual]), _LENGTH))
    return MoveSet([move for move, _ in offers], [weight for _, weight in offers], combine=False)
