"""Learning which loci belong together from the strings that selection has left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from panmix.arrays import Genes, Indices, Mask

_MOST_LOCI = 2000
_MOST_ROUNDS = 64  # Only a chain needs more, and its upper groups are of no use.
_MOST_COMPARISONS = 8


class Tree(NamedTuple):
    """Nested groups of loci, each after its parts.

    Group i holds the `sizes[i]` loci that have the label `names[i]` in row `rounds[i]`. Its
    strength is the mean similarity between its two parts. Loci outside the tree are labelled -1.
    """

    labels: Genes
    rounds: Genes
    names: Genes
    sizes: Genes
    strengths: Genes

    def masks(self, groups: Indices | slice) -> Mask:
        masks: Mask = self.labels[self.rounds[groups]] == self.names[groups, None]
        return masks

    def cropped(self) -> tuple[Indices, Tree]:
        """The loci that are in the tree, and the tree over those alone."""
        loci = np.flatnonzero(self.labels[0] >= 0)
        return loci, self._replace(labels=self.labels[:, loci])


def single_loci(length: int) -> Tree:
    """The tree that links nothing."""
    loci, ones = np.arange(length, dtype=np.min_scalar_type(-length)), np.ones(length, np.int8)
    return Tree(loci[None], ones - 1, loci, ones, ones)


def learn_tree(strings: Genes, rng: np.random.Generator) -> Tree | None:
    """Cluster the loci that vary by their squared correlation, or give None if none does.

    Loci that always vary together are one leaf. Of more than 2,000 that vary, a stretch of
    that many is taken.
    """
    changes = _changes(strings)
    loci = np.flatnonzero(changes.any(axis=0))
    if not len(loci):
        return None
    if len(loci) > _MOST_LOCI:
        loci = np.roll(loci, rng.integers(len(loci)))[:_MOST_LOCI]
    packed = np.ascontiguousarray(np.packbits(changes[:, loci], axis=0).T)
    columns = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, leaf, sizes = np.unique(
        columns, return_index=True, return_inverse=True, return_counts=True
    )
    similarity = _squared_correlation(changes[:, loci[first]])
    similarity += 1e-4 * rng.random(similarity.shape, np.float32)  # Ties fall at random.
    clusters, names, totals, strengths = zip(*_merges(similarity, sizes), strict=True)
    labels = np.full((len(clusters), strings.shape[1]), -1, np.int16)
    labels[:, loci] = np.array(clusters)[:, leaf]
    rounds = np.arange(len(names)).repeat([len(new) for new in names])
    return Tree(labels, rounds, *map(np.concatenate, (names, totals, strengths)))


def _changes(strings: Genes) -> Mask:
    """Where strings differ. Letters become bits that way: linked loci differ in the same pairs."""
    if strings.dtype == bool:
        changes: Mask = strings != strings[0]
        return changes
    shifts = range(1, min(len(strings) // 2, _MOST_COMPARISONS) + 1)
    return np.concatenate([strings != np.roll(strings, shift, 0) for shift in shifts or [0]])


def _squared_correlation(bits: Mask) -> Genes:
    centred = bits.astype(np.float32)
    centred -= centred.mean(axis=0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred, centred)) + 1e-9
    squared: Genes = np.square(centred.T @ centred)
    return squared


def _merges(similarity: Genes, sizes: Indices) -> Iterator[tuple[Indices, Indices, Indices, Genes]]:
    """For each round: every leaf's cluster, and the names, sizes and strengths of the new ones.

    Average linkage may join all mutual nearest neighbours at once, so the rounds are few.
    """
    cluster = np.arange(len(sizes))
    yield cluster, cluster, sizes.copy(), np.ones(len(sizes), np.float32)
    for _ in range(_MOST_ROUNDS):
        if len(sizes) < 2:
            return
        similarity = np.maximum(similarity, similarity.T)  # Symmetry guarantees a mutual pair.
        similarity.flat[:: len(sizes) + 1] = -1
        own, nearest = np.arange(len(sizes)), similarity.argmax(axis=1)
        mutual = nearest[nearest] == own
        a = (mutual & (own < nearest)).nonzero()[0]
        b = nearest[a]
        strengths = similarity[a, b]
        sizes[a] += sizes[b]
        share = (sizes[b] / sizes[a]).astype(np.float32)[:, None]
        kept = ~mutual | (own < nearest)
        for _ in "rows", "columns":
            similarity[a] += share * (similarity[b] - similarity[a])
            similarity = similarity[kept].T
        renamed = kept.cumsum() - 1
        renamed[b] = renamed[a]
        cluster = renamed[cluster]
        yield cluster, renamed[a], sizes[a], strengths
        sizes = sizes[kept]
