"""Optimal mixing in batches: one string tries many changes at once and keeps the good ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from panmix import Asking, Population
from panmix.arrays import Genes, Indices
from panmix_hybrid import try_changes
from panmix_linkage._tree import Tree, single_loci

_MOST_ALTERNATIVES = 16


class Moves(NamedTuple):
    """Changes that wait their turn. A row of `queue` is a group of the tree and its donor."""

    tree: Tree
    donors: Genes
    queue: Indices


def climbing(string: Genes, letters: int, rng: np.random.Generator) -> Moves:
    """Every change of one locus, in random order. Of a large alphabet, a sample is tried."""
    shifts = 1 + rng.choice(letters - 1, min(letters - 1, _MOST_ALTERNATIVES), replace=False)
    donors = ((string + shifts[:, None]) % letters).astype(string.dtype)
    queue = np.column_stack(np.divmod(rng.permutation(donors.size), len(donors)))
    return Moves(single_loci(len(string)), donors, queue)


def mixing(string: Genes, tree: Tree, donors: Genes, rng: np.random.Generator) -> Moves:
    """Each group between a locus and the root, smallest first, from a donor that differs there."""
    groups = np.flatnonzero(tree.sizes[:-1] > 1)
    groups = groups[np.argsort(tree.sizes[groups] + rng.random(len(groups)), kind="stable")]
    loci, within = tree.cropped()
    differences = (donors[:, loci] != string[loci]).astype(np.float32)
    differs = within.masks(groups).astype(np.float32) @ differences.T > 0
    chosen = (differs * (1 + rng.random(differs.shape, np.float32))).argmax(axis=1)
    return Moves(tree, donors, np.column_stack([groups, chosen])[differs.any(axis=1)])


def try_moves(
    one: Population, moves: Moves, width: int
) -> Asking[tuple[Population, Indices, bool]]:
    """Try the next `width` moves side by side, and then together those that did no harm.

    Gives a string no worse than `one`, the queue with the gains that it could not take, and
    whether any harmless moves clashed.
    """
    now, later = moves.queue[:width], moves.queue[width:]
    donors = moves.donors[now[:, 1]]
    changes = moves.tree.masks(now[:, 0]) & (donors != one.genes)
    if not (changed := changes.any(axis=1)).any():
        return one, later, False
    trials = one.genes.repeat(len(now), 0)
    np.copyto(trials, donors, where=changes)
    found = yield from try_changes(one, trials[changed])
    queue = np.concatenate([now[changed][found.left_over], later]) if found.left_over else later
    return found.best, queue, found.clashed
