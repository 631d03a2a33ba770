"""A run, as its caller and its plugins see it."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Iterable
from threading import RLock
from typing import Any, Generic

from numpy.typing import ArrayLike

from panmix._asking import ask, tell
from panmix._batches import decode
from panmix._components import Algorithm, Evaluator
from panmix._enclosing import note_asker
from panmix._genome import Genome, X
from panmix._hooks import Plugins
from panmix._identity import check_problem, identity, replayable_algorithm
from panmix._known import admitted, read_known
from panmix._layout import Layout
from panmix._limits import Limits
from panmix._loop import Loop
from panmix._population import Population
from panmix._replay import Evaluation, packed, unpacked
from panmix._result import Result
from panmix._setup import Objectives, Setup
from panmix._snapshot import Snapshot
from panmix._state import State
from panmix._trials import Trials
from panmix.arrays import Genes, Indices, Rows
from panmix.fields import as_tuple


class Run(Generic[X]):
    """An optimisation run. Drive it by ask and tell; `minimize` makes one, and plugins see it.

    It hands out candidates and takes their scores in parts, in any order and from any thread.

    Args:
        genome: The search space.
        algorithm: Such as a `GA`. None takes the installed default for the genome.
        maximize: Whether higher values are better.
        evaluations: The most candidates to score, kept exactly.
        generations: Rounds of breeding after the first population.
        seconds: Wall time. Candidates that are out by then can still be told.
        target: Stop after the batch in which a feasible value is this good.
        patience: Stop after this many generations in which no objective's best improved.
        objectives: How many values a score has, their names, or a dict of names and directions
            such as `{"mass": "min", "life": "max"}`.
        start: An individual or several, or a data frame of them, to be handed out first.
        known: Points whose scores you have: a result, solutions, a store that was read, or a pair
            (x, scores). The search starts from them, and they cost no evaluations.
        seed: Makes the run repeatable. Without it, the result tells which was used.
        noisy: Whether the objective gives another score each time. If so, finalists are raced and
            the result is a mean. With None a default finds out, and any other algorithm does not.
        workers: How many candidates you can score at once, for the default algorithm to plan by.
        plugins: Objects with hooks, such as a store or an observer.
        resume: A snapshot to go on from.
        objective: The evaluator that `minimize` drives the run with. Leave it out.

    Attributes:
        limits: The stopping criteria.
        context: The root of the components' contexts.

    >>> from panmix_binary import Bits
    >>> run = Run(Bits(20), maximize=True, evaluations=500, seed=1)
    >>> while not run.done:
    ...     ids, x = run.ask()
    ...     run.tell(ids, x.sum(axis=1))
    >>> run.result().value
    20.0
    """

    def __init__(
        self,
        genome: Genome[X],
        algorithm: Algorithm | None = None,
        *,
        maximize: bool = False,
        evaluations: int | None = None,
        generations: int | None = None,
        seconds: float | None = None,
        target: float | None = None,
        patience: int | None = None,
        objectives: Objectives = 1,
        start: Any = None,
        known: Any = None,
        seed: int | None = None,
        noisy: bool | None = None,
        workers: int = 1,
        plugins: Iterable[object] = (),
        resume: Snapshot | None = None,
        objective: Evaluator | None = None,
    ) -> None:
        limits = Limits(evaluations, generations, seconds, target, patience)
        problem = genome, algorithm, maximize, objectives
        setup = Setup(*problem, seed, workers, noisy, start, limits, objective)
        self._setup, self._plugins, self._lock = setup, Plugins(self, as_tuple(plugins)), RLock()
        self.genome, self.objective, self.limits = genome, objective, setup.pick_limits()
        self.context = context = setup.new_context()
        self._when_freed = weakref.ref(self, lambda _: context._dissolve())
        self._state = state = State(context, self.limits, setup.pick_plan())
        if known is not None:
            points, layout = read_known(known, genome, setup.example, context.layout)
            state.know(admitted(points, genome, setup.algorithm), layout)
        self._choice = setup.pick_algorithm(self._plugins.hook, state.plan)
        self._loop = Loop(state, self._choice.wrapped, self._plugins, asked=objective is None)
        # It is needed in mid-run only under ask and tell. A plain component may change by then.
        self._identity = identity(setup, self._choice) if objective is None else None
        state.set_clock(0.0)
        self._listen()
        try:
            self._plugins.call("run_started")
            if resume is not None:
                self.restore(resume)
            if self.replaying and objective is None:
                self.advance()
        except BaseException:
            self.stop("error")
            raise

    @property
    def algorithm(self) -> Algorithm:
        """The one given, or the default."""
        return self._choice.algorithm

    @property
    def trials(self) -> Trials | None:
        """The batch that waits for scores."""
        return self._loop.trials

    @property
    def stop_reason(self) -> str | None:
        """None until the run is over."""
        return self._loop.stop_reason

    @property
    def replaying(self) -> bool:
        """Whether the scores that arrive are those of a saved run."""
        return self._loop.replaying

    @property
    def seed(self) -> int:
        """The one given, or a fresh one."""
        return int(self._state.seed)

    @property
    def evaluations(self) -> int:
        """How many have been spent."""
        return self._state.evaluations

    @property
    def generations(self) -> int:
        """Completed rounds of breeding after the first population."""
        return max(self._state.steps - 1, 0)

    @property
    def seconds(self) -> float:
        """How long the run has taken, with the time before any snapshot that it resumed."""
        return self._state.seconds

    @property
    def population(self) -> Population | None:
        """The last complete one."""
        return self._state.population

    @property
    def best(self) -> Population | None:
        """The best individual of the batches that are complete."""
        return self._state.record.best

    @property
    def failures(self) -> int:
        """How many evaluations in the complete batches gave no score."""
        return self._state.record.failures

    @property
    def plugins(self) -> list[object]:
        """Those that take part in this run."""
        return list(self._plugins)

    @property
    def between_steps(self) -> bool:
        """Whether no generation is under way or left to replay, so that any run can be frozen."""
        return self._loop.step is None and not self.replaying

    @property
    def done(self) -> bool:
        """Whether a limit has been met."""
        return self.advance() is None

    def ask(self, n: int | None = None) -> tuple[Indices, Any]:
        """Give the ids and the decoded batch of candidates that were not handed out before.

        Both are empty when the run is over, or when it waits for scores that are still out.

        Args:
            n: The most to give. None gives all that the algorithm has ready.
        """
        with self._lock:
            ids, genes = ask(self._loop, n)
            note_asker(self._loop, sys._getframe().f_back)
            return ids, decode(self.genome, genes)

    def tell(self, ids: ArrayLike, scores: Any) -> None:
        """Give the scores of candidates, also after the run has ended. A refusal changes nothing.

        Args:
            ids: As `ask` gave them, or a single one.
            scores: One for each id, as an objective or a `Batch` would return them.
        """
        with self._lock:
            tell(self._loop, ids, scores)

    def result(self) -> Result[X]:
        """What has been found so far."""
        with self._lock:
            facts = {"stop_reason": self.stop_reason, "algorithm": self.algorithm}
            return self._state.result(self.trials, **facts)

    def stop(self, reason: str = "stopped") -> None:
        """End the run now, keeping every score so far.

        Args:
            reason: Becomes the `stop_reason`.
        """
        with self._lock:
            self._loop.stop(reason)

    def snapshot(self) -> Snapshot:
        """Freeze the run. Candidates that are out will be handed out again.

        Under ask and tell this works at any moment, and under `minimize` when `between_steps`.
        """
        with self._lock:
            loop = self._loop
            if self.between_steps:
                state, since = self._state.dump(), []
            elif loop.journal is not None:
                state, since = loop.journal.checkpoint.state(), [*loop.journal, *loop.replay]
            else:
                raise ValueError("this run can be frozen only between generations")
            self._identity = self._identity or identity(self._setup, self._choice)
            rest = {"identity": self._identity, "since": packed(since)}
            return Snapshot.of(state | self._state.dump_rest() | rest)

    def restore(
        self,
        snapshot: Snapshot,
        seconds: float = 0.0,
        since: Iterable[Evaluation] = (),
        layout: Layout | None = None,
    ) -> None:
        """Go on from a snapshot of the same run, to this run's limits.

        If the algorithm cannot be replayed, as when a default has changed, it starts afresh from
        the best individuals, and every evaluation still counts. One that you changed is refused.

        Args:
            snapshot: Of a run with the same genome, goal, seed and algorithm.
            seconds: How long the run has taken, if longer than the snapshot says.
            since: The evaluations that were made after the snapshot, in their order.
            layout: That of their scores, if the snapshot was taken before the first.
        """
        if self._state.steps or not self.between_steps:
            raise ValueError("a snapshot can be restored only before the run has begun")
        saved = snapshot.state()
        check_problem(self._setup, saved)
        self._choice, replays = replayable_algorithm(self._setup, self._plugins.hook, saved)
        self._state.load(saved, layout or Layout(*saved["layout"]))
        self._state.set_clock(max(saved["seconds"], seconds))
        self._identity = identity(self._setup, self._choice)
        self._loop.resume(self._choice.wrapped, [*unpacked(saved["since"]), *since], replays)

    def advance(self) -> Trials | None:
        """Run the algorithm until it needs scores, or give None when the run is over."""
        with self._lock:
            return self._loop.advance()

    def answer(self, rows: Rows, scores: Any, *, free: bool = False) -> None:
        """Score rows of `trials`, as an evaluator or a plugin does.

        Args:
            rows: Their positions in the batch.
            scores: One for each row.
            free: Whether they are known without an evaluation, so that they cost no budget.
        """
        self._loop.answer(rows, scores, free)

    def credit(self, genes: Genes, scores: Any) -> None:
        """Count evaluations that the algorithm did not ask for. They may become the best.

        Args:
            genes: The individuals.
            scores: One for each.
        """
        self._state.credit(genes, scores)
        if self._loop.journal is not None:
            self._loop.journal.expire()

    def plug(self, plugin: object) -> None:
        """Let a plugin hear the hooks from now on. Hooks that nobody hears cost nothing.

        Args:
            plugin: An object with methods marked `@hookimpl`.
        """
        self._plugins.add(plugin)
        self._listen()

    def _listen(self) -> None:
        heard = self._plugins.heard & {"batch_proposed", "batch_answered"}
        self.context.needs_genes = bool(heard) or self.objective is None
        if self.limits.seconds or "batch_answered" in self._plugins.heard:
            self.context.latency = min(self.context.latency, 0.001)
