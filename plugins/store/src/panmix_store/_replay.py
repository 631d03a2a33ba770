"""Giving a resumed run the scores that arrived after its snapshot."""

from __future__ import annotations

from collections.abc import Iterable

from panmix import Search, Trials
from panmix_store._entries import Entry, Layout, unpack


class Replay:
    """An entry answers only the very candidate that it was: the same serial number and genes.

    If the run takes another course, the entries that are left still count towards its result.
    """

    def __init__(self, entries: Iterable[Entry], layout: Layout) -> None:
        self._layout = layout
        self._left: dict[tuple[int, bytes], list[Entry]] = {}
        self._outlooks: dict[int, tuple[float, int | None]] = {}
        for entry in entries:
            self._left.setdefault((entry.serial, entry.genes), []).append(entry)
            self._outlooks[entry.generation] = entry.progress, entry.budget

    def __bool__(self) -> bool:
        return bool(self._left)

    def begin(self, run: Search) -> None:
        """Let a generation see the budget that it saw before, so that it breeds the same."""
        ctx = run.context
        ctx.progress, ctx.budget = self._outlooks.get(ctx.generation, (ctx.progress, ctx.budget))

    def answer(self, run: Search, trials: Trials) -> None:
        """Answer what is known of a batch."""
        found, genes = {}, trials.genes.astype(self._layout["dtype"], copy=False)
        for row in trials.waiting().tolist():
            if entries := self._left.get(key := (trials.first + row, genes[row].tobytes())):
                found[row] = entries.pop().answer(run.context.objectives)
                if not entries:
                    del self._left[key]
        if found:
            run.answer(list(found), list(found.values()))
        goes_on = getattr(run.algorithm, "eager", False) and trials.done.any()
        if trials.missing and not goes_on:  # New evaluations are about to be spent.
            self.give_up(run)

    def give_up(self, run: Search) -> None:
        """Credit the run with every entry that is left."""
        if left := sorted(entry for entries in self._left.values() for entry in entries):
            self._left = {}
            genes = unpack([entry.genes for entry in left], self._layout)
            run.credit(genes, [entry.answer(run.context.objectives) for entry in left])
