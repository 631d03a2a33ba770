"""Optimal mixing in batches: one string tries many changes at once and keeps the good ones."""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple, TypeAlias

import numpy as np

from panmix import Population
from panmix.arrays import Genes, Indices, Mask
from panmix_linkage._tree import Tree, single_loci

_MOST_ALTERNATIVES = 16
_KEPT = 0.75  # Moves that keep less of their gains when made together are taken to conflict.

Standing: TypeAlias = tuple[float, float]


class Moves(NamedTuple):
    """Changes that wait their turn. A row of `queue` is a group of the tree and its donor."""

    tree: Tree
    donors: Genes
    queue: Indices


def standings(population: Population) -> list[Standing]:
    """For each individual, a key by which the better compares higher."""
    violations, scores = (-population.violation).tolist(), population.scores[:, 0].tolist()
    return list(zip(violations, scores, strict=True))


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
) -> Generator[Genes, Population, tuple[Population, Indices, bool]]:
    """Try the next `width` moves side by side, and then together those that did no harm.

    Gives a string no worse than `one`, the queue with the gains that it could not take, and
    whether any harmless moves clashed.
    """
    now, later = moves.queue[:width], moves.queue[width:]
    string, given = one.genes[0], moves.donors[now[:, 1]]
    changes = moves.tree.masks(now[:, 0]) & (given != string)
    if not (real := changes.any(axis=1)).all():
        now, given, changes = now[real], given[real], changes[real]
        if not len(now):
            return one, later, False
    tried = yield np.where(changes, given, string)
    (before,), after = standings(one), standings(tried)
    harmless = [row for row, standing in enumerate(after) if standing >= before]
    if not harmless:
        return one, later, False
    harmless.sort(key=after.__getitem__, reverse=True)
    best, taken = tried.take(harmless[:1]), harmless[:1]
    if len(apart := _apart(changes, harmless)) > 1:
        union = string.copy()
        for row in apart:
            np.copyto(union, given[row], where=changes[row])
        together = yield union[None]
        if _adds_up(standings(together)[0], before, [after[row] for row in apart]):
            best, taken = together, apart
    again = [row for row in harmless if after[row] > before and row not in taken]
    return best, np.concatenate([now[again], later]) if again else later, taken != harmless


def _apart(changes: Mask, rows: list[int]) -> list[int]:
    """Those of the rows, in turn, that change no locus that an earlier one does."""
    apart, touched = rows[:1], changes[rows[0]].copy()
    for row in rows[1:]:
        if not (touched & changes[row]).any():
            apart.append(row)
            touched |= changes[row]
    return apart


def _adds_up(together: Standing, before: Standing, alone: list[Standing]) -> bool:
    """Whether moves made together match the first and best of them, and keep their gains."""
    if together < alone[0]:
        return False
    if together[0] != before[0]:  # Less violation is a gain whatever the score.
        return True
    return not together[1] - before[1] < _KEPT * sum(score - before[1] for _, score in alone)
