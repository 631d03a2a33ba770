"""A run as plugins see it: the engine, with its result and its snapshots."""

from __future__ import annotations

from typing import Any

import numpy as np

from panmix._engine import Engine
from panmix._evaluators import ObjectiveError
from panmix._result import Result, unpack_best
from panmix._snapshot import Snapshot

_COUNTERS = ("evaluations", "_steps", "_proposed", "_idle", "_width", "_planned", "seed")


class Search(Engine):
    """A run as plugins see it, whether `minimize` drives it or `ask` and `tell`.

    Attributes:
        genome: The search space.
        algorithm: The one given, or the default.
        objective: The evaluator, or None under ask and tell.
        limits: `evaluations`, `generations`, `seconds`, `target` and `patience`, each or None.
        context: The root of the components' contexts.
        seed: The one given, or a fresh one.
        evaluations: How many have been spent.
        population: The last complete one, or None.
        trials: The batch that waits for scores, or None.
        stop_reason: None until the run is over.
    """

    @property
    def between_steps(self) -> bool:
        """Whether no generation is under way, so that `snapshot` can be called."""
        return self._step is None

    def result(self) -> Result:
        """What has been found so far."""
        record, sign, latest = self._record, self.context.sign, self._batch
        if self.trials is not None:
            record = record.copy()
            record.add(latest := self.trials.population(sign))
        if record.best is None:
            if record.failures:
                raise ObjectiveError(f"all {record.failures} evaluations failed: {self._excuse}")
            raise ValueError("there is no result yet: nothing has been evaluated")
        population = self.population or latest or record.best
        unfinished = self.evaluations > record.recorded_evaluations()
        return Result(
            **unpack_best(record.best, self.genome, sign),
            evaluations=self.evaluations,
            failures=record.failures,
            generations=self.generations,
            stop_reason=self.stop_reason,
            seed=self.seed,
            algorithm=self.algorithm,
            history=record.history(sign, record.row(self.evaluations, population) * unfinished),
            genome=self.genome,
            sign=sign,
            population=population,
            latest=(record.best, latest) if latest else (record.best,),
        )

    def snapshot(self) -> Snapshot:
        """Freeze the run between two generations."""
        if not self.between_steps:
            raise ValueError("this run can be frozen only between generations")
        return self._freeze(self._dump())

    def restore(self, snapshot: Snapshot, seconds: float = 0.0) -> None:
        """Go on from a snapshot of the same run, which took at least `seconds`, to these limits."""
        if self._steps or self._step is not None:
            raise ValueError("a snapshot can be restored only before the run has begun")
        state = snapshot.state()
        counters = state["counters"]
        # A default fits itself to the budget, so it is picked for the budget that the run began on.
        algorithm = self._setup.pick_algorithm(self._hook, counters["_planned"])
        self._setup.check_same(algorithm, state["identity"], counters["seed"])
        self.algorithm, self.population = algorithm, state["population"]
        for name in _COUNTERS:
            setattr(self, name, counters[name])
        self.context.rng.bit_generator.state = state["rng"]
        self.context.load(state["context"])
        self.context.starts, self.context.evaluations = state["starts"], self.evaluations
        self._record.load(state["record"], state["history"])
        self._set_clock(max(state["seconds"], seconds))

    def _dump(self) -> dict[str, Any]:
        return {
            "counters": {name: getattr(self, name) for name in _COUNTERS},
            "seconds": self.seconds,
            "rng": self.context.rng.bit_generator.state,
            "context": self.context.dump(),
            "starts": self.context.starts,
            "population": self.population,
            "record": self._record.dump(),
        }

    def _freeze(self, state: dict[str, Any]) -> Snapshot:
        history = np.array(self._record.rows)
        return Snapshot.of(
            state | {"identity": self._setup.identity(self.algorithm), "history": history}
        )
