"""Which moves the annealer gets for a genome."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from panmix import Chain, Genome, OneOf, Operator
from panmix.cube import Box
from panmix.defaults import Plan, operators_for
from panmix.protocols import SuggestingOperators, provides
from panmix.traits import STANDARD, Bounded, traits_of
from panmix_operators._annealer import Annealer
from panmix_operators._moves import Creep, Exchange, Reassign, has_box

_CROSSING = 0.15  # The weight of a move that takes a mate, beside 1 for one that does not.


class MoveSet(NamedTuple):
    """Moves, a weight for each, and whether those that change different genes may be combined.

    Args:
        moves: The operators.
        weights: How much each is tried before its worth is known.
        combine: As for `Annealer`.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> swaps = annealer_for(Bits(6), Plan(), MoveSet([Exchange()], [1.0], combine=True))
    >>> f = lambda x: x @ [1, 2, 3, -9, -9, -9]
    >>> panmix.maximize(f, Bits(6), swaps, start=["000001"] * 10, generations=9, seed=1).value
    3.0
    """

    moves: Sequence[Operator]
    weights: Sequence[float]
    combine: bool


def moves_for(genome: Genome, operators: Sequence[Operator] | None = None) -> MoveSet:
    """The moves for a local search of a genome.

    Strings and vectors get small moves. Any other genome gets its operators, applied in turn: with
    the crossovers and without, and with each alternative of a `OneOf` as a move of its own.

    Args:
        genome: The search space.
        operators: Those to make the moves of, in place of the genome's.

    >>> from panmix_binary import Letters
    >>> moves_for(Letters(30, "abc")).moves
    [Reassign(), Exchange()]
    """
    traits = set(traits_of(genome))
    own = operators is not None or provides(genome, SuggestingOperators)
    standard = not own and bool(traits) and traits <= {*STANDARD, "conditional"}
    if standard and has_box(genome) and provides(genome, Bounded):
        return _for_numbers(Box(genome))
    if standard and traits & {"bits", "letters"}:
        return MoveSet([Reassign(), Exchange()], [0.5, 0.5], combine=True)
    chains = _alternatives(operators_for(genome) if operators is None else operators)
    mutations = ([part for part in chain if part.arity == 1] for chain in chains)
    chains += [c for c, whole in zip(mutations, chains, strict=True) if 0 < len(c) < len(whole)]
    moves = [chain[0] if len(chain) == 1 else Chain(chain) for chain in chains]
    weights = [1.0 if move.arity == 1 else _CROSSING for move in moves]
    return MoveSet(moves, [weight / sum(weights) for weight in weights], standard)


def _alternatives(operators: Sequence[Operator]) -> list[list[Operator]]:
    """The sequence once for each choice of its first `OneOf`. Any repair stays in all of them."""
    for place, operator in enumerate(operators):
        if isinstance(operator, OneOf):
            weights = operator.weights or [1] * len(operator.operators)
            chosen = (o for o, weight in zip(operator.operators, weights, strict=True) if weight)
            return [[*operators[:place], one, *operators[place + 1 :]] for one in chosen]
    return [list(operators)]


def _for_numbers(box: Box) -> MoveSet:
    reals, integers = (len(Creep(integers=kind).places(box)) for kind in (False, True))
    categories = int(box.unordered.sum())
    offers: list[tuple[Operator, float]] = [
        (Creep(), reals),
        (Creep(paired=True), reals / 4 * (reals > 1)),
        (Creep(integers=True), integers / 2),
        (Creep(integers=True, stride=1), integers / 2),
        (Creep(integers=True, stride=1, paired=True), integers / 4 * (integers > 1)),
        (Reassign(), categories),
        (Exchange(), (categories + (integers + reals) / 8) * (len(box.low) > 1)),
    ]
    offers = [offer for offer in offers if offer[1]] or [(Creep(), 1)]
    total = sum(weight for _, weight in offers)
    return MoveSet([move for move, _ in offers], [w / total for _, w in offers], combine=True)


def annealer_for(genome: Genome, plan: Plan, moves: MoveSet | None = None) -> Annealer:
    """The default annealer for a genome. Its batches grow with the budget, and fill the workers.

    Args:
        genome: The search space.
        plan: The run.
        moves: In place of `moves_for(genome)`.

    >>> import panmix
    >>> from panmix_real import Integers
    >>> genome = Integers([(0, 20)] * 30)
    >>> annealer = annealer_for(genome, Plan(evaluations=3000))
    >>> f = lambda x: abs(x - 7).sum()
    >>> panmix.minimize(f, genome, annealer, evaluations=3000, target=0).value
    0.0
    """
    operators, weights, combine = moves or moves_for(genome)
    batch = round(math.sqrt(plan.evaluations or 20_000) / (22 if combine else 28))
    batch = max(min(max(batch, 1), 32), plan.workers)
    return Annealer(operators, [round(w, 12) for w in weights], batch=batch, combine=combine)
