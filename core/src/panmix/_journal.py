"""What lets a run by ask and tell be frozen in the middle of a generation."""

from __future__ import annotations

from collections.abc import Iterator
from time import perf_counter
from typing import Any

from panmix._context import Context
from panmix._replay import Evaluation, evaluations_of
from panmix._snapshot import Snapshot
from panmix._trials import Trials
from panmix.arrays import Genes

_PATIENCE = 20  # A new checkpoint is due after this many times what the last one took.


class Journal:
    """A generator cannot be saved. So this keeps a state between steps, and the batches since."""

    def __init__(self, state: dict[str, Any]) -> None:
        began = perf_counter()
        self.checkpoint = Snapshot.of(state)
        self._due = began + _PATIENCE * (perf_counter() - began)
        self._batches: list[tuple[Trials, Genes, tuple[Any, ...]]] = []

    def __iter__(self) -> Iterator[Evaluation]:
        return (evaluation for batch in self._batches for evaluation in evaluations_of(*batch))

    @property
    def expired(self) -> bool:
        """Whether the next generation should begin a new journal."""
        return perf_counter() >= self._due

    def expire(self) -> None:
        self._due = 0.0

    def add(self, trials: Trials, ctx: Context) -> None:
        genes = trials.genes.copy()  # An algorithm may fill its array again.
        self._batches.append((trials, genes, (ctx.generation, ctx.progress, ctx.budget)))
