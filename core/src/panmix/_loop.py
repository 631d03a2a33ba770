"""The loop inside a run: stepping the algorithm, and replaying what a saved run already knows."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np

from panmix._components import Algorithm, Steps
from panmix._hooks import Plugins
from panmix._journal import Journal
from panmix._nesting import Nested
from panmix._population import Population
from panmix._replay import Evaluation, Replay
from panmix._state import State
from panmix._trials import Trials
from panmix.arrays import Genes, Rows
from panmix.protocols import Eager


class Loop:
    """Takes a state from one batch to the next, and tells the plugins.

    Attributes:
        step: The algorithm's generator for the generation under way, or None.
        trials: The batch that waits for scores, or None.
        out: The ids in it that were asked for and not yet told.
        journal: Under ask and tell, what has happened since the last checkpoint.
        replay: The evaluations of a saved run that have not been given back yet.
    """

    def __init__(self, state: State, algorithm: Algorithm, plugins: Plugins, asked: bool) -> None:
        self.state, self._plugins, self._asked = state, plugins, asked
        self.nested = Nested(algorithm, state.context.child("algorithm"))
        self.step: Steps | None = None
        self.trials: Trials | None = None
        self.stop_reason: str | None = None
        self.out: set[int] = set()
        self.journal: Journal | None = None
        self.replay, self.replaying = Replay(), False

    def advance(self) -> Trials | None:
        """Run the algorithm until it needs scores, or give None when the run is over."""
        state = self.state
        while self.stop_reason is None:
            reply: Any = None
            if (trials := self.trials) is not None and trials.ready:
                reply, self.trials = state.settle(trials), None
            elif reason := state.limit_met(between_steps=self.step is None):
                self.stop(reason)
                break
            elif trials is not None:
                return trials
            try:
                genes = (self.step or self._begin_step()).send(reply)
            except StopIteration as end:
                population = end.value
            else:
                # A step that has only begun was let through by the check above.
                if reply is None or not state.limit_met(between_steps=False):
                    self._propose(genes)
                continue
            state.end_step(population)
            self.step = None
            self._plugins.call("generation_ended")
        return None

    def answer(self, rows: Rows, scores: Any, free: bool = False) -> None:
        if (trials := self.trials) is None:
            raise ValueError("no candidates are waiting for scores")
        self.state.enter(trials, rows, scores, free)
        self._plugins.call("batch_answered", trials, rows)

    def answer_late(self, serial: int, score: Any) -> None:
        """Count the score of a candidate that the algorithm no longer waits for."""
        trials = self.state.credit(self.state.late.pop(serial)[None], [score], serial)
        if self.journal is not None:
            self.journal.add(trials, self.state.context)
        self._plugins.call("answered_late", trials)

    def stop(self, reason: str) -> None:
        if self.stop_reason is None:
            self.stop_reason = reason
            self._abandon_step()
            self._credit(self.replay)
            self._plugins.call("run_ended")

    def resume(self, algorithm: Algorithm, since: list[Evaluation], replays: bool) -> None:
        """Go on from a state that has just been loaded, and from the evaluations since."""
        late = set(self.state.late)
        self.nested = Nested(algorithm, self.nested.ctx)
        self.replay = Replay(e for e in since if e.serial not in late)
        self.replaying = bool(self.replay.left)
        self._credit([e for e in since if e.serial in late])
        self._open_journal()
        if not replays:
            self._start_over("was made by another release of its algorithm")

    def _open_journal(self) -> None:
        if self._asked:
            self.journal = Journal(self.state.dump())

    def _begin_step(self) -> Steps:
        state, ctx = self.state, self.state.context
        if self._asked and not self.replaying and (self.journal is None or self.journal.expired):
            self._open_journal()
        state.begin_step()
        if self.replaying:  # The generation breeds as it did, under any limits.
            outlook = ctx.progress, ctx.budget
            ctx.progress, ctx.budget = self.replay.outlooks.get(ctx.generation, outlook)
        self._plugins.call("generation_began")
        if state.population is None or state.known is not None:
            self.step = self.nested.start()
        else:
            self.step = self.nested.step(state.population)
        return self.step

    def _propose(self, genes: Genes) -> None:
        """Offer a batch to the plugins, then answer what is known of it. Any may stop the run."""
        state = self.state
        self.trials = trials = state.propose(genes)
        trials.eager = not self._asked and state.context.shared.get(Eager) is genes
        if self.journal is not None:
            self.journal.add(trials, state.context)
        self._plugins.call("batch_proposed", trials)
        if state.known and self.trials is trials and (known := state.recall(trials)):
            self.answer(list(known), list(known.values()), free=True)
        if self.replaying and self.trials is trials:
            self._replay_batch(trials)

    def _replay_batch(self, trials: Trials) -> None:
        found = self.replay.take(trials)
        for free in (False, True):
            told = {
                row: evaluation.score
                for row, evaluation in found.items()
                if evaluation.score and evaluation.free == free and not trials.done[row]
            }
            if told and self.trials is trials:
                self.answer(list(told), list(told.values()), free)
        if not self.replay.left:
            self.replaying = False
        elif self.trials is trials and not trials.ready:
            self._start_over("takes another course than it did")

    def _start_over(self, cause: str) -> None:
        """Count what cannot be replayed, and let the algorithm start afresh from the best."""
        self._abandon_step()
        self.state.start_over(self._credit(self.replay))
        self.step, self.replay, self.replaying = None, Replay(), False
        self._open_journal()
        logging.getLogger("panmix").warning(
            "the saved run %s: all its %d evaluations count, and the search goes on from the best",
            cause,
            self.state.evaluations,
        )

    def _abandon_step(self) -> None:
        if (trials := self.trials) is not None:
            self.state.late |= {id_: trials.genes[id_ - trials.first].copy() for id_ in self.out}
            self.state.settle(trials)
            self.trials, self.out = None, set()
        if self.step is not None:
            self.step.close()

    def _credit(self, evaluations: Iterable[Evaluation]) -> Population | None:
        """Count saved evaluations, and give them. Those that were still out can be told later."""
        state, paid = self.state, []
        for evaluation in sorted(evaluations, key=lambda evaluation: evaluation.serial):
            if evaluation.score is None:
                state.late[evaluation.serial] = evaluation.genes
                state.proposed = max(state.proposed, evaluation.serial + 1)
            elif not evaluation.free:
                state.late.pop(evaluation.serial, None)
                paid.append(evaluation)
        if not paid:
            return None
        genes, scores = np.stack([e.genes for e in paid]), [e.score for e in paid]
        return state.credit(genes, scores).population(state.context.sign)
