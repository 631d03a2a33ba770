"""Drawing the annealer's neighbours, from the moves that have lately paid."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from panmix import Context, Operator, Population, teach, vary
from panmix.arrays import Floats, Genes, Indices, Mask
from panmix.draws import below
from panmix.protocols import Learning, provides
from panmix.traits import Canonical
from panmix_operators._move_memory import Keys, move_keys

_FLOOR = 0.2  # The fraction of the batches that is shared out by the weights alone.
_MOST_KINDS = 3  # Of moves in one batch.
_MOST_DEPTH = 4  # Moves on top of one another, where single ones give too few new points.
_MOST_SIZED, _SAMPLE = 12, 200  # The moves whose neighbours are counted, and the draws of each.
_REALS = 10.0  # A move of real numbers counts as this many neighbours for each gene.
_MOST_SURPLUS = 8  # Neighbours drawn for each that is wanted.

Screen: TypeAlias = Callable[[Keys, int | None], Mask]
"""Says which of a move's neighbours are worth an evaluation."""
Recall: TypeAlias = Callable[[Keys], Floats]
"""Says what moves are remembered to have lost."""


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

    def draw(self, origin: Genes, count: int, screen: Screen, recall: Recall) -> list[Draw]:
        """Up to `count` different neighbours of one individual, which pass the screen."""
        usable, taken, kinds = self._ctx.state["usable"], {0}, 0
        speeds = self.shares / (self._ctx.rng.standard_exponential(len(self.shares)) + 1e-300)
        draws, tried = [], []
        for move in (-speeds).argsort(kind="stable")[: np.count_nonzero(speeds)].tolist():
            wanted = count + 1 - len(taken)
            size = math.ceil(wanted * min(1.2 / usable.item(move), _MOST_SURPLUS))
            made, parents = self._vary(move, origin.repeat(size, 0), self._ctx.child(move))
            keys, differ = move_keys(origin, made), self._differ(origin, made)
            rows = _new_rows(np.flatnonzero(screen(keys, move) & differ), keys, taken)
            usable[move] += 0.2 * (max(len(rows) / size, 0.01) - usable[move])
            if len(rows := rows[:wanted]):
                draws.append(Draw(move, made, parents, rows, keys[rows]))
                taken.update(keys[rows].tolist())
            if len(taken) > count:
                return draws
            if (changed := differ & (keys != 0)).any():
                tried.append((move, made[changed], keys[changed]))
                if (kinds := kinds + 1) == _MOST_KINDS:
                    break
        if moves := [move for move, _, _ in tried if self._moves[move].arity == 1]:
            made, keys = (np.concatenate([entry[i] for entry in tried]) for i in (1, 2))
            draws += self._stacked(origin, made, recall(keys), moves, count, taken, screen, recall)
        return draws

    def _stacked(
        self,
        origin: Genes,
        made: Genes,
        losses: Floats,
        moves: list[int],
        count: int,
        taken: set[int],
        screen: Screen,
        recall: Recall,
    ) -> Iterator[Draw]:
        """Where single moves give too few, more on top of them: those that lost least alone."""
        for depth in range(_MOST_DEPTH):
            move, wanted = moves[depth % len(moves)], count + 1 - len(taken)
            better = losses.argsort(kind="stable")[: len(losses) // 3 + 1]
            starts = better[below(self._ctx.rng, len(better), _MOST_SURPLUS * wanted)]
            before = move_keys(origin, made)[starts]
            made, parents = self._vary(move, made[starts], self._ctx.child(~move))
            keys = move_keys(origin, made)
            losses = losses[starts] + recall(keys - before)
            ranked = losses.argsort(kind="stable")
            passed = ranked[(screen(keys, None) & self._differ(origin, made))[ranked]]
            if len(rows := _new_rows(passed, keys, taken)[:wanted]):
                taken.update(keys[rows].tolist())
                yield Draw(None, made, parents, rows, keys[rows])
            if len(taken) > count:
                return

    def size(self, origin: Genes) -> float:
        """About how many neighbours a typical move has, from how often its draws coincide."""
        logs, shares = [], []
        for move in (-self.shares).argsort(kind="stable")[:_MOST_SIZED].tolist():
            made, _ = self._vary(move, origin.repeat(_SAMPLE, 0), self._ctx.child(move))
            keys = move_keys(origin, made)
            _, counts = np.unique(
                keys[(keys != 0) & self._differ(origin, made)], return_counts=True
            )
            if (drawn := int(counts.sum())) > 1 and self._moves[move].arity == 1:
                size = drawn * (drawn - 1) / max((counts * (counts - 1)).sum(), 2)
                logs.append(math.log(size if is_discrete(origin, made) else _REALS * origin.size))
                shares.append(self.shares[move])
        return math.exp(np.average(logs, weights=shares)) if logs else _REALS * origin.size

    def forbid_mating(self) -> None:
        """Use only the moves that take no mate, if there are any."""
        if (alone := np.array([move.arity == 1 for move in self._moves])).any():
            self.shares = self.shares * alone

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


def is_discrete(origin: Genes, neighbours: Genes) -> bool:
    """Whether only whole numbers have changed."""
    if neighbours.dtype.kind in "biu":
        return True
    changed = neighbours[neighbours != origin]
    return bool((changed == np.rint(changed)).all())


def _new_rows(rows: Indices, keys: Keys, taken: set[int]) -> Indices:
    """Of these rows, in their order, the first for each key that is not taken."""
    first: dict[int, int] = {}
    for row, key in zip(rows.tolist(), keys[rows].tolist(), strict=True):
        if key not in taken:
            first.setdefault(key, row)
    return np.fromiter(first.values(), np.intp, len(first))
