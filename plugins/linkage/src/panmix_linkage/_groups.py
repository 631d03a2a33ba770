"""Showing the user which loci were found to belong together."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from panmix import Context, Run, hookimpl
from panmix.arrays import Genes
from panmix_linkage._tree import learn_tree


def linked_groups(strings: ArrayLike) -> list[tuple[int, ...]]:
    """Linkage groups: loci that vary together across some strings, beyond what chance explains.

    They are the nodes of a linkage tree that stand out most from their parents, and are disjoint.

    Args:
        strings: A table with a row for each string.

    >>> a, b, c = np.random.default_rng(1).random((3, 50)) < 0.5
    >>> linked_groups(np.column_stack([a, b, ~a, c, b]))
    [(0, 2), (1, 4)]
    """
    rows = np.asarray(strings)
    if rows.ndim != 2 or not rows.size:
        raise ValueError(f"strings must be a table with a row for each, got the shape {rows.shape}")
    if ((rows == 0) | (rows == 1)).all():
        rows = rows.astype(bool)
    if (whole := learn_tree(rows, np.random.default_rng(0))) is None:
        return []
    loci, tree = whole.cropped()
    masks = tree.masks(slice(None))
    holds = np.tril(masks[:, masks.argmax(axis=1)], -1)
    above = np.where(holds.any(axis=0), tree.strengths[holds.argmax(axis=0)], 0)
    # By chance, rows × strength is chi-squared, and the largest of n² such is near 4 ln n.
    real = (tree.sizes > 1) & (len(rows) * tree.strengths > 4 * math.log(len(loci)) + 4)
    groups, taken = [], np.zeros(len(loci), bool)
    for node in np.argsort((above - tree.strengths) * tree.sizes, kind="stable"):
        if real[node] and not taken[masks[node]].any():
            taken |= masks[node]
            groups.append(tuple(loci[masks[node]].tolist()))
    return sorted(groups)


class Linkage:
    """Linkage observer: shows the groups of loci that a run's `Pyramid` has learned so far.

    For an algorithm without a pyramid, it looks at the latest population.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> from panmix_linkage import Pyramid
    >>> def agreements(x):
    ...     return sum(x[:8] == x[8:])
    >>> seen = Linkage()
    >>> _ = panmix.maximize(agreements, Bits(16), Pyramid(), generations=30, seed=1, plugins=[seen])
    >>> seen.groups[:3]
    [(0, 8), (1, 9), (2, 10)]
    """

    def __init__(self) -> None:
        self._run: Run | None = None

    @hookimpl
    def run_started(self, run: Run) -> None:
        self._run = run

    @property
    def groups(self) -> list[tuple[int, ...]]:
        """As `linked_groups` gives them. Loci that are in none seem to act alone."""
        if self._run is None or self._run.population is None:
            return []
        pyramids = self._run.context.shared.get(Linkage, {}).values()
        strings = [level for levels in pyramids for level in levels]
        return linked_groups(np.concatenate(strings or [self._run.population.genes]))


def show_levels(levels: list[Genes], ctx: Context) -> None:
    """Let `Linkage` see the levels of the pyramid in this slot, as they grow."""
    ctx.shared.setdefault(Linkage, {})[id(ctx)] = levels
