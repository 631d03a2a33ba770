"""Ask and tell: handing out a loop's candidates under ids, and taking their scores back."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from panmix._loop import Loop
from panmix._scores import ScoreError
from panmix._trials import Trials
from panmix.arrays import Genes, Indices


def ask(loop: Loop, n: int | None) -> tuple[Indices, Genes]:
    """The ids and the genes of up to `n` candidates."""
    if n is not None and (not isinstance(n, int | np.integer) or n < 1):
        raise ValueError(f"ask's n must be a whole number of at least 1, or None, got {n!r}")
    if (trials := loop.advance()) is None:
        nobody = loop.state.context.genome.sample(1, np.random.default_rng(0))[:0]
        return np.empty(0, np.intp), nobody
    rows = trials.waiting()[:n][: _allowance(loop)]
    trials.held[rows] = True
    loop.out.update((ids := rows + trials.first).tolist())
    return ids, trials.genes.take(rows, 0)


def tell(loop: Loop, ids: ArrayLike, scores: Any) -> None:
    """Enter scores before any limit is looked at: they have been paid for."""
    numbers = np.asarray(ids)
    if not numbers.ndim:
        numbers, scores = numbers[None], [scores]
    if not numbers.size:
        return
    if numbers.dtype.kind not in "iu" or numbers.ndim > 1:
        raise ValueError(f"tell's ids must be those that ask gave, got {ids!r:.200}")
    if loop.replaying or not (loop.trials or loop.state.late):
        loop.advance()
    _check_ids(loop, numbers.tolist())
    try:
        _enter(loop, numbers.astype(np.intp), scores)
    except ScoreError as error:
        whose = "" if error.place is None else f"for the id {numbers[error.place]}: "
        raise ScoreError(f"{whose}{error}") from None
    spent = loop.state.evaluations == loop.state.limits.evaluations
    if loop.trials is not None and (spent or not loop.trials.missing):
        loop.advance()


def _allowance(loop: Loop) -> int | None:
    """How many more may be handed out."""
    budget = loop.state.limits.evaluations
    return budget and max(budget - loop.state.evaluations - len(loop.out), 0)


def _check_ids(loop: Loop, ids: list[int]) -> None:
    """After a resume, ids that the earlier run handed out are good without being asked again."""
    unasked, trials = set(ids).difference(loop.out, loop.state.late), loop.trials
    if unasked and loop.stop_reason:
        raise ValueError(f"the run is over ({loop.stop_reason}), and {sorted(unasked)} are not out")
    waiting = (trials.waiting() + trials.first).tolist() if unasked and trials else ()
    if len(set(ids)) < len(ids) or unasked.difference(waiting):
        raise ValueError(f"of the ids {ids!r:.200}, some are unknown or have been told already")
    if (allowance := _allowance(loop)) is not None and len(unasked) > allowance:
        raise ValueError(f"of the ids {ids!r:.200}, some were not asked for and exceed the budget")


def _enter(loop: Loop, ids: Indices, scores: Any) -> None:
    state, trials = loop.state, loop.trials
    if state.late and (late := np.isin(ids, list(state.late))).any():
        read = Trials(ids, 0, state.context.objectives)
        state.enter(read, slice(None), scores, free=True)  # All are read before any is counted.
        for place in np.flatnonzero(late).tolist():
            loop.answer_late(ids.item(place), read.score(place))
        ids, scores = ids[~late], list(map(read.score, np.flatnonzero(~late).tolist()))
    if trials is not None and len(ids):
        loop.out.difference_update(ids.tolist())
        try:
            loop.answer(rows := ids - trials.first, scores)
        except ScoreError:
            loop.out.update(ids[trials.held[rows]].tolist())
            raise
