"""What must hold of whole runs."""

from __future__ import annotations

import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from panmix import Algorithm, Genome, Population, Result, Run, Score, Snapshot, describe, minimize
from panmix.arrays import Genes
from panmix.protocols import Sized, provides
from panmix.testing._contracts import check_domain, require

_LANDSCAPES = ("smooth", "flat", "constrained and failing")


def check_runs(make: Callable[[], Algorithm], genome: Genome, objectives: int, name: str) -> None:
    """`make` gives a fresh algorithm, with no memory of any run, at each call."""
    for landscape in _LANDSCAPES:
        algorithm = make()
        size = algorithm.size if provides(algorithm, Sized) else None
        budget = 6 * size + 1 if isinstance(size, int) else 601
        options: dict[str, Any] = {"evaluations": budget, "objectives": objectives, "seed": 5}
        with _global_randomness_unused(name), _state_saved(name):
            run = Run(genome, algorithm, **options)
            told = _Teller(run, landscape, name)
            told.until(budget * 2 // 3)
            snapshot = Snapshot.from_bytes(run.snapshot().to_bytes())
            first = told.until(budget)
        require(first.evaluations == len(told.values) <= budget, f"{name} breaks the budget")
        if landscape == "smooth":
            lowest = np.ravel(first.value)[0] == min(told.values)
            require(lowest, f"with {name}, the result is not the best that was evaluated")

        fresh = _Teller(Run(genome, make(), **options), landscape).until(budget)
        require(
            _outcome(fresh) == _outcome(first),
            f"{name} does not repeat from its seed: draw only from ctx.rng, "
            "and keep state only in ctx.state",
        )
        resumed = _Teller(Run(genome, make(), resume=snapshot, **options), landscape).until(budget)
        require(
            _outcome(resumed) == _outcome(first),
            f"{name} hides state from snapshots, so a resumed run differs: "
            "keep what it remembers in ctx.state, not on the object or in ctx.scratch",
        )


def check_evaluator(make: Callable[..., Any], algorithm: Algorithm, genome: Genome) -> None:
    plain = minimize(_checksum, genome, algorithm, evaluations=24, seed=5)
    # Global randomness is not watched here: a cluster's client draws from it in its own threads.
    through = minimize(make(_checksum), genome, algorithm, evaluations=24, seed=5)
    require(_outcome(plain) == _outcome(through), "the evaluator must give each row its own score")


def check_observer(observer: object, algorithm: Algorithm, genome: Genome) -> None:
    name = type(observer).__name__
    plain = minimize(_checksum, genome, algorithm, generations=4, seed=5)
    with _global_randomness_unused(name):
        seen = minimize(_checksum, genome, algorithm, generations=4, seed=5, plugins=[observer])
    require(
        _outcome(plain, counts=False) == _outcome(seen, counts=False),
        f"{name} changes the result: an observer must not draw from the run's rng or edit arrays",
    )


class _Teller:
    """Scores a run's candidates by their genes, a few at a time and last first."""

    def __init__(self, run: Run, landscape: str, watched: str | None = None) -> None:
        self.run, self.landscape, self.watched = run, landscape, watched
        self.values: list[float] = []

    def until(self, evaluations: int) -> Result:
        while self.run.evaluations < evaluations and (trials := self.run.advance()):
            ids = self.run.ask(evaluations - self.run.evaluations)[0][::-1]
            genes = trials.genes[ids - trials.first]
            if self.watched:
                _check_population(self.run.population, self.watched)
                check_domain(genes, self.run.genome, self.watched)
            self.run.tell(ids, self._score(genes, ids))
        return self.run.result()

    def _score(self, genes: Genes, ids: Genes) -> Score:
        flat = genes.reshape(len(genes), -1).astype(float)
        waves = np.sin(np.arange(1, flat.shape[1] + 1) * flat + 1)
        shifts = range(self.run.context.objectives)
        values = np.column_stack([((waves - 0.3 * k) ** 2).sum(axis=1) for k in shifts]) - 3
        self.values += values[:, 0].tolist()
        if self.landscape == "constrained and failing":
            values[ids % 5 == 1] = np.nan
            return Score(values, np.column_stack([waves[:, 0] - 0.85, waves[:, -1] - 0.9]))
        return Score(values * (self.landscape != "flat"))


def _check_population(population: Population | None, name: str) -> None:
    if population is not None:
        lengths = {len(population.genes), len(population.scores), len(population.violation)}
        wanted = "a Population with as many scores and violations as genes"
        require(len(lengths) == 1, f"{name} must return {wanted}")


def _checksum(x: Any) -> float:
    return zlib.crc32(describe(x).encode()) / 2**32


def _outcome(result: Result, counts: bool = True) -> str:
    spent = result.history.evaluations if counts else None
    return describe([result.value, result.population.genes, result.history.mean, spent])


@contextmanager
def _state_saved(name: str) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        require("snapshot" not in str(error), f"{name} keeps state that cannot be saved: {error}")
        raise


@contextmanager
def _global_randomness_unused(name: str) -> Iterator[None]:
    def state() -> str:
        return describe([hash(random.getstate()), np.random.get_state()])  # noqa: NPY002

    before = state()
    yield
    require(state() == before, f"{name} uses global randomness: draw from ctx.rng instead")
