"""What each move lost when it was last tried, so that hopeless ones are seldom tried again."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from panmix import Context
from panmix.arrays import Floats, Genes, Mask

Keys: TypeAlias = NDArray[np.uint64]

_MOST_SLOTS = 1 << 15
_DOUBT = 3.0  # A remembered loss is judged as if the temperature were this many times higher.
_RETRY = 0.1  # The chance that a move is tried again whatever it lost,
_RETRY_TIE = 0.3  # and if it made no difference.
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def move_keys(origin: Genes, neighbours: Genes) -> Keys:
    """A hash of the places that each neighbour changes, with their old and new values.

    It is 0 for no change. The keys of consecutive moves add up, and an undoing is the negative.
    """
    old, new = origin.reshape(-1), neighbours.reshape(-1)
    cells = np.flatnonzero(neighbours != origin)
    rows, places = np.divmod(cells, len(old))
    values = np.array([new[cells], old[places]])
    words = (values.real + values.imag * np.pi if values.dtype.kind == "c" else values).astype(
        float
    )
    hashes = words.view(np.uint64) + (places + 1).astype(np.uint64) * _ODD
    for _ in range(2):
        hashes ^= hashes >> _HALF
        hashes *= _ODD
    hashes ^= hashes >> _HALF
    keys = np.zeros(len(neighbours), np.uint64)
    np.add.at(keys, rows, hashes[0] - hashes[1])
    return keys


class MoveMemory:
    """A table of moves, in which a new one may overwrite an old. It is kept in `ctx.state`.

    Points are named by keys too: that of a neighbour is that of its origin plus that of the move.
    """

    def __init__(self, genes: int, ctx: Context) -> None:
        if not ctx.state:
            slots = min(max(1 << (8 * genes * genes).bit_length(), 2048), _MOST_SLOTS)
            ctx.state.update(keys=np.zeros((slots, 2), np.uint64), losses=np.zeros((slots, 2)))
        self._keys, self._losses, self._rng = ctx.state["keys"], ctx.state["losses"], ctx.rng
        self._last = np.uint64(len(self._keys) - 1)

    def note(self, origin: Keys, moves: Keys, plain: Floats, penalised: Floats) -> None:
        """Remember what these moves lost, without and with penalties, and so their undoing."""
        keys = np.empty((2, len(moves), 2), np.uint64)
        keys[0, :, 0], keys[0, :, 1] = -moves, origin + moves
        keys[1, :, 0], keys[1, :, 1] = moves, origin
        losses = np.array([[-plain, -penalised], [plain, penalised]]).transpose(0, 2, 1)
        slots = keys[..., 0] & self._last
        self._keys[slots], self._losses[slots] = keys, losses

    def recall(self, moves: Keys, unknown: float) -> Floats:
        """What each lost, penalties included, or `unknown`. Failures count as huge losses."""
        slots = moves & self._last
        losses = np.where(self._keys[slots, 0] == moves, self._losses[slots, 1], unknown)
        return losses.clip(-1e300, 1e300)

    def screen(
        self, origin: Keys, moves: Keys, temperature: float, penalty: float, noise: float
    ) -> tuple[Mask, Floats]:
        """Which moves are worth an evaluation, and what the others lost without penalties.

        A move that was tried from this very point is taken only as Metropolis's rule would take
        it. One that was tried elsewhere may since have come to remove all the present `penalty`.
        """
        slots = moves & self._last
        (keys, origins), (plain, penalised) = self._keys[slots].T, self._losses[slots].T
        chance, tolerance = self._rng.random(len(moves)), self._rng.standard_exponential(len(moves))
        hope = np.minimum(penalised, plain - penalty)
        worth = (hope < tolerance * (_DOUBT * temperature + noise)) | (chance < _RETRY)
        if not noise:
            worth = np.where(origins == origin, penalised < tolerance * temperature, worth)
        worth = np.where(hope == 0, chance < _RETRY_TIE, worth) | (keys != moves)
        return worth, plain[~worth]
