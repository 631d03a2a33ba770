"""Ask and tell: a run whose evaluations the caller makes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from panmix._evaluators import decode
from panmix._limits import Limits
from panmix._protocols import Algorithm, Genome, Steps
from panmix._scores import Score
from panmix._search import Search
from panmix._setup import Setup
from panmix._snapshot import Snapshot
from panmix._trials import Trials
from panmix.arrays import Genes, Indices


class Run(Search):
    """Hands out candidates and takes their scores, in parts and in any order.

    The arguments are those of `minimize`, and `resume`, a snapshot to go on from.
    """

    def __init__(
        self,
        genome: Genome,
        algorithm: Algorithm | None = None,
        *,
        maximize: bool = False,
        evaluations: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
        target: float | None = None,
        patience: int | None = None,
        objectives: int = 1,
        start: Any = None,
        seed: int | None = None,
        plugins: Iterable[object] = (),
        resume: Snapshot | None = None,
    ) -> None:
        # A snapshot is the state when this generation began, and its batches with their scores.
        self._mark: Snapshot | None = None
        self._told: list[tuple[Genes, Trials]] = []
        self._replay: list[dict[str, Any]] = []
        self._outlook: tuple[float, int | None] | None = None
        self._asked = np.empty(0, np.intp)
        limits = Limits(evaluations, generations, seconds, target, patience)
        super().__init__(
            Setup(genome, algorithm, maximize, objectives, seed, start, limits), plugins
        )
        if resume is not None:
            self.restore(resume)

    @property
    def done(self) -> bool:
        """Whether a limit has been met."""
        return self.advance() is None

    def ask(self, n: int | None = None) -> tuple[Indices, Any]:
        """Give the ids and the decoded batch of up to `n` candidates not handed out before.

        Both are empty when the run is over, or when it waits for scores that are still out.
        """
        if n is not None and (not isinstance(n, int | np.integer) or n < 1):
            raise ValueError(f"ask's n must be a whole number of at least 1, or None, got {n!r}")
        if (trials := self.advance()) is None:
            nobody = self.genome.sample(1, np.random.default_rng(0))[:0]
            return np.empty(0, np.intp), self.genome.decode(nobody)
        rows = trials.waiting()[:n][: self._allowance(trials)]
        trials.held[rows] = True
        self._asked = np.concatenate([self._asked, rows])
        return rows + trials.first, decode(self.genome, trials.genes.take(rows, 0))

    def tell(self, ids: ArrayLike, scores: Any) -> None:
        """Give the scores of candidates, or the score of a single id. A refusal changes nothing."""
        numbers = np.asarray(ids)
        if not numbers.ndim:
            numbers, scores = numbers[None], [scores]
        if not numbers.size:
            return
        if numbers.dtype.kind not in "iu" or numbers.ndim > 1:
            raise ValueError(f"tell's ids must be those that ask gave, got {ids!r:.200}")
        if (trials := self.advance()) is None:
            raise ValueError(f"the run is over ({self.stop_reason}), and takes no more scores")
        rows = numbers.astype(np.intp) - trials.first
        known = (rows >= 0) & (rows < len(trials.done))
        known[known] = ~trials.done[rows[known]]
        if not known.all() or len(set(rows.tolist())) < len(rows):
            raise ValueError(f"of the ids {numbers}, some are unknown or have been told already")
        # After a resume, ids that the earlier run handed out are good without being asked again.
        allowance = self._allowance(trials)
        if allowance is not None and np.count_nonzero(~trials.held[rows]) > allowance:
            raise ValueError(f"of the ids {numbers}, some were not asked for and exceed the budget")
        self.answer(rows, scores)
        if not trials.missing or self.evaluations == self.limits.evaluations:
            self.advance()

    def snapshot(self) -> Snapshot:
        """Freeze the run at any moment. Candidates that are out will be handed out again."""
        if self._mark is None or self.between_steps:
            return self._freeze(self._dump() | {"told": self._replay, "outlook": self._outlook})
        outlook = self.context.progress, self.context.budget
        told = [_answers(*batch) for batch in self._told] + self._replay
        return self._freeze(self._mark.state() | {"told": told, "outlook": outlook})

    def restore(self, snapshot: Snapshot, seconds: float = 0.0) -> None:
        super().restore(snapshot, seconds)
        state = snapshot.state()
        self._replay, self._outlook = state.get("told", []), state.get("outlook")

    def _allowance(self, trials: Trials) -> int | None:
        if self.limits.evaluations is None:
            return None
        self._asked = self._asked[~trials.done[self._asked]]
        return self.limits.evaluations - self.evaluations - len(self._asked)

    def _begin_step(self) -> Steps:
        self._mark, self._told = Snapshot.of(self._dump()), []
        steps = super()._begin_step()
        if self._outlook is not None:  # The generation is replayed as it was, under any limits.
            (self.context.progress, self.context.budget), self._outlook = self._outlook, None
        return steps

    def _propose(self, genes: Genes) -> None:
        if self._replay:
            genes = self._as_saved(genes)
        super()._propose(genes)
        if (trials := self.trials) is None:
            return
        self._told.append((genes.copy(), trials))  # An algorithm may fill its array again.
        self._asked = self._asked[:0]
        if self._replay:
            told = self._replay.pop(0)
            for free in (False, True):
                new = (told["free"] == free) & ~trials.done[told["rows"]]
                if new.any():
                    score = Score(told["values"][new], told["constraints"][new])
                    self.answer(told["rows"][new], score, free=free)

    def _as_saved(self, genes: Genes) -> Genes:
        """Scores and ids belong to the saved candidates, even if breeding has changed since."""
        saved: Genes = self._replay[0].get("genes", genes)
        if saved.shape != genes.shape:
            self.stop("error")
            raise ValueError(
                f"the saved run had a batch of the shape {saved.shape} where this one has "
                f"{genes.shape}: resume with the algorithm and the library versions that it had"
            )
        return saved


def _answers(genes: Genes, trials: Trials) -> dict[str, Any]:
    rows = np.flatnonzero(trials.done)
    limits = np.empty((len(rows), 0)) if trials.constraints is None else trials.constraints[rows]
    return {
        "genes": genes,
        "rows": rows,
        "free": trials.free[rows],
        "values": trials.values[rows],
        "constraints": limits,
    }
