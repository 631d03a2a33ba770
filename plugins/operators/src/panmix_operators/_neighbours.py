"""Drawing the annealer's neighbours, from the moves that have lately paid."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from panmix import Context, Operator, Population, teach, vary
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import below
from panmix.protocols import Learning, provides
from panmix.traits import Canonical
from panmix_operators._move_memory import Keys, move_keys

_FLOOR = 0.2  # The fraction of the batches that is shared out by the weights alone.
_MOST_KINDS = 3  # Of moves in one batch.
_MOST_DEPTH = 6  # Moves on top of one another, where single ones give too few new points.
_MOST_SURPLUS = 8  # Neighbours drawn for each that is wanted.


class Draw(NamedTuple):
    """The rows of one operator's output that are worth an evaluation."""

    move: int | None  # None for several moves on top of one another.
    made: Genes
    parents: Indices
    rows: Indices
    keys: Keys


class Neighbourhood:
    """Adaptive move selection (Hustin and Sangiovanni-Vincentelli, 1987), kept in `ctx.state`.

    A move's quality is how far it carries the cost, up or down, in the tries that are accepted.
    """

    def __init__(self, moves: Sequence[Operator], weights: Sequence[float], ctx: Context) -> None:
        self._moves, self._ctx, count = moves, ctx, len(moves)
        if not ctx.state:
            ctx.state.update(rewards=np.zeros(count), tries=np.zeros(count), usable=np.ones(count))
        prior = np.array(weights or [1] * count, float)
        self.shares: Floats = prior / prior.sum()
        quality = ctx.state["rewards"] / (ctx.state["tries"] + 1)
        if 0 < (best := quality.max()) < np.inf:
            earned = quality / best * np.sqrt(quality / best * self.shares)
            self.shares = _FLOOR * self.shares + (1 - _FLOOR) * earned / earned.sum()

    def draw(self, origin: Genes, count: int, screen: Callable[[Keys, int], Mask]) -> list[Draw]:
        """Up to `count` different neighbours of one individual, which pass the screen."""
        rng, usable = self._ctx.rng, self._ctx.state["usable"]
        order = (rng.standard_exponential(len(self.shares)) / self.shares).argsort(kind="stable")
        draws: list[Draw] = []
        taken = {0}
        made = origin
        for turn in range((kinds := min(len(order), _MOST_KINDS)) + _MOST_DEPTH):
            move, wanted = order.item(turn % len(order)), count + 1 - len(taken)
            size = math.ceil(wanted * min(1.2 / usable.item(move), _MOST_SURPLUS))
            single = turn < kinds
            starts = origin.repeat(size, 0) if single else made[below(rng, len(made), size)]
            made, parents = self._vary(move, starts, self._ctx.child(move if single else ~move))
            keys = move_keys(origin, made)
            passed = np.flatnonzero(screen(keys, move) & self._differ(origin, made))
            first = {
                key: row for row, key in zip(passed.tolist(), keys[passed].tolist(), strict=True)
            }
            rows = np.array(sorted(row for key, row in first.items() if key not in taken), np.intp)
            if single:
                usable[move] += 0.2 * (max(len(rows) / size, 0.01) - usable[move])
            if len(rows := rows[:wanted]):
                draws.append(Draw(move if single else None, made, parents, rows, keys[rows]))
                taken.update(keys[rows].tolist())
            if len(taken) > count:
                break
        return draws

    def credit(self, draw: Draw, reward: float) -> None:
        """Add to the record of the move that made these neighbours."""
        if draw.move is not None:
            self._ctx.state["rewards"][draw.move] += reward
            self._ctx.state["tries"][draw.move] += len(draw.rows)

    def fade(self, kept: float) -> None:
        """Forget all but a fraction of the record."""
        self._ctx.state["rewards"] *= kept
        self._ctx.state["tries"] *= kept

    def teach(self, draw: Draw, origin: Genes, gains: Floats) -> None:
        """Tell a move that learns what its neighbours gained. Those screened out have failed."""
        if draw.move is None or not provides(self._moves[draw.move], Learning):
            return
        count = draw.rows.item(-1) + 1
        scores = np.full((count, 1), -np.inf)
        scores[draw.rows, 0] = gains
        failed = np.where(scores[:, 0] > -np.inf, 0.0, np.inf)
        children = Population(draw.made[:count], scores, failed)
        mates = self._ctx.population.genes if draw.parents.shape[1] > 1 else origin[:0]
        genes = np.concatenate([origin, mates])
        population = Population(genes, np.zeros((len(genes), 1)), np.zeros(len(genes)))
        slot = self._ctx.child(draw.move)
        teach(self._moves[draw.move], population, children, draw.parents[:count], slot)

    def _vary(self, move: int, starts: Genes, slot: Context) -> tuple[Genes, Indices]:
        """Children of these, with mates from the population, who are numbered from 1."""
        operator, mates = self._moves[move], self._ctx.population.genes
        if (arity := operator.arity) == 1:
            return vary(operator, starts[:, None], slot)[:, 0], np.zeros((len(starts), 1), np.intp)
        kin = 1 + below(slot.rng, len(mates), (-(-len(starts) // arity), arity))
        families = mates[kin - 1]
        families[:, 0], kin[:, 0] = starts[: len(kin)], 0
        parents = kin[:, (np.arange(arity)[:, None] + np.arange(arity)) % arity]
        made = vary(operator, families, slot)
        return made.reshape(-1, *starts.shape[1:]), parents.reshape(-1, arity)

    def _differ(self, origin: Genes, made: Genes) -> Mask | bool:
        """Which are other individuals than the origin, and not only other codings of it."""
        if not provides(genome := self._ctx.genome, Canonical):
            return True
        rows = genome.canonical(np.concatenate([origin, made])).reshape(len(made) + 1, -1)
        differ: Mask = (rows[1:] != rows[0]).any(axis=1)
        return differ
