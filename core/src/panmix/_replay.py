"""Giving a resumed run the scores that arrived after its snapshot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from panmix._scores import Failure, Score
from panmix._trials import Trials
from panmix.arrays import Genes


class Evaluation(NamedTuple):
    """A candidate of a saved run, which a resumed run need not evaluate again.

    Args:
        serial: Its place among all that the algorithm proposed, from 0.
        genes: Those of the one individual.
        score: With the constraints in the columns of the run's `Layout`. None if it is still out.
        generation: The one that proposed it.
        progress: The `Context.progress` that this generation saw.
        budget: The `Context.budget` that it saw.
        free: Whether it was answered without an evaluation.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> run = panmix.Run(Bits(3), evaluations=9, seed=1)
    >>> run.restore(run.snapshot(), since=[Evaluation(0, np.ones(3, bool), Score(-7.0))])
    >>> run.done, run.evaluations, run.result().value
    (False, 1, -7.0)
    """

    serial: int
    genes: Genes
    score: Score | Failure | None
    generation: int = 0
    progress: float = 0.0
    budget: int | None = None
    free: bool = False


class Replay:
    """An evaluation answers only the very candidate that it was: the same serial and genes."""

    def __init__(self, evaluations: Iterable[Evaluation] = ()) -> None:
        self.left: dict[tuple[int, bytes], list[Evaluation]] = {}
        self.outlooks: dict[int, tuple[float, int | None]] = {}
        for evaluation in evaluations:
            twins = self.left.setdefault((evaluation.serial, evaluation.genes.tobytes()), [])
            # One that was out, and has been told since, is no longer out.
            twins[:] = [e for e in (*twins, evaluation) if e.score is not None] or [evaluation]
            self.outlooks[evaluation.generation] = evaluation.progress, evaluation.budget

    def __iter__(self) -> Iterator[Evaluation]:
        return (evaluation for twins in self.left.values() for evaluation in twins)

    def take(self, trials: Trials) -> dict[int, Evaluation]:
        """Remove those that are rows of this batch, and give them by row."""
        found = {}
        dtype = next(iter(self)).genes.dtype
        for row, genes in enumerate(trials.genes.astype(dtype, copy=False)):
            if twins := self.left.get(key := (trials.first + row, genes.tobytes())):
                found[row] = twins.pop()
                if not twins:
                    del self.left[key]
        return found


def evaluations_of(trials: Trials, genes: Genes, outlook: tuple[Any, ...]) -> Iterator[Evaluation]:
    """The rows of a batch. `outlook` is the generation with its progress and budget."""
    for row, (done, free) in enumerate(np.column_stack([trials.done, trials.free]).tolist()):
        score = trials.score(row) if done else None
        yield Evaluation._make((trials.first + row, genes[row], score, *outlook, free))


def packed(evaluations: Iterable[Evaluation]) -> list[tuple[Any, ...]]:
    """In the types that a snapshot holds."""
    return [(*e[:2], _plain(e.score), *e[3:]) for e in evaluations]


def unpacked(rows: list[tuple[Any, ...]]) -> list[Evaluation]:
    """The inverse of `packed`."""
    return [Evaluation._make((*row[:2], _score(row[2]), *row[3:])) for row in rows]


def _plain(score: Score | Failure | None) -> Any:
    if isinstance(score, Score):
        return score.objectives, score.constraints, score.extras
    return score and str(score.reason)


def _score(plain: Any) -> Score | Failure | None:
    if isinstance(plain, tuple):
        return Score(plain[0], plain[1], extras=plain[2])
    return None if plain is None else Failure(plain)
