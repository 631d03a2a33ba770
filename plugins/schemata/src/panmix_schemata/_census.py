"""Observers that count schemata and alleles through a run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import define, field
from attrs.validators import min_len
from numpy.typing import ArrayLike

from panmix import Population, Run, hookimpl
from panmix.arrays import Floats, Genes, Indices
from panmix.fields import number, probability
from panmix.traits import traits_of
from panmix_schemata._schema import Schema, as_schema, read_strings


def _example(run: Run, observer: object, *traits: str) -> Genes:
    """One individual of the run, whose genome must have one of the traits."""
    if not set(traits) & set(traits_of(run.genome) or traits):
        raise ValueError(
            f"{type(observer).__name__} needs a string of {' or '.join(traits)}, "
            f"got {type(run.genome).__name__}"
        )
    return run.genome.sample(1, np.random.default_rng(0))


def _schemata(schemata: Schema | str | Iterable[Any]) -> tuple[Schema, ...]:
    return tuple(map(as_schema, [schemata] if isinstance(schemata, Schema | str) else schemata))


@define(eq=False)
class SchemaCensus:
    """Schema counts of a run, beside the schema theorem's bound (Goldberg, 1989).

    The bound is for selection in proportion to the raw scores, so it is NaN after a generation
    with a negative or failed score, or an infeasible one. Printing the census gives a table.

    Args:
        schemata: Those to count, each a `Schema` or its pattern.
        crossover: The probability of one-point crossover.
        mutation: The probability of mutation at each position.

    >>> import panmix
    >>> from panmix_binary import Unsigned
    >>> census = SchemaCensus(["1****", "*10**"], crossover=1)
    >>> ga, first = panmix.GA(size=4), [[13], [24], [8], [19]]
    >>> square = lambda x: x[0] ** 2
    >>> _ = panmix.maximize(square, Unsigned(5), ga, start=first, generations=1, plugins=[census])
    >>> census.observed[0].tolist(), census.predicted[1].round(2).tolist()
    ([2, 2], [3.2, 1.64])
    """

    schemata: tuple[Schema, ...] = field(converter=_schemata, validator=min_len(1))
    crossover: float = field(default=0.0, validator=probability, kw_only=True)
    mutation: float = field(default=0.0, validator=probability, kw_only=True)
    _generations: list[int] = field(init=False, factory=list, repr=False)
    _counts: list[list[int]] = field(init=False, factory=list, repr=False)
    _bounds: list[list[float]] = field(init=False, factory=list, repr=False)

    @hookimpl
    def run_started(self, run: Run) -> None:
        length = _example(run, self, "bits", "letters").shape[1]
        if odd := [schema for schema in self.schemata if len(schema) != length]:
            raise ValueError(f"each schema needs the genome's {length} positions, got {odd[0]!r}")
        self._generations, self._counts, self._bounds = [], [], [[np.nan] * len(self.schemata)]

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if (population := run.population) is not None:
            self._generations.append(run.generations)
            self._counts.append([int(s.matches(population.genes).sum()) for s in self.schemata])
            self._bounds.append([self._bound(schema, population) for schema in self.schemata])

    def _bound(self, schema: Schema, population: Population) -> float:
        if (
            population.violation.any()
            or population.scores.min() < 0
            or population.scores[0, 1:].size
        ):
            return np.nan
        return schema.bound(
            population.genes, population.scores[:, 0], self.crossover, self.mutation
        )

    @property
    def observed(self) -> Indices:
        """(generations, schemata): how many instances each population held."""
        return np.array(self._counts, np.intp).reshape(-1, len(self.schemata))

    @property
    def predicted(self) -> Floats:
        """The bound on each of those counts, from the population before. The first row is NaN."""
        return np.array(self._bounds[:-1], float).reshape(-1, len(self.schemata))

    def __str__(self) -> str:
        width = max(len(str(schema)) for schema in ("schema", *self.schemata))
        lines = [f"generation  {'schema':{width}}  predicted  observed"]
        for row, generation in enumerate(self._generations):
            for column, schema in enumerate(self.schemata):
                figures = f"{self._bounds[row][column]:9.2f}  {self._counts[row][column]:8}"
                lines.append(f"{generation:10}  {schema!s:{width}}  {figures}")
        return "\n".join(lines)


def allele_losses(strings: ArrayLike | Iterable[str], share: float = 0.95) -> tuple[int, int]:
    """Count the loci that have lost an allele, and those that have converged (De Jong, 1975).

    Args:
        strings: Rows of bits, or texts of 0 and 1.
        share: A locus has converged when this share of the strings agree there.

    >>> allele_losses(["110", "100", "100", "101"], share=0.75)
    (1, 3)
    """
    bits = read_strings(strings)
    if not bits.size or (bits.dtype != bool and not ((bits == 0) | (bits == 1)).all()):
        raise ValueError(f"strings must be some strings of bits, got {strings!r:.200}")
    if not 0.5 <= share <= 1:
        raise ValueError(f"share must be from 0.5 to 1, got {share!r}")
    ones = bits.sum(axis=0)
    commoner = np.maximum(ones, len(bits) - ones) / len(bits)
    return int((commoner == 1).sum()), int((commoner >= share).sum())


@define(eq=False)
class AlleleCensus:
    """Allele loss: counts the lost and the converged alleles of each generation (De Jong, 1975).

    A locus has lost an allele when every string has the same bit there. The lists `lost` and
    `converged` have a count for each generation.

    Args:
        share: A locus has converged when this share of the strings agree there.

    >>> import panmix
    >>> from panmix_binary import Bits
    >>> census, drift = AlleleCensus(), panmix.GA(size=2, operators=[])
    >>> two = ["110", "100"]
    >>> _ = panmix.maximize(sum, Bits(3), drift, start=two, generations=30, plugins=[census])
    >>> census.lost[0], census.lost[-1]
    (2, 3)
    """

    share: float = field(default=0.95, validator=number(0.5, 1))
    lost: list[int] = field(init=False, factory=list, repr=False)
    converged: list[int] = field(init=False, factory=list, repr=False)

    @hookimpl
    def run_started(self, run: Run) -> None:
        _example(run, self, "bits")
        self.lost, self.converged = [], []

    @hookimpl
    def generation_ended(self, run: Run) -> None:
        if run.population is not None:
            lost, converged = allele_losses(run.population.genes, self.share)
            self.lost.append(lost)
            self.converged.append(converged)
