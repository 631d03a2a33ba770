"""Answering points that were evaluated before."""

from __future__ import annotations

from hashlib import blake2b
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix import Context, Run, Score, Trials, hookimpl, walk
from panmix.arrays import Genes, Rows
from panmix.fields import whole
from panmix.protocols import Reevaluating, provides
from panmix.traits import Canonical
from panmix_store._answers import as_scores, is_numeric, table

_KEY = np.dtype("V16")


@frozen
class Cache:
    """Memoisation: evaluates no point twice, for an objective that gives each point one score.

    Answers from the cache cost nothing of the budget, and a run that finds nothing new ends as
    "exhausted". Failures and extras are remembered too, and two codings of one individual are one
    point. A look-up takes a microsecond or two, more than the cheapest objectives. The cache lasts
    for one run, and is part of its snapshots.

    Args:
        size: How many points it holds before the oldest are forgotten. Each takes about 200 bytes,
            and its extras.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> panmix.maximize(sum, Bits(3), generations=20, seed=1, plugins=[Cache()]).evaluations
    8
    """

    size: int = field(default=1_000_000, validator=whole())

    @hookimpl
    def run_started(self, run: Run) -> None:
        if any(provides(part, Reevaluating) and part.reevaluate for part in walk(run.algorithm)):
            raise ValueError(
                "a Cache would undo reevaluate=True, and cannot serve workers that breed: "
                "leave it out"
            )
        if run.context.noisy:
            raise ValueError(
                "a Cache would keep one lucky score of a noisy objective: leave it out"
            )
        if sum(isinstance(plugin, Cache) for plugin in run.plugins) > 1:
            raise ValueError("a run takes one Cache, got several")
        run.plug(_Lookup(_Memory(self.size, run.context.child("cache"))))


class _Memory:
    """A ring of keys and answers in the context's state, and an index that is made from it."""

    def __init__(self, size: int, ctx: Context) -> None:
        self._size, self._ctx = size, ctx

    @property
    def index(self) -> dict[bytes, int]:
        state, scratch = self._ctx.state, self._ctx.scratch
        if scratch.get("of") is not state:  # It is new, or a snapshot was restored.
            self._size = state.setdefault("size", self._size)
            keys = state["keys"][: state["added"]].tolist() if "keys" in state else []
            scratch.update(of=state, index={key: place for place, key in enumerate(keys)})
        index: dict[bytes, int] = scratch["index"]
        return index

    def keys(self, genes: Genes) -> list[bytes]:
        """Digests of the canonical form, or else of the decoded numbers, or else of the genes."""
        genome, state = self._ctx.genome, self._ctx.state
        # A restored cache goes on with the kind of key that it began with.
        if provides(genome, Canonical) and state.setdefault("canonical", "keys" not in state):
            points = genome.canonical(genes)
        else:
            points = x if is_numeric(x := genome.decode(genes)) else genes
        return [blake2b(point.tobytes(), digest_size=_KEY.itemsize).digest() for point in points]

    def scores(self, places: list[int]) -> Score | list[Score]:
        state = self._ctx.state
        extras = state.get("extras", {})
        return as_scores(state["answers"][places], self._ctx.objectives, map(extras.get, places))

    def add(self, new: dict[bytes, int], trials: Trials) -> None:
        """Remember the rows of a batch, by their keys."""
        index, state, size = self.index, self._ctx.state, self._size
        keys, rows = list(new)[-size:], list(new.values())[-size:]
        answers = table(trials, rows)
        added = state.get("added", 0)
        self._make_room(min(added + len(keys), size), answers.shape[1])
        turns = np.arange(added, added + len(keys))
        places = turns % size
        for key in state["keys"][places[turns >= size]].tolist():
            del index[key]
        index.update(zip(keys, places.tolist(), strict=True))
        state["keys"][places] = np.frombuffer(b"".join(keys), _KEY)
        state["answers"][places, : answers.shape[1]] = answers
        state["added"] = added + len(keys)
        if trials.extras or "extras" in state:
            extras: dict[int, Any] = state.setdefault("extras", {})
            extras.update(zip(places.tolist(), map(trials.extras.get, rows), strict=True))

    def _make_room(self, rows: int, width: int) -> None:
        """Double the arrays as they fill. They widen when the first constraints arrive."""
        state = self._ctx.state
        keys = state.setdefault("keys", np.empty(0, _KEY))
        answers = state.setdefault("answers", np.empty((0, width)))
        if rows > len(keys) or width > answers.shape[1]:
            more = min(2 * rows, self._size) - len(keys) if rows > len(keys) else 0
            margins = (0, more), (0, max(width - answers.shape[1], 0))
            state["keys"] = np.concatenate([keys, np.zeros(more, _KEY)])
            state["answers"] = np.pad(answers, margins, constant_values=np.nan)


class _Lookup:
    """The hooks of one run's cache."""

    def __init__(self, memory: _Memory) -> None:
        self._memory = memory
        self._trials: Trials | None = None
        self._new: dict[bytes, int] = {}  # The first row of each point that was not known.
        self._duplicates: dict[int, list[int]] = {}  # For such a row, the others that wait for it.

    @hookimpl
    def batch_proposed(self, run: Run, trials: Trials) -> None:
        self.generation_ended()
        self._trials, index = trials, self._memory.index
        known, places = [], []
        for row, key in enumerate(self._memory.keys(trials.genes)):
            if key in index:
                known.append(row)
                places.append(index[key])
            elif (first := self._new.setdefault(key, row)) != row:
                self._duplicates.setdefault(first, []).append(row)
                trials.held[row] = True
        if known:
            run.answer(known, self._memory.scores(places), free=True)

    @hookimpl
    def batch_answered(self, run: Run, trials: Trials, rows: Rows) -> None:
        if self._duplicates:
            firsts = range(len(trials.done))[rows] if isinstance(rows, slice) else rows
            pairs = [(row, same) for row in firsts for same in self._duplicates.pop(row, ())]
            if pairs:
                sources, duplicates = np.array(pairs).T
                extras = map(trials.extras.get, sources.tolist())
                scores = as_scores(table(trials, sources), run.context.objectives, extras)
                run.answer(duplicates, scores, free=True)

    @hookimpl
    def answered_late(self, trials: Trials) -> None:
        keys, index = self._memory.keys(trials.genes), self._memory.index
        if new := {key: row for row, key in enumerate(keys) if key not in index}:
            self._memory.add(new, trials)

    @hookimpl(tryfirst=True)  # Before a store takes its snapshot.
    def generation_ended(self) -> None:
        """Remember the last batch in the order of its rows, whatever order they finished in."""
        if self._trials is not None:
            done, index = self._trials.done.tolist(), self._memory.index
            if new := {k: row for k, row in self._new.items() if done[row] and k not in index}:
                self._memory.add(new, self._trials)
        self._trials, self._new, self._duplicates = None, {}, {}
