"""The scores of points that have been evaluated, found by a digest of their genes."""

from __future__ import annotations

from hashlib import blake2b
from itertools import count

import numpy as np

from panmix import Context, Genome, Population
from panmix.arrays import Genes
from panmix.protocols import provides
from panmix.traits import Canonical

_KEY = np.dtype("V16")


def keys_of(genes: Genes, genome: Genome) -> list[bytes]:
    """A digest for each individual, which is the same for all its codings."""
    rows = genome.canonical(genes) if provides(genome, Canonical) else genes
    rows = rows.reshape(len(rows), -1 if len(rows) else 0)
    if rows.dtype == bool:
        rows = np.packbits(rows, axis=1)
    elif rows.dtype.kind == "f":
        rows = rows + 0.0  # Turns -0.0 into 0.0.
    return [blake2b(row, digest_size=_KEY.itemsize).digest() for row in np.ascontiguousarray(rows)]


class Memory:
    """Up to `size` of the latest scores. They are in a slot's state, and the index is made anew.

    The state is a few populations with keys for genes, each under half the size of the one before.
    So adding a batch seldom copies the large ones.
    """

    def __init__(self, ctx: Context, size: int) -> None:
        self._chunks: list[Population] = ctx.state.setdefault("memory", [])
        self._size = size
        self._reindex()

    def add(self, keys: list[bytes], scored: Population) -> None:
        chunks = self._chunks
        self.index.update(zip(keys, count(self._count), strict=False))
        self._count += len(keys)
        chunks.append(scored.with_genes(np.frombuffer(b"".join(keys), _KEY)))
        while chunks[1:] and 2 * len(chunks[-1]) >= len(chunks[-2]):
            chunks[-2:] = [chunks[-2] + chunks[-1]]
        if self._count > 2 * self._size:
            chunks[:] = [Population.join(*chunks).take(np.arange(-self._size, 0))]
            self._reindex()

    def recall(self, keys: list[bytes], genes: Genes) -> Population:
        """These individuals, which are all known, with their scores."""
        places = np.fromiter(map(self.index.__getitem__, keys), np.intp, len(keys))
        order = places.argsort(kind="stable")
        parts, places, first = [], places[order], 0
        for chunk in self._chunks:
            start, stop = places.searchsorted([first, first + len(chunk)])
            if stop > start:
                parts.append(chunk.take(places[start:stop] - first))
            first += len(chunk)
        return Population.join(*parts).take(order.argsort(kind="stable")).with_genes(genes)

    def _reindex(self) -> None:
        keys = [key for chunk in self._chunks for key in chunk.genes.tolist()]
        self.index, self._count = dict(zip(keys, count(), strict=False)), len(keys)
