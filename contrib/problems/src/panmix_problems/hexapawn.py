"""Tuning the position evaluator of a two-player game: hexapawn (Bagley, 1967).

Three pawns a side move and capture as in chess, on 3 × 3 squares. A player wins by reaching the far
row, or by leaving the other without a move. The book describes neither the evaluator nor the
opponents, so those are our own. The evolved player moves second, and so can always win.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from panmix import GA, Batch, Genome, Operator
from panmix.arrays import Floats
from panmix.fields import whole
from panmix_binary import LetterMutation, Letters
from panmix_diploid import AlleleMutation, DominanceValues, Meiosis
from panmix_linkage import Inversion, OnAlleles, TaggedCrossover
from panmix_operators import Generational, LinearScaling, OnePoint, StochasticRemainder
from panmix_problems import Problem
from panmix_problems.tagged_diploid import TaggedDiploid, TaggedMeiosis

Position: TypeAlias = tuple[tuple[int, ...], int]
"""The nine squares, with 1 for the first player and -1 for the second, and who is to move."""

START: Position = (1, 1, 1, 0, 0, 0, -1, -1, -1), 1
WEIGHTS = Letters(45, range(-2, 3))
"""One for each square, then one for each pair of squares."""


@cache
def moves(position: Position) -> tuple[Position, ...]:
    """The positions that one move can reach. With none, the player to move has lost.

    Args:
        position: Any that can arise.
    """
    board, side = position

    def successors() -> Iterator[Position]:
        for square in (square for square in range(9) if board[square] == side):
            for turn in (-1, 0, 1):
                target = square + 3 * side + turn
                if 0 <= square % 3 + turn < 3 and board[target] == -side * abs(turn):
                    after = list(board)
                    after[square], after[target] = 0, side
                    yield tuple(after), -side

    return () if 1 in board[6:] or -1 in board[:3] else tuple(successors())


@cache
def minimax(position: Position, depth: int) -> int:
    """1 if the player to move can force a win within so many moves, -1 if the other can, or 0.

    Args:
        position: Any that can arise.
        depth: How many moves, of both players, to look ahead. No game has more than 7.
    """
    if not moves(position):
        return -1
    return max(-minimax(after, depth - 1) for after in moves(position)) if depth else 0


@cache
def _features(position: Position) -> Floats:
    board = -np.array(position[0], float)
    return np.concatenate([board, np.outer(board, board)[np.triu_indices(9, 1)]])


@frozen
class Opponent:
    """A first player who looks ahead, and draws lots among the moves that look best.

    Args:
        depth: How many moves it looks ahead: 0 plays at random, and 7 sees every ending.
    """

    depth: int = field(default=7, validator=whole(0, 7))

    def choices(self, position: Position) -> list[Position]:
        """The positions that it may move to.

        Args:
            position: One with the first player to move.
        """
        options = moves(position)
        values = [minimax(after, self.depth - 1) if self.depth else 0 for after in options]
        return [after for after, value in zip(options, values, strict=True) if value == min(values)]

    def shares_won(self, weights: ArrayLike) -> Floats:
        """For each evaluator, the exact share of games that it wins against this opponent.

        An evaluator moves to the position that it rates highest, and draws lots among equals.

        Args:
            weights: Rows of 45, as for `WEIGHTS`.
        """
        rows = np.asarray(weights, float)
        wins: dict[Position, Floats] = {}
        for position, options in self._tree.items():
            if not options:
                wins[position] = np.full(len(rows), float(position[1] == 1))
                continue
            chances = np.array([wins[after] for after in options])
            if position[1] == 1:
                wins[position] = chances.mean(axis=0)
            else:
                ratings = np.array([_features(after) for after in options]) @ rows.T
                best = ratings == ratings.max(axis=0)
                wins[position] = (chances * best).sum(axis=0) / best.sum(axis=0)
        return wins[START]

    @cached_property
    def _tree(self) -> dict[Position, list[Position]]:
        """The moves in each position that can arise, with the later positions first."""
        tree: dict[Position, list[Position]] = {}

        def visit(position: Position) -> None:
            options = self.choices(position) if position[1] == 1 else list(moves(position))
            for after in options:
                if after not in tree:
                    visit(after)
            tree[position] = options

        visit(START)
        return tree


def hexapawn(depth: int = 7, inversion: float | None = None) -> Problem:
    """The evaluator that wins the greatest share of games of hexapawn, at most 1.

    The genome is Bagley's: diploid, with five letters and dominance values that never mutate.

    Args:
        depth: How many moves the opponent looks ahead, from 0 to 7.
        inversion: The chance that a section of a homologue is inverted. With a number, the genome
            is a `TaggedDiploid`, and only homologues of like order cross.
    """
    opponent = Opponent(depth)
    genome: Genome = DominanceValues(WEIGHTS)
    operators: list[Operator] = [Meiosis(OnePoint()), AlleleMutation(dominance=False)]
    if inversion is not None:
        genome, mutation = TaggedDiploid(WEIGHTS), OnAlleles(LetterMutation(0.5 / WEIGHTS.length))
        operators = [
            TaggedMeiosis([TaggedCrossover(rule="strict"), Inversion(inversion), mutation])
        ]

    def details(x: Floats) -> dict[str, Any]:
        return {"known_best": 1, "random_play": opponent.shares_won(np.zeros((1, len(x))))[0]}

    return Problem(
        objective=Batch(opponent.shares_won),
        genome=genome,
        maximize=True,
        evaluations=5_000,
        algorithm=GA(
            size=50,
            fitness=LinearScaling(),
            selection=StochasticRemainder(),
            operators=operators,
            replacement=Generational(elites=1),
        ),
        details=details,
    )
