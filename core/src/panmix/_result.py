"""What a run found, in the user's own sign and units."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from attrs import field, frozen

from panmix._evaluators import decode, individuals
from panmix._history import History
from panmix._population import Population
from panmix._protocols import Algorithm, Genome
from panmix.arrays import Floats, Genes, Indices, Mask


@frozen(eq=False)
class Solutions:
    """Several individuals.

    Attributes:
        x: Decoded, as a batch.
        values: (n,), or (n, objectives) for several. NaN where the evaluation failed.
        feasible: Whether each keeps the constraints.
        genes: As the genome codes them.
    """

    x: Any
    values: Floats
    feasible: Mask
    genes: Genes = field(repr=False)

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def of(cls, population: Population, genome: Genome, sign: float) -> Solutions:
        """Bring a population out of a run."""
        values = np.where(np.isfinite(population.scores), population.scores * sign, np.nan)
        values = values[:, 0] if values.shape[1] == 1 else values
        genes = population.genes
        return cls(decode(genome, genes), values, population.violation == 0, genes)


@frozen(eq=False, kw_only=True, slots=False)
class Result:
    """The outcome of a run. Reading it never calls the objective.

    Attributes:
        x: The best individual ever evaluated, or the least violating if none was feasible.
            With several objectives it is the best on the first: look at `front`.
        value: What the objective gave for `x`: a float, or an array for several objectives.
        feasible: Whether `x` keeps the constraints.
        evaluations: How many were spent, failures included.
        failures: How many gave no score.
        generations: Completed rounds of breeding after the first population.
        stop_reason: "evaluations", "generations", "seconds", "target", "patience", "exhausted"
            (nothing new is left to try), "interrupted", "error", a plugin's own reason, or
            None while the run goes on.
        seed: Repeats the run.
        algorithm: What ran, which is worth printing when it was the default.
        history: Progress by generation.
        genome: The search space.
        sign: 1 if the run maximised, -1 if it minimised.
    """

    x: Any
    value: Any
    feasible: bool
    evaluations: int
    failures: int
    generations: int
    stop_reason: str | None
    seed: int
    algorithm: Algorithm = field(repr=False)
    history: History = field(repr=False)
    genome: Genome = field(repr=False)
    sign: float = field(repr=False)
    _population: Population = field(repr=False)
    _latest: tuple[Population, ...] = field(repr=False)

    @cached_property
    def population(self) -> Solutions:
        """The last complete population, or what was evaluated of the first."""
        return Solutions.of(self._population, self.genome, self.sign)

    @cached_property
    def front(self) -> Solutions:
        """The distinct nondominated points of the last population and of any children since."""
        pool = Population.join(self._population, *self._latest)
        pool = pool.take(np.flatnonzero(pool.violation == pool.violation.min()))
        return Solutions.of(pool.take(_nondominated(pool.scores)), self.genome, self.sign)


def unpack_best(best: Population, genome: Genome, sign: float) -> dict[str, Any]:
    """The `x`, `value` and `feasible` of a Result."""
    found = Solutions.of(best, genome, sign)
    value = found.values[0] if found.values.ndim > 1 else found.values.item()
    return {"x": individuals(found.x)[0], "value": value, "feasible": found.feasible.item()}


def _nondominated(scores: Floats) -> Indices:
    """In lexicographic order, the first row left is undominated and removes those it covers."""
    left = np.lexsort(-scores.T[::-1])
    columns = scores[left].T[1:]
    if len(columns) == 1:
        return left[np.r_[True, columns[0, 1:] > np.maximum.accumulate(columns[0, :-1])]]
    front = []
    while len(left):
        front.append(left[0])
        escapes = (columns > columns[:, :1]).any(axis=0)
        left, columns = left[escapes], columns.compress(escapes, axis=1)
    return np.array(front)
