"""Answering points that were evaluated before."""

from __future__ import annotations

from hashlib import blake2b

import numpy as np
from attrs import field, frozen

from panmix import Context, Run, Trials, describe, hookimpl
from panmix.arrays import Floats, Genes, Rows
from panmix.fields import whole
from panmix_store._answers import as_score, is_numeric, table

_KEY = np.dtype("V16")


@frozen
class Cache:
    """Evaluates no point twice, for an objective that always gives a point the same score.

    Answers from the cache cost nothing of the budget, and a run that finds nothing new ends as
    "exhausted". Failures are remembered too. A look-up takes a microsecond or two, more than the
    cheapest objectives. The cache lasts for one run, and is part of its snapshots.

    Attributes:
        size: How many points it holds, at about 200 bytes each, before the oldest are forgotten.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> panmix.maximize(sum, Bits(3), generations=20, seed=1, plugins=[Cache()]).evaluations
    8
    """

    size: int = field(default=1_000_000, validator=whole())

    @hookimpl
    def run_started(self, run: Run) -> None:
        if "reevaluate=True" in describe(run.algorithm):
            raise ValueError("a Cache would undo reevaluate=True: leave one of them out")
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

    @property
    def answers(self) -> Floats:
        answers: Floats = self._ctx.state["answers"]
        return answers

    def add(self, keys: list[bytes], answers: Floats) -> None:
        index, state, size = self.index, self._ctx.state, self._size
        keys, answers = keys[-size:], answers[-size:]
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
        self._twins: dict[int, list[int]] = {}  # For such a row, the others that wait for it.

    @hookimpl
    def batch_proposed(self, run: Run, trials: Trials) -> None:
        self.generation_ended()
        self._trials, index = trials, self._memory.index
        known, places = [], []
        for row, key in enumerate(_keys(run.genome.decode(trials.genes), trials.genes)):
            if key in index:
                known.append(row)
                places.append(index[key])
            elif (first := self._new.setdefault(key, row)) != row:
                self._twins.setdefault(first, []).append(row)
                trials.held[row] = True
        if known:
            score = as_score(self._memory.answers[places], run.context.objectives)
            run.answer(known, score, free=True)

    @hookimpl
    def batch_answered(self, run: Run, trials: Trials, rows: Rows) -> None:
        if self._twins:
            firsts = range(len(trials.done))[rows] if isinstance(rows, slice) else rows
            pairs = [(row, twin) for row in firsts for twin in self._twins.pop(row, ())]
            if pairs:
                sources, twins = np.array(pairs).T
                score = as_score(table(trials, sources), run.context.objectives)
                run.answer(twins, score, free=True)

    @hookimpl(tryfirst=True)  # Before a store takes its snapshot.
    def generation_ended(self) -> None:
        """Remember the last batch in the order of its rows, whatever order they finished in."""
        if self._trials is not None:
            done = self._trials.done.tolist()
            if new := {key: row for key, row in self._new.items() if done[row]}:
                self._memory.add(list(new), table(self._trials, list(new.values())))
        self._trials, self._new, self._twins = None, {}, {}


def _keys(x: object, genes: Genes) -> list[bytes]:
    """Digests of what the objective sees, as different genes may decode alike; or of the genes."""
    points = x if is_numeric(x) else genes
    return [blake2b(point.tobytes(), digest_size=_KEY.itemsize).digest() for point in points]
